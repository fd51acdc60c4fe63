"""Finding an encoder's files, on the Hugging Face hub or in a folder. None is code."""

from __future__ import annotations

import contextlib
import functools
import hashlib
import json
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from seqtag.system.errors import UserError

CONFIG, TOKENIZER, WEIGHTS = "config.json", "tokenizer.json", "model.safetensors"
VOCABULARY, VOCABULARY_CONFIG = "vocab.txt", "tokenizer_config.json"  # In place of TOKENIZER.
SHARD_INDEX = f"{WEIGHTS}.index.json"  # In place of WEIGHTS.
OVERRIDE = "SSD_TF_ENCODER"


class Located(NamedTuple):
    """An encoder, by its hub `name` or its path.

    Attributes:
        revision: The hub's commit. None for a folder.
        digest: SHA-256 of the files that are read, which is the same wherever they come from.
    """

    name: str
    revision: str | None
    digest: str
    folder: Path


class Named(NamedTuple):
    """An encoder as a saved model records it. Its files have not been looked for."""

    name: str
    revision: str | None
    digest: str


Encoder = Located | Named


def record(encoder: Encoder) -> dict[str, Any]:
    """What a saved model records of it, which are the arguments of `recorded`."""
    return Named(*encoder[:3])._asdict()


def found(encoder: Encoder) -> Located:
    """It, with its files."""
    return encoder if isinstance(encoder, Located) else recorded(*encoder)


def locate(name: str, revision: str | None = None) -> Located:
    """The encoder in the folder `name`, or else the hub's. One that is cached needs no network."""
    if revision is None and os.path.isdir(name):
        name, folder = os.path.abspath(name), Path(name)
        files = _files(name, folder, lambda file: (folder / file).is_file())
    elif os.path.isabs(name) or name.startswith((".", "~")) or name.count("/") > 1:
        raise UserError(f"{name}: no such encoder folder.")
    else:
        config = _download(name, CONFIG, revision)
        if config is None:
            raise _lacks(name, CONFIG)
        folder, revision = config.parent, config.parent.name
        files = _files(name, folder, lambda file: bool(_download(name, file, folder.name)))
    paths = tuple(os.path.abspath(folder / file) for file in files)
    stamps = tuple((s.st_ino, s.st_size, s.st_ctime_ns, s.st_mtime_ns) for s in map(os.stat, paths))
    return Located(name, revision, _digest(paths, stamps), folder)


def recorded(name: str, revision: str | None, digest: str) -> Located:
    """The very encoder that a saved model was trained with."""
    wanted = f"This model needs the encoder {name}" + (
        f" at revision {revision}" if revision else ""
    )
    advice = f"Set {OVERRIDE} to a folder that holds its files."
    try:
        there = locate(os.environ[OVERRIDE]) if os.getenv(OVERRIDE) else locate(name, revision)
    except UserError as error:
        raise UserError(f"{wanted}. {error} {advice}") from error
    if there.digest != digest:
        raise UserError(f"{wanted}, but the files in {there.folder} are not those. {advice}")
    return there._replace(name=name, revision=revision)


def weight_files(folder: Path) -> list[str]:
    """The names of the one file of weights in `folder`, or else of the shards."""
    if (folder / WEIGHTS).is_file():
        return [WEIGHTS]
    index = folder / SHARD_INDEX
    try:
        shards = sorted(set(json.loads(index.read_bytes())["weight_map"].values()))
        if shards and all(Path(shard).name == shard for shard in shards):
            return shards
    except (ValueError, KeyError, AttributeError, TypeError) as error:
        raise UserError(f"{index} is damaged ({error!r}). Get it again.") from error
    raise UserError(f"{index} must name files that are beside it. Get it again.")


@functools.lru_cache(maxsize=8)
def _digest(paths: tuple[str, ...], stamps: object) -> str:
    """Each fold opens the encoder, whose gigabyte is read only once while it stays unchanged."""
    digest = hashlib.sha256()
    for path in paths:
        with open(path, "rb") as stream:
            while chunk := stream.read(2**20):
                digest.update(chunk)
    return digest.hexdigest()


def _files(name: str, folder: Path, has: Callable[[str], bool]) -> list[str]:
    """The files that are read, in the digest's order. If it `has` one, that is then in `folder`."""
    if not has(CONFIG):
        raise _lacks(name, CONFIG)
    if has(TOKENIZER):
        tokenizer = [TOKENIZER]
    elif has(VOCABULARY):
        tokenizer = [VOCABULARY, *filter(has, [VOCABULARY_CONFIG])]
    else:
        raise _lacks(name, f"{TOKENIZER} or {VOCABULARY}")
    if not has(WEIGHTS) and not has(SHARD_INDEX):
        raise UserError(
            f"The encoder {name} has no {WEIGHTS}. A pytorch_model.bin is not read, since it is a "
            "pickle and can run code. If you trust it, convert it with transformers: "
            f"AutoModel.from_pretrained({name!r}).save_pretrained('converted'), and the same with "
            "AutoTokenizer. Then give the folder converted."
        )
    weights = weight_files(folder)
    for file in weights:
        if not has(file):
            raise _lacks(name, file)
    return [CONFIG, *tokenizer, *weights]


def _lacks(name: str, file: str) -> UserError:
    return UserError(
        f"The encoder {name} has no {file}. It needs the config, tokenizer and weights that "
        "transformers' save_pretrained writes."
    )


def _download(name: str, file: str, revision: str | None) -> Path | None:
    """The file in the hub's cache, or None if the model has no such file."""
    import huggingface_hub as client
    from huggingface_hub import constants, utils

    try:
        # The cache also records what a commit lacks, so that no network is needed to learn it.
        cached = client.try_to_load_from_cache(name, file, revision=revision)
        if isinstance(cached, str):
            return Path(cached)
        if cached and revision:
            return None
        # With no network this fails at once, where a download retries for long.
        with contextlib.suppress(utils.EntryNotFoundError):
            address = client.hf_hub_url(name, file, revision=revision)
            client.get_hf_file_metadata(address, timeout=constants.HF_HUB_ETAG_TIMEOUT)
        return Path(client.hf_hub_download(name, file, revision=revision))
    except Exception as error:  # The hub's client raises those of several HTTP libraries.
        unreachable = isinstance(error, utils.LocalEntryNotFoundError)
        if isinstance(error, utils.EntryNotFoundError) and not unreachable:
            return None
        cause: BaseException = error  # The client hides it behind a general error.
        while unreachable and (earlier := cause.__cause__ or cause.__context__):
            cause = earlier
        raise UserError(
            f"{name} is no folder, and its {file} cannot be had from the Hugging Face hub: "
            f"{' '.join(str(cause).split()).rstrip('.')}. For a gated or private model, set "
            "HF_TOKEN. If the server's certificate is not trusted, set SSL_CERT_FILE."
        ) from error
