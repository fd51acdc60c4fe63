"""The files of a folder of documents."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator

from seqtag.system.errors import UserError
from seqtag.system.textfile import PathLike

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

    Hidden files are left out, as are links to folders and companions.
    """

    def unlisted(error: OSError) -> None:
        on_fault(UserError(f"{error.filename}: cannot be read ({error.strerror})."))

    for place, subfolders, files in os.walk(folder, onerror=unlisted):
        subfolders[:] = sorted(name for name in subfolders if not name.startswith("."))
        prefix = os.path.relpath(place, folder).replace(os.sep, "/") + "/"
        files.sort()
        for name in files:
            if not name.startswith(".") and not is_companion(os.path.join(place, name)):
                yield prefix.removeprefix("./") + name
