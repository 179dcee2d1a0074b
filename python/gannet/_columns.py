"""Users' arrays as the features of a new graph. The extension relies on the checks here."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gannet import _core
from gannet._errors import require
from gannet._inputs import integers, texts
from gannet._types import ColumnInfo, FeatureInfo, Int64s, SparseRows

_NONE = np.empty(0, np.int64)


class Column(NamedTuple):
    info: FeatureInfo
    rows: int
    data: "_core.Column"


def is_text(array: NDArray[Any]) -> bool:
    """pandas also keeps numbers as objects, when they are mixed or some are missing."""
    if array.dtype.kind == "O":
        return any(isinstance(value, str | bytes) for value in array.flat)
    return array.dtype.kind in "SUT"


def as_array(values: object) -> NDArray[Any]:
    """NumPy would turn the numbers and NaNs of a list that also has strings into text."""
    array = np.asarray(values)
    if is_text(array):
        return np.asarray(values, dtype=object)
    return np.array(array.tolist()) if array.dtype.kind == "O" else array


def is_missing(value: object) -> bool:
    is_nan = isinstance(value, float | np.floating) and np.isnan(value)
    return value is None or bool(is_nan) or type(value).__name__ == "NAType"


def _strings(name: str, array: NDArray[Any]) -> list[bytes]:
    require(array.ndim == 1, f"{name} has strings, so it must have one dimension")
    return texts(name, ("" if is_missing(value) else value for value in array))


def _numbers(
    name: str, array: NDArray[Any], offsets: Int64s = _NONE, indices: Int64s = _NONE
) -> "_core.Column":
    require(array.dtype.kind in "biuf", f"{name} must be numbers or strings, not {array.dtype}")
    dtype = np.dtype(np.uint8) if array.dtype.kind == "b" else array.dtype.newbyteorder("=")
    numbers = np.ascontiguousarray(array, dtype).reshape(-1)
    return dtype.name, numbers.view(np.uint8), offsets, indices


def _has_nan(array: NDArray[Any]) -> bool:
    return array.dtype.kind == "f" and bool(np.isnan(array).any())


def with_nan_for_missing(array: NDArray[Any]) -> NDArray[Any]:
    if array.dtype.kind != "O":
        return array
    return np.reshape([np.nan if is_missing(one) else one for one in array.flat], array.shape)


def _sparse(name: str, rows: SparseRows) -> Column:
    what = f"feature {name!r}"
    offsets = integers(f"the offsets of {what}", rows.offsets)
    indices = integers(f"the indices of {what}", rows.indices)
    values = np.asarray(rows.values)
    rising = len(offsets) > 0 and offsets[0] == 0 and np.all(offsets[:-1] <= offsets[1:])
    require(
        rising and values.shape == indices.shape and offsets[-1] <= len(indices),
        f"{what} needs a value for each index, and offsets that rise from 0 to their number",
    )
    data = _numbers(what, values, offsets, indices)
    info = FeatureInfo(name, "sparse", data[0], int(rows.width), missing=_has_nan(values))
    return Column(info, len(offsets) - 1, data)


def _named_columns(values: object) -> list[ColumnInfo]:
    """Those of a data frame. One that was made from an array has only numbers for names."""
    names = list(getattr(values, "columns", []))
    if not all(isinstance(name, str) for name in names):
        return []
    return [ColumnInfo(name) for name in names]


def feature_column(name: str, values: object) -> Column:
    if hasattr(values, "tocsr"):  # One of SciPy's matrices, whose repeated entries add up.
        matrix = values.tocsr(copy=True)
        matrix.sum_duplicates()
        values = SparseRows(matrix.indptr, matrix.indices, matrix.data, matrix.shape[-1])
    if isinstance(values, SparseRows):
        return _sparse(name, values)
    array, what = as_array(values), f"feature {name!r}"
    require(array.ndim in (1, 2), f"{what} must have one or two dimensions, not {array.shape}")
    if is_text(array):
        strings = _strings(what, array)
        offsets = np.cumsum([0, *map(len, strings)], dtype=np.int64)
        data = _numbers(what, np.frombuffer(b"".join(strings), np.uint8), offsets)
        return Column(FeatureInfo(name, "string", "uint8", 1), len(array), data)
    array = with_nan_for_missing(array)
    data = _numbers(what, array)
    width = array.shape[1] if array.ndim == 2 else 1
    info = FeatureInfo(
        name, "dense", data[0], width, columns=_named_columns(values), missing=_has_nan(array)
    )
    return Column(info, len(array), data)
