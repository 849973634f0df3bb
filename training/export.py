"""Writes a checkpoint as the ONNX file that the program embeds."""

import argparse
import io
from pathlib import Path

import numpy as np
import onnx
import torch

from camera import HEIGHT
from network import Network

MODEL = Path(__file__).parents[1] / "src/vision/display/display.onnx"


def halve_weights(model: onnx.ModelProto) -> None:
    """Stores the weights as 16-bit floats, and casts them back in the graph."""
    for weights in model.graph.initializer:
        if weights.data_type == onnx.TensorProto.FLOAT:
            name, stored = weights.name, weights.name + ".half"
            weights.CopyFrom(
                onnx.numpy_helper.from_array(onnx.numpy_helper.to_array(weights).astype(np.float16), stored)
            )
            model.graph.node.insert(0, onnx.helper.make_node("Cast", [stored], [name], to=onnx.TensorProto.FLOAT))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkpoint", type=Path)
    parser.add_argument("model", type=Path, nargs="?", default=MODEL)
    args = parser.parse_args()
    network, exported = Network().eval(), io.BytesIO()
    network.load_state_dict(torch.load(args.checkpoint))
    torch.onnx.export(
        network,
        (torch.zeros(1, 3, HEIGHT, 64),),
        exported,
        input_names=["picture"],
        output_names=["steps", "kinds"],
        dynamic_axes={"picture": {3: "width"}, "steps": {0: "steps"}},
        opset_version=17,
        dynamo=False,
    )
    model = onnx.load_from_string(exported.getvalue())
    halve_weights(model)
    onnx.save(model, args.model)


if __name__ == "__main__":
    main()
