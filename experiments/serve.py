"""Tag texts over HTTP, with a page for trying the model and an OpenAPI description."""

from __future__ import annotations

from collections.abc import Sequence

from experiments.cli import console, models
from flags.command import Command
from seqtag.system.errors import UserError

_EXAMPLES = (
    "ssd-tf serve --model_dir=model",
    "ssd-tf serve --model_dir=model --host=0.0.0.0 --port=8080 --max_bytes=100000",
)


def _command() -> Command:
    command = Command("serve", __doc__, examples=_EXAMPLES)
    models.define(command)
    models.define_general(command)
    models.define_rules(command)
    help = "The language of the texts, such as de, for the general model. By default it is English."
    command.string("language", help)
    help = "The address to listen on. Give 0.0.0.0 to let other machines connect."
    command.string("host", help, "127.0.0.1")
    help = "The port to listen on, or 0 for any free one."
    command.integer("port", help, 8000, lower_bound=0, upper_bound=65535)
    help = "The largest request body. A larger one gets status 413."
    command.integer("max_bytes", help, 1_000_000, lower_bound=1)
    help = "How many requests may wait for the model. One more gets status 503."
    command.integer("max_waiting", help, 128, lower_bound=1)
    command.common("model_dir", "types", "rules", "language")
    command.common("host", "port", "max_bytes", "max_waiting")
    return command


def main(argv: Sequence[str]) -> None:
    """Runs the command."""
    command = _command()
    values = command.parse(argv)
    command.require("host")  # An empty host would mean every interface.
    if values.model_dir and values.language:
        raise UserError("--language is for the general model. A saved one keeps its own rules.")
    try:
        from ssd_tf.integrations.service import api, server
    except ImportError as error:
        raise UserError("serve needs FastAPI. Install ssd-tf with its serve extra.") from error
    model = models.chosen(values)
    with server.listen(values.host, values.port) as listener:  # Before the slow load.
        app = api.create_app(
            model.open(),
            types=model.types,
            labels=values.labels,
            max_bytes=values.max_bytes,
            max_waiting=values.max_waiting,
        )
        server.run(app, listener)


if __name__ == "__main__":
    console.run(main)
