"""Several files and folders as one stream of documents."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from typing import Any

from seqtag.formats.input_file import Empty
from seqtag.formats.parts import folders
from seqtag.formats.reading import stream
from seqtag.system.errors import UserError
from seqtag.system.progress import OnProgress, Progress, ignore
from seqtag.system.skipping import Skips
from seqtag.system.textfile import TextFile
from seqtag.text.document import Document


class Files:
    """The documents of `paths`, without labels and in flat memory. `options` are `stream`'s.

    A file in a folder that cannot be read is named in a warning, and counted in `skipped`. One
    that was named itself is refused. A sheet, a page or an attachment is skipped in either case.
    Each document has the path of its `file`. `progress` is told of each file of a folder.
    """

    def __init__(self, paths: Sequence[str], **options: Any) -> None:
        self._skip = Skips()
        self.progress: OnProgress = ignore
        self._paths = paths
        self._folders = [path for path in paths if os.path.isdir(path)]
        self._options: dict[str, Any] = options | {"skip": self._skip}
        if self._folders or len(paths) > 1:
            self._options["documents"] = True
        TextFile("-", options.get("encoding"))  # It refuses an unknown encoding, and opens nothing.
        for path in paths[1:]:
            if path != "-":
                os.stat(path)  # A misspelt name is refused now, and not after hours of work.

    @property
    def skipped(self) -> int:
        """How many files, or parts of files, have been left out so far."""
        return self._skip.count

    def __iter__(self) -> Iterator[Document]:
        for path in self._paths:
            if path in self._folders:
                yield from self._folder(path)
            else:
                name = self._id(path, path, os.path.basename(path)) if self._paths[1:] else None
                yield from stream(path, file_id=name, **self._options)

    def _folder(self, folder: str) -> Iterator[Document]:
        total = sum(1 for _ in folders.names(folder, lambda _: None))
        anything, done = False, 0
        for done, name in enumerate(folders.documents(folder, self._skip), 1):
            path, begun = os.path.join(folder, name), False
            try:
                for document in self._file(path, self._id(folder, path, name)):
                    begun = True
                    yield document
            except UserError as error:
                cause = str(error) if str(error).startswith(path) else f"{path}: {error}"
                self._skip(f"the rest of {cause}" if begun else cause)
            anything |= begun
            self.progress(Progress(f"Files in {folder}", done, total))
        if done < total:  # The rest were our own outputs.
            self.progress(Progress(f"Files in {folder}", total, total))
        if not anything:
            raise folders.nothing_in(folder)

    def _file(self, path: str, name: str) -> Iterator[Document]:
        try:
            yield from stream(path, file_id=name, quiet=True, **self._options)
        except Empty:
            yield Document("", name).changed(file=path)

    def _id(self, given: str, path: str, name: str) -> str:
        """`name`, unless another input has a file of that name too."""
        shared = any(
            os.path.exists(os.path.join(other, name))
            if other in self._folders
            else os.path.basename(other) == name
            for other in self._paths
            if other != given
        )
        return path if shared else name
