"""The DDN paper's Table 4: chunks of fiction, with only newswire labels."""

import functools

from experiments.cli import console
from experiments.papers import adaptation_command

_EXAMPLES = [
    "ssd-tf chunking --method=crf,hmm,ddn",
    "ssd-tf chunking --labelled_sentences=1000 --show_states",
]

main = functools.partial(adaptation_command.run, "chunking", __doc__, _EXAMPLES)

if __name__ == "__main__":
    console.run(main)
