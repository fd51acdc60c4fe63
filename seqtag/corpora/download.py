"""Open corpora, fetched from pinned commits on GitHub and held to their checksums."""

from __future__ import annotations

import functools
import json
import logging
import os
from importlib import resources
from pathlib import Path

from seqtag.system.errors import UserError

logger = logging.getLogger(__name__)

_HOST = "https://raw.githubusercontent.com"
_TIMEOUT_SECONDS = 20


class Unreachable(UserError):
    """The server cannot be reached, so no other file is worth trying."""


@functools.cache
def pinned() -> dict[str, dict[str, str]]:
    """The `address` and `sha256` of each file, by its place in the data folder."""
    return dict(json.loads(resources.files(__package__).joinpath("downloads.json").read_bytes()))


def fetch(file: str, data_dir: Path) -> Path:
    """Downloads `file` into `data_dir`. A download that fails leaves nothing behind."""
    import pooch
    import requests

    pooch.get_logger().setLevel(logging.ERROR)
    host = os.environ.get("SSD_TF_MIRROR") or _HOST
    url, destination = f"{host.rstrip('/')}/{pinned()[file]['address']}", data_dir / file
    way_out = f"Try again, or save {url} as {destination} yourself."
    logger.info("Downloading %s", file)
    try:
        pooch.retrieve(
            url,
            f"sha256:{pinned()[file]['sha256']}",
            fname=destination.name,
            path=destination.parent,
            downloader=pooch.HTTPDownloader(timeout=_TIMEOUT_SECONDS),
        )
    except (requests.ConnectionError, requests.Timeout):
        raise Unreachable(f"Cannot download {file}: {host} does not answer. {way_out}") from None
    except requests.HTTPError as error:
        cause = f"the server answered {getattr(error.response, 'status_code', 'an error')}"
    except requests.exceptions.ChunkedEncodingError:
        cause = "the download was cut off"
    except requests.RequestException as error:
        cause = str(error)
    except ValueError:
        cause = "what arrived fails its checksum"
    except OSError as error:
        raise UserError(
            f"Cannot write {destination}: {error.strerror}. Choose another --data_dir."
        ) from None
    else:
        return destination
    raise UserError(f"Cannot download {file}: {cause}. {way_out}")
