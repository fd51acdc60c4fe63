"""A safetensors file's arrays without copies, which the library always makes for NumPy."""

from __future__ import annotations

import json
import mmap

import numpy as np

_TYPES = {"BOOL": "?", "U8": "u1", "I8": "i1", "I32": "<i4", "I64": "<i8"}
_TYPES |= {"F16": "<f2", "F32": "<f4", "F64": "<f8"}
_SIZE_BYTES = 8


def views(file: mmap.mmap) -> dict[str, np.ndarray]:
    """The arrays of a verified file of our own. Only the parts that are used take memory."""
    start = _SIZE_BYTES + int.from_bytes(file[:_SIZE_BYTES], "little")
    return {
        name: np.ndarray(
            each["shape"], _TYPES[each["dtype"]], file, start + each["data_offsets"][0]
        )
        for name, each in json.loads(file[_SIZE_BYTES:start]).items()
    }
