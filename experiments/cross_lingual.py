"""One run of the SSD paper's Table 8: transfer between languages."""

import functools

from experiments.cli import console
from experiments.papers import transfer_command

_EXAMPLES = [
    "ssd-tf cross_lingual --src=E --tgt=D",
    "ssd-tf cross_lingual --src=S --tgt=D --method=in_domain,multi,ssd",
]

main = functools.partial(transfer_command.run, "cross_lingual", __doc__, _EXAMPLES)

if __name__ == "__main__":
    console.run(main)
