"""Users' arrays as the features of a new graph. The extension relies on the checks here."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gannet import _core
from gannet._errors import require
from gannet._inputs import integers, texts
from gannet._types import ColumnInfo, FeatureInfo, Int64s, SparseRows

_NONE = np.empty(0, np.int64)
_MOST_CLASSES = 1 << 16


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


def _is_missing(value: object) -> bool:
    is_nan = isinstance(value, float | np.floating) and np.isnan(value)
    return value is None or bool(is_nan) or type(value).__name__ == "NAType"


def _strings(name: str, array: NDArray[Any]) -> list[bytes]:
    require(array.ndim == 1, f"{name} has strings, so it must have one dimension")
    return texts(name, ("" if _is_missing(value) else value for value in array))


def _numbers(
    name: str, array: NDArray[Any], offsets: Int64s = _NONE, indices: Int64s = _NONE
) -> "_core.Column":
    require(array.dtype.kind in "biuf", f"{name} must be numbers or strings, not {array.dtype}")
    dtype = np.dtype(np.uint8) if array.dtype.kind == "b" else array.dtype.newbyteorder("=")
    numbers = np.ascontiguousarray(array, dtype).reshape(-1)
    return dtype.name, numbers.view(np.uint8), offsets, indices


def _has_nan(array: NDArray[Any]) -> bool:
    return array.dtype.kind == "f" and bool(np.isnan(array).any())


def _with_nan_for_missing(array: NDArray[Any]) -> NDArray[Any]:
    if array.dtype.kind != "O":
        return array
    return np.reshape([np.nan if _is_missing(one) else one for one in array.flat], array.shape)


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
    array = _with_nan_for_missing(array)
    data = _numbers(what, array)
    width = array.shape[1] if array.ndim == 2 else 1
    info = FeatureInfo(
        name, "dense", data[0], width, columns=_named_columns(values), missing=_has_nan(array)
    )
    return Column(info, len(array), data)


def _numbered(labels: NDArray[Any], classes: Sequence[str] | None) -> tuple[Int64s, list[str]]:
    given = [label.decode(errors="replace") for label in _strings("labels", labels)]
    if classes is None:
        found = _core.order_classes(set(given) - {""})
    else:
        found = [(name, [name]) for name in classes]
    names = [name for name, _ in found]
    number = {label: index for index, (_, same) in enumerate(found) for label in same}
    number[""] = -1
    unknown = set(given) - set(number)
    require(not unknown, f"labels has {sorted(unknown)[:3]}, which classes lacks")
    return np.array([number[label] for label in given], np.int64), names


def label_column(labels: ArrayLike, classes: Sequence[str] | None) -> Column:
    array = as_array(labels)
    if array.shape[1:] == (1,):
        array = array[:, 0]
    if is_text(array):
        array, classes = _numbered(array, classes)
    if array.dtype.kind == "O":
        array = np.reshape([-1 if _is_missing(one) else one for one in array.flat], array.shape)
    require(array.dtype.kind in "biuf", f"labels must be integers or strings, not {array.dtype}")
    array = np.where(np.isnan(array), -1, array.astype(np.float64))
    whole = (array == np.floor(array)) & (array >= -1) & (array < _MOST_CLASSES)
    require(whole.all(), f"labels must be whole numbers below {_MOST_CLASSES}, or -1 for none")
    several = array.ndim == 2
    require(not several or array.max(initial=0) <= 1, "labels with several columns must be 0 or 1")
    count = array.shape[1] if several else int(array.max(initial=0)) + 1
    names = [str(name) for name in (range(count) if classes is None else classes)]
    require(len(names) >= count, f"labels need {count} classes, and classes has {len(names)}")
    require(len(set(names)) == len(names), "two classes have the same name")
    column = feature_column("label", array.astype(np.int32))
    return column._replace(info=replace(column.info, classes=names))
