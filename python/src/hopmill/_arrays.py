"""Array types, and the steps that prepare an array for a model."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ._errors import Error

Array = NDArray[Any]
Arrays = dict[str, Array]
Convert = Callable[[Array], Any]
"""Turns an array into a framework's tensor."""


def as_array(values: Any) -> Array:
    """Returns a sequence, a column of a data frame or a tensor on any device as a NumPy array."""
    if hasattr(values, "cpu") and hasattr(values, "numpy"):
        tensor = (values.detach() if hasattr(values, "detach") else values).cpu()
        if str(tensor.dtype).endswith("bfloat16"):  # NumPy lacks this type, and Paddle would give its bits as integers.
            tensor = tensor.astype("float32") if hasattr(tensor, "astype") else tensor.float()
        values = tensor.numpy()
    return np.asarray(values)


def arrow_column(values: Any) -> Any:
    """Returns a sequence, a column of a data frame or a tensor as an Arrow array.

    A matrix has a list for each row, unless it has one column, as OGB's labels do. What NumPy masks is null.
    """
    if isinstance(values, pa.Array | pa.ChunkedArray):
        return values
    if hasattr(type(values), "to_arrow"):  # It is a series of Polars.
        return values.to_arrow()
    if hasattr(values, "__array__") and not hasattr(values, "iloc"):  # Arrow knows the types of pandas itself.
        values = values if isinstance(values, np.ma.MaskedArray) else as_array(values)
        if values.ndim == 2:
            flat = pa.array(values.ravel())
            return flat if values.shape[1] == 1 else pa.FixedSizeListArray.from_arrays(flat, values.shape[1])
    return pa.array(values)


def with_unit(column: Any) -> Any:
    """Returns an Arrow column of durations as timestamps. Parquet would keep their counts and lose their unit."""
    if not pa.types.is_duration(column.type):
        return column
    return column.cast(pa.int64()).cast(pa.timestamp(column.type.unit))


def integers_within(values: Any, first: int, count: int, what: str) -> Array:
    """Returns values as int64, and raises IndexError unless they are among the count integers from first on."""
    given = as_array(values)
    last = first + count - 1
    if given.size and (given.dtype.kind not in "iu" or given.min() < first or given.max() > last):
        raise IndexError(f"{what} are integers from {first} to {last}")
    return given.astype(np.int64)


def convert_all(
    arrays: Mapping[str, Array | None], convert: Convert, rows: Array | slice = slice(None)
) -> dict[str, Any]:
    """Converts the given rows of each array, and leaves out the arrays that are None."""
    return {name: convert(values[rows]) for name, values in arrays.items() if values is not None}


def check_finite(weights: Array | None) -> None:
    """Refuses weights that became infinite when they were rounded to float32."""
    if weights is not None and weights.max(initial=0) == np.inf:
        raise Error("an edge's weight is over 3.4e38, which float32 cannot hold (scale the weights, and sample again)")
