"""Open corpora, fetched from pinned commits on GitHub and held to their checksums."""

from __future__ import annotations

import contextlib
import functools
import hashlib
import io
import json
import logging
import os
import zipfile
from importlib import resources
from pathlib import Path

from seqtag.system import atomic
from seqtag.system.errors import UserError

logger = logging.getLogger(__name__)

_HOST = "https://raw.githubusercontent.com"
_TIMEOUT_SECONDS = 20
_PASSING_STATUSES = (408, 429, 500, 502, 503, 504)


class ServerUnreachable(UserError):
    """The server cannot be reached, so no other file is worth trying."""


@functools.cache
def pinned() -> dict[str, dict[str, str]]:
    """The `address` and `sha256` of each file, by its place in the data folder.

    A file that is published in a zip archive also has its name there, as `member`.
    """
    return dict(json.loads(resources.files(__package__).joinpath("downloads.json").read_bytes()))


def fetch(file: str, data_dir: Path) -> Path:
    """Downloads `file` into `data_dir`. A download that fails leaves nothing behind."""
    import requests

    host = os.environ.get("SSD_TF_MIRROR") or _HOST
    url, destination = f"{host.rstrip('/')}/{pinned()[file]['address']}", data_dir / file
    member = pinned()[file].get("member")
    way_out = (
        f"Try again, or save {f'{member} of ' if member else ''}{url} as {destination} yourself."
    )

    def failure(cause: object, kind: type[UserError] = UserError) -> UserError:
        return kind(f"Cannot download {file}: {cause}. {way_out}")

    logger.info("Downloading %s", file)
    try:
        content = _get(url)
    except requests.exceptions.SSLError as error:
        cause = getattr(error.args[0], "reason", error)
        raise failure(
            f"the TLS connection to {host} failed ({cause}). If your network signs certificates "
            "itself, set REQUESTS_CA_BUNDLE to its authority's file"
        ) from error
    except (requests.ConnectionError, requests.Timeout) as error:
        raise failure(f"{host} does not answer", ServerUnreachable) from error
    except requests.HTTPError as error:
        status = getattr(error.response, "status_code", "an error")
        raise failure(f"the server answered {status}") from error
    except requests.exceptions.ChunkedEncodingError as error:
        raise failure("the download was cut off") from error
    except requests.RequestException as error:
        raise failure(error) from error
    if member:
        with contextlib.suppress(zipfile.BadZipFile, KeyError):  # It then fails its checksum.
            content = zipfile.ZipFile(io.BytesIO(content)).read(member)
    if hashlib.sha256(content).hexdigest() != pinned()[file]["sha256"]:
        raise failure("what arrived fails its checksum")
    try:
        with atomic.replacing(destination) as draft:
            draft.write_bytes(content)
    except UserError as error:
        raise UserError(f"{error} Choose another `data_dir`.") from error
    return destination


def _get(url: str) -> bytes:
    """Only a server's passing errors are retried, so being offline is found at once."""
    import requests
    from requests.adapters import HTTPAdapter, Retry

    retry = Retry(
        status=4,
        connect=0,
        read=0,
        other=0,
        status_forcelist=_PASSING_STATUSES,
        backoff_factor=0.5,
        raise_on_status=False,
        respect_retry_after_header=False,  # It may ask for hours.
    )
    with requests.Session() as session:
        for scheme in ("http://", "https://"):
            session.mount(scheme, HTTPAdapter(max_retries=retry))
        response = session.get(url, timeout=_TIMEOUT_SECONDS)
        response.raise_for_status()
        return response.content
