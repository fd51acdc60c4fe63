"""Running an ONNX graph that is held in memory, with no access to files or the network."""

from __future__ import annotations

import os
from collections.abc import Mapping

import numpy as np

from seqtag.system.errors import UserError


class Session:
    """The `graph` of the file `name`, which takes its large constants from `tensors`.

    It has no threads of its own. So it survives a fork, and its sums do not depend on the cores.
    """

    def __init__(self, name: str, graph: bytes, tensors: Mapping[str, np.ndarray]) -> None:
        # ONNX Runtime would read whatever file a tensor gives under this key. Ours give none.
        if b"location" in graph:
            raise UserError(f"The model's {name} refers to another file. Export the model again.")
        # By default ONNX Runtime reports to Microsoft. Only this stops it before the first report.
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 4  # Its errors are raised, and need not be printed too.
        options.enable_mem_pattern = False  # It would keep a plan for each shape of batch.
        # Or it would hold a copy of every table. Older versions ignore this.
        options.add_session_config_entry(
            "session.use_external_initializer_file_buffers_directly", "1"
        )
        self._values = {  # They must outlive the session, which may point into them.
            key: onnxruntime.OrtValue.ortvalue_from_numpy(array)
            for key, array in tensors.items()
            if key.encode() in graph
        }
        if self._values:
            options.add_external_initializers(list(self._values), list(self._values.values()))
        try:
            self._session = onnxruntime.InferenceSession(
                graph, options, ["CPUExecutionProvider"], enable_fallback=False
            )
        except Exception as error:  # ONNX Runtime's errors have no narrower base.
            raise UserError(
                f"ONNX Runtime {onnxruntime.__version__} cannot open the model's {name}: {error} "
                "Upgrade onnxruntime, or export the model again."
            ) from error
        self._inputs = [each.name for each in self._session.get_inputs()]

    def __call__(self, inputs: Mapping[str, np.ndarray]) -> list[np.ndarray]:
        """The graph's outputs. It takes what it needs of `inputs`."""
        return self._session.run(None, {name: inputs[name] for name in self._inputs})
