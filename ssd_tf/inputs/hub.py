"""Finding an encoder's three files, on the Hugging Face hub or in a folder. None is code."""

from __future__ import annotations

import hashlib
import os
from pathlib import Path
from typing import NamedTuple

from seqtag.system.errors import UserError

CONFIG, TOKENIZER, WEIGHTS = "config.json", "tokenizer.json", "model.safetensors"
OVERRIDE = "SSD_TF_ENCODER"


class Located(NamedTuple):
    """An encoder, by its hub `name` or its path.

    Attributes:
        revision: The hub's commit. None for a folder.
        digest: SHA-256 of the three files, which is the same wherever they come from.
    """

    name: str
    revision: str | None
    digest: str
    folder: Path


def locate(name: str, revision: str | None = None) -> Located:
    """The encoder in the folder `name`, or else the hub's, downloaded unless it is cached."""
    try:
        import huggingface_hub  # noqa: F401
        import tokenizers  # noqa: F401
    except ImportError:
        raise UserError(
            "An encoder needs more packages. Install ssd-tf with its pretrained extra."
        ) from None
    if revision is None and os.path.isdir(name):
        name, folder = os.path.abspath(name), Path(name)
    elif os.path.isabs(name) or name.startswith((".", "~")) or name.count("/") > 1:
        raise UserError(f"{name}: no such encoder folder.")
    else:
        folder = _download(name, revision)
        revision = folder.name
    digest = hashlib.sha256()
    for file in (CONFIG, TOKENIZER, WEIGHTS):
        if not (folder / file).is_file():
            raise UserError(f"The encoder {name} has no {file}. {_NEEDS}")
        with open(folder / file, "rb") as stream:
            while chunk := stream.read(2**20):
                digest.update(chunk)
    return Located(name, revision, digest.hexdigest(), folder)


def recorded(name: str, revision: str | None, digest: str) -> Located:
    """The very encoder that a saved model was trained with."""
    wanted = f"This model needs the encoder {name}" + (
        f" at revision {revision}" if revision else ""
    )
    advice = f"Set {OVERRIDE} to a folder that holds its {CONFIG}, {TOKENIZER} and {WEIGHTS}."
    try:
        found = locate(os.environ[OVERRIDE]) if os.getenv(OVERRIDE) else locate(name, revision)
    except UserError as error:
        raise UserError(f"{wanted}. {error} {advice}") from None
    if found.digest != digest:
        raise UserError(f"{wanted}, but the files in {found.folder} are not those. {advice}")
    return found._replace(name=name, revision=revision)


_NEEDS = f"It needs {CONFIG}, {TOKENIZER} and {WEIGHTS}, as transformers' save_pretrained writes."


def _download(name: str, revision: str | None) -> Path:
    from huggingface_hub import hf_hub_download

    for file in (CONFIG, TOKENIZER, WEIGHTS):
        try:
            folder = Path(hf_hub_download(name, file, revision=revision)).parent
        except Exception as error:  # The hub's client raises those of several HTTP libraries.
            cause = next(iter(str(error).strip().splitlines()), type(error).__name__).rstrip(".")
            raise UserError(
                f"{name} is no folder, and its {file} cannot be had from the hub: {cause}."
            ) from None
        revision = folder.name
    return folder
