"""Loads the trained networks and runs them with onnxruntime."""

import copy
import hashlib
import os
from pathlib import Path
from typing import Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from koan.errors import InputError
from koan.solid import Floats
from vision.networks.threads import THREADS

Tensor: TypeAlias = NDArray[np.float32]

_IN_WHEEL = Path(__file__).with_name("weights")
#: The folder of the weights. A wheel carries a checkout's `models` inside this package, so that it claims no such name.
SHIPPED = _IN_WHEEL if _IN_WHEEL.is_dir() else Path(__file__).parents[2] / "models"


class Network:
    """One ONNX file. `run` uses this many `threads`, and may itself be called from several."""

    def __init__(self, path: Path, threads: int = THREADS) -> None:
        # onnxruntime reports to its makers, under a lasting identifier, unless this is set before it is imported.
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.enable_cpu_mem_arena = False  # The arena would keep the largest picture's memory for good.
        options.enable_mem_pattern = False  # It would keep a plan for every size of picture.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        try:
            self.digest = hashlib.sha256(path.read_bytes()).hexdigest()[:16]
            # Given the file's content instead, the session would keep a copy of it.
            self._session = onnxruntime.InferenceSession(str(path), options, ["CPUExecutionProvider"])
        except Exception as error:  # onnxruntime's errors share no narrower base class.
            raise InputError(f"The model {path} is missing or damaged; install Zendo Companion again.") from error
        #: Counted at export, with a multiply-add as two.
        self.flops_per_pixel = float(self._session.get_modelmeta().custom_metadata_map["flops_per_pixel"])
        self._correction: Tensor | None = None

    def corrected(self, correction: Floats) -> Self:
        """A reader that adds to its `facts` the product of (facts, embedding, 1) and this matrix."""
        other = copy.copy(self)
        other._correction = correction.astype(np.float32)
        return other

    def run(self, rgb: NDArray[np.uint8], **others: Tensor) -> list[Tensor]:
        """The outputs (see `vision.networks.encoding`) for (batch, height, width, 3) pictures and any other inputs."""
        image = np.ascontiguousarray(rgb.transpose(0, 3, 1, 2), np.float32)
        outputs = list(self._session.run(None, {"image": image, **others}))
        if self._correction is not None:
            outputs[0] += np.hstack([outputs[0], outputs[2]]) @ self._correction[:-1] + self._correction[-1]
        return outputs
