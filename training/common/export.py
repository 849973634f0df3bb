"""Writes a network as the ONNX file that the program embeds."""

import io
from pathlib import Path

import numpy as np
import onnx
import torch
from torch import nn

VISION = Path(__file__).parents[2] / "src/vision"
Axes = dict[int, str]


def halve_weights(model: onnx.ModelProto) -> None:
    """Stores the weights as 16-bit floats, and casts them back in the graph."""
    for weights in model.graph.initializer:
        if weights.data_type == onnx.TensorProto.FLOAT:
            name, stored = weights.name, weights.name + ".half"
            weights.CopyFrom(
                onnx.numpy_helper.from_array(onnx.numpy_helper.to_array(weights).astype(np.float16), stored)
            )
            model.graph.node.insert(0, onnx.helper.make_node("Cast", [stored], [name], to=onnx.TensorProto.FLOAT))


def write_model(network: nn.Module, size: tuple[int, int], free: Axes, outputs: dict[str, Axes], name: str) -> None:
    """`size` is that of an example picture, and `free` names the axes in which other pictures may differ."""
    exported = io.BytesIO()
    torch.onnx.export(
        network,
        (torch.zeros(1, 3, *size),),
        exported,
        input_names=["picture"],
        output_names=list(outputs),
        dynamic_axes={"picture": free, **outputs},
        opset_version=17,
        dynamo=False,
    )
    model = onnx.load_from_string(exported.getvalue())
    halve_weights(model)
    onnx.save(model, VISION / name)
