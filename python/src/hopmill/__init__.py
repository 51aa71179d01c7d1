"""Reads hopmill's sampled mini-batches into Paddle, PGL, PyG and DGL.

`open` reads a stored dataset, and `stream` samples a prepared graph as the trainer goes. Both yield `Batch` objects.
"""

from ._batch import Batch, Norm
from ._columns import NodeType, Relation
from ._csc import CSC
from ._dataset import Dataset, Split, open
from ._errors import Error
from ._kinds import Edges, Layer, Nodes
from ._paddle import PaddleBatch, PaddleLayer, PaddleNodes
from ._part import Part
from ._stored import Batches
from ._stream import Stream, stream

__all__ = [
    "CSC",
    "Batch",
    "Batches",
    "Dataset",
    "Edges",
    "Error",
    "Layer",
    "NodeType",
    "Nodes",
    "Norm",
    "PaddleBatch",
    "PaddleLayer",
    "PaddleNodes",
    "Part",
    "Relation",
    "Split",
    "Stream",
    "open",
    "stream",
]
