"""One run of the SSD paper's Table 5: transfer between domains."""

import functools

from experiments.cli import console
from experiments.papers import transfer_command

_EXAMPLES = [
    "ssd-tf cross_domain --src=ON --tgt=R1",
    "ssd-tf cross_domain --src=GUM --tgt=R1 --method=in_domain,multi,ssd",
]

main = functools.partial(transfer_command.run, "cross_domain", __doc__, _EXAMPLES)

if __name__ == "__main__":
    console.run(main)
