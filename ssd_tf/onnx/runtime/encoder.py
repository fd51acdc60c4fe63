"""A pretrained encoder in ONNX Runtime."""

from __future__ import annotations

import numpy as np

from ssd_tf.encoders.hub import Located
from ssd_tf.encoders.pretrained import PretrainedEncoder, Recorded
from ssd_tf.encoders.word_pieces import Pieces, PieceSplitter
from ssd_tf.onnx.runtime.session import Session


class ExportedEncoder(PretrainedEncoder):
    """If it was `tuned`, a word has a vector for each member of an ensemble, in full precision."""

    def __init__(
        self,
        located: Located | Recorded,
        splitter: PieceSplitter,
        session: Session,
        tuned: bool = False,
        cache_key: str | None = None,
    ) -> None:
        super().__init__(located, splitter, cache_key)
        self._session, self._tuned = session, tuned
        if tuned:
            self._dtype = np.float32

    def _run(self, pieces: Pieces) -> np.ndarray:
        [vectors] = self._session(pieces._asdict())
        return vectors if self._tuned else vectors[:, :, 0]
