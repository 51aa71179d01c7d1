"""Reads hopmill's sampled mini-batches into Paddle, PGL, PyG and DGL.

`open` reads a stored dataset, and `stream` samples a prepared graph as the trainer goes. Both yield `Batch` objects.
"""

from ._batch import Batch, Layer, Norm
from ._csc import CSC
from ._dataset import Dataset, Split, open
from ._errors import Error
from ._paddle import PaddleBatch, PaddleLayer
from ._part import Part
from ._stored import Batches
from ._stream import Stream, stream

__all__ = [
    "CSC",
    "Batch",
    "Batches",
    "Dataset",
    "Error",
    "Layer",
    "Norm",
    "PaddleBatch",
    "PaddleLayer",
    "Part",
    "Split",
    "Stream",
    "open",
    "stream",
]
