"""A run's curves, kept as data and mirrored to TensorBoard. This needs no TensorFlow."""

from __future__ import annotations

import time
from collections.abc import Iterable, Mapping
from pathlib import Path

from seqtag.system.errors import UserError

Point = tuple[int, dict[str, float]]

_EVENTS = "events.out.tfevents"


class Curves:
    """Starts from the `points` of a checkpoint, so that a resumed run shows one unbroken line."""

    def __init__(self, folder: Path | None, points: Iterable[Point] = ()) -> None:
        self.points: list[Point] = []
        self._file = None if folder is None else folder / f"{_EVENTS}.{time.time_ns()}.ssd-tf"
        for step, values in points:
            self.add(step, values)

    def add(self, step: int, values: Mapping[str, float]) -> None:
        """Records each of `values` at `step`."""
        self.points.append((step, dict(values)))
        if self._file is not None:
            try:
                _append(self._file, step, values)
            except OSError as error:
                raise UserError(f"Cannot write {self._file}: {error.strerror}.") from error


def _append(file: Path, step: int, values: Mapping[str, float]) -> None:
    from tensorboard.compat.proto.event_pb2 import Event
    from tensorboard.compat.proto.summary_pb2 import Summary
    from tensorboard.summary.writer.record_writer import RecordWriter

    scalars = [Summary.Value(tag=name, simple_value=value) for name, value in values.items()]
    events = [Event(wall_time=time.time(), step=step, summary=Summary(value=scalars))]
    if not file.exists():
        file.parent.mkdir(parents=True, exist_ok=True)
        for stale in file.parent.glob(f"{_EVENTS}.*.ssd-tf"):
            stale.unlink()
        events.insert(0, Event(wall_time=time.time(), file_version="brain.Event:2"))
    with open(file, "ab") as handle:
        for event in events:
            RecordWriter(handle).write(event.SerializeToString())
