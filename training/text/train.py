"""Trains the model for ordinary text on generated pictures."""

from common.learning import main
from display.network import Network
from display.train import export, losses
from text.lines import samples

if __name__ == "__main__":
    main(
        lambda: Network(strokes=64, shapes=96, features=160),
        lambda network, seed: losses(network, samples(seed), seed),
        lambda network: export(network, "text/engine/text.onnx"),
    )
