"""The files of a folder of documents."""

from __future__ import annotations

import logging
import os
from collections.abc import Callable, Iterator

from seqtag.formats.parts import own_outputs
from seqtag.system.errors import UserError
from seqtag.system.textfile import PathLike

logger = logging.getLogger(__name__)

# What brat, Hugging Face's datasets and Windows keep beside the data.
_NOT_DATA = {
    *("annotation.conf", "visual.conf", "tools.conf", "kb_shortcuts.conf"),
    *("dataset_info.json", "dataset_dict.json", "state.json", "Thumbs.db", "desktop.ini"),
}

OnFault = Callable[[UserError], None]


def refuse(fault: UserError) -> None:
    """The default way to meet a fault."""
    raise fault


def is_companion(path: PathLike) -> bool:
    """Whether a file only goes with others, as an .ann does with its .txt."""
    name, (stem, extension) = os.path.basename(path), os.path.splitext(path)
    paired = extension == ".ann" and os.path.exists(f"{stem}.txt")
    return paired or name in _NOT_DATA or name.startswith("~$")  # Office's locks start so.


def names(folder: PathLike, on_fault: OnFault = refuse) -> Iterator[str]:
    """Each file's path below `folder`, in order, with / between its parts.

    Hidden files and companions are left out. A link to a folder, or a pipe, is a fault.
    """

    def unlisted(error: OSError) -> None:
        on_fault(UserError(f"{error.filename}: cannot be read ({error.strerror})."))

    for place, subfolders, files in os.walk(folder, onerror=unlisted):
        subfolders[:] = sorted(name for name in subfolders if not name.startswith("."))
        for path in filter(os.path.islink, (os.path.join(place, name) for name in subfolders)):
            on_fault(UserError(f"{path} is a link to a folder. Name that folder itself."))
        prefix = os.path.relpath(place, folder).replace(os.sep, "/") + "/"
        files.sort()
        for name in files:
            if name.startswith(".") or is_companion(path := os.path.join(place, name)):
                continue
            if os.path.isfile(path) or not os.path.exists(path):  # A reader names a broken link.
                yield prefix.removeprefix("./") + name
            else:
                on_fault(UserError(f"{path} is a pipe or a device, and not a file."))


def documents(folder: PathLike, on_fault: OnFault) -> Iterator[str]:
    """The `names` of the files to take text from. An earlier output of ours is not one."""
    for name in names(folder, on_fault):
        if own_outputs.is_one(path := os.path.join(folder, name)):
            logger.warning("Skipped %s, which ssd-tf wrote. To read it, name it itself.", path)
        else:
            yield name


def nothing_in(folder: PathLike) -> UserError:
    """The refusal of a folder that gave no text."""
    return UserError(f"{folder} is a folder with no file in it that can be read.")
