"""Networks to ONNX files and back."""

import warnings
from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper
from torch import nn
from torch.utils.flop_counter import FlopCounterMode

from vision.networks import encoding as enc
from vision.networks import faces

_HALF = ".half"
_CROP = (3, enc.CROP_PX, enc.CROP_PX)
_FACES = {"image": (3, *faces.POINTS_MM.shape[:2]), "view": (len(faces.TURNS), 6)}, ["slots", "pose"]
# For each network, the shapes of one example's inputs, and the names of its outputs.
_SIGNATURES: dict[str, tuple[dict[str, tuple[int, ...]], list[str]]] = {
    "finder": ({"image": _CROP}, ["maps"]),
    "reader": ({"image": _CROP, "view": (enc.VIEW_CHANNELS,)}, ["facts", "lines", "embedding", "cover", "marks"]),
    "stones": ({"image": (3, enc.STONE_CROP_PX, enc.STONE_CROP_PX)}, ["answers"]),
    "upright": _FACES,
    "flat": _FACES,
    "weird": _FACES,
}


def write_onnx(name: str, network: nn.Module, path: Path) -> None:
    """Writes the network of that name. Layers are left unfused, so that `load_weights` can take training up again."""
    shapes, outputs = _SIGNATURES[name]
    inputs = {key: torch.zeros(1, *shape) for key, shape in shapes.items()}
    free = {0: "batch", 2: "height", 3: "width"} if name == "finder" else {0: "batch"}
    with FlopCounterMode(display=False) as counter:
        network.eval()(*inputs.values())
    with warnings.catch_warnings():
        # The tracing exporter is the one that keeps the weights' names and needs no further package.
        warnings.simplefilter("ignore", DeprecationWarning)
        torch.onnx.export(
            network,
            tuple(inputs.values()),
            path,
            input_names=list(inputs),
            output_names=outputs,
            dynamic_axes={key: free if key == "image" else {0: "batch"} for key in inputs},
            opset_version=17,
            do_constant_folding=False,
            training=torch.onnx.TrainingMode.PRESERVE,
            dynamo=False,
        )
    model = onnx.load(path)
    _halve(model.graph)
    helper.set_model_props(model, {"flops_per_pixel": str(counter.get_total_flops() / inputs["image"][0, 0].numel())})
    onnx.save(model, path)


def _halve(graph: onnx.GraphProto) -> None:
    """Stores the large weights in 16 bits, which halves the file. They are widened again as it loads."""
    for weight in graph.initializer:
        if len(weight.dims) > 1:
            name = weight.name
            weight.CopyFrom(numpy_helper.from_array(numpy_helper.to_array(weight).astype(np.float16), name + _HALF))
            graph.node.insert(0, helper.make_node("Cast", [name + _HALF], [name], to=onnx.TensorProto.FLOAT))


def load_weights(network: nn.Module, path: Path) -> None:
    """Gives a network the weights in a file that `write_onnx` wrote."""
    graph = onnx.load(path).graph
    stored = {each.name.removesuffix(_HALF): numpy_helper.to_array(each) for each in graph.initializer}
    # The exporter stores equal tensors once, and copies them under their other names.
    stored |= {n.output[0]: stored[n.input[0]] for n in graph.node if n.op_type == "Identity" and n.input[0] in stored}
    network.load_state_dict(
        {
            key: value if key.endswith("num_batches_tracked") else torch.tensor(stored[key]).float()
            for key, value in network.state_dict().items()
        }
    )
