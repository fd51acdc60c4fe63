"""The DDN paper's Table 2: parts of speech of biomedical text, with only newswire labels."""

import functools

from experiments.cli import console
from experiments.papers import adaptation_command

_EXAMPLES = [
    "ssd-tf pos_tagging --method=crf,hmm,ddn",
    "ssd-tf pos_tagging --source=news.conll --test=mine.conll --unlabelled_target=mine.txt",
]

main = functools.partial(adaptation_command.run, "pos_tagging", __doc__, _EXAMPLES)

if __name__ == "__main__":
    console.run(main)
