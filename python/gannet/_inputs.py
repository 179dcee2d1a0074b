"""Turns callers' values into what the extension takes. Arrays that already fit are not copied."""

import os
from collections.abc import Iterable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gannet._errors import require
from gannet._types import Int64s, RandomKey, Types

StrPath: TypeAlias = str | os.PathLike[str]
EdgeFilter: TypeAlias = tuple[list[int | bytes], Int64s, Int64s]


def _whole(name: str, array: NDArray[Any], dtype: type[np.integer[Any]]) -> NDArray[Any]:
    if array.size:
        hint = "; for names, use graph.ids(names)" if array.dtype.kind in "OSUT" else ""
        require(array.dtype.kind in "iu", f"{name} must be integers, not {array.dtype}{hint}")
        if not np.can_cast(array.dtype, dtype):
            limits = np.iinfo(dtype)
            fits = limits.min <= int(array.min()) and int(array.max()) <= limits.max
            require(fits, f"{name} must fit {limits.dtype}")
    return np.require(array, dtype, ["C", "A"])


def integers(
    name: str, values: ArrayLike | None, dtype: type[np.integer[Any]] = np.int64
) -> NDArray[Any]:
    """None gives an empty vector, and a single number a vector of one."""
    array = np.atleast_1d(() if values is None else values)
    require(array.ndim == 1, f"{name} must have one dimension, not the shape {array.shape}")
    return _whole(name, array, dtype)


def pairs(name: str, values: ArrayLike | None) -> Int64s:
    array = np.asarray(() if values is None else values)
    fits = array.shape[1:] == (2,) or array.shape == (0,)
    require(fits, f"{name} must have the shape (n, 2), not {array.shape}")
    return _whole(name, array.reshape(-1, 2), np.int64)


def numbers(name: str, values: ArrayLike | None) -> list[int]:
    return [int(value) for value in integers(name, values, np.int32)]


def texts(name: str, values: Iterable[str | bytes]) -> list[bytes]:
    require(not isinstance(values, str | bytes), f"{name} must be a list of strings, not one")
    encoded = []
    for value in values:
        require(isinstance(value, str | bytes), f"{name} must be strings, and holds {value!r}")
        encoded.append(value.encode(errors="surrogateescape") if isinstance(value, str) else value)
    return encoded


def type_keys(name: str, values: Types | None) -> list[int | bytes]:
    """Numbers and names of types. The extension looks the names up."""
    given = np.atleast_1d(np.asarray(() if values is None else values, dtype=object))
    require(given.ndim == 1, f"{name} must have one dimension, not the shape {given.shape}")
    keys: list[int | bytes] = []
    for value in given:
        keys += texts(name, [value]) if isinstance(value, str | bytes) else numbers(name, value)
    return keys


def row_times(times: ArrayLike | None, rows: int) -> Int64s:
    """A single time stands for every row."""
    array = integers("times", times)
    return np.repeat(array, rows) if times is not None and np.ndim(times) == 0 else array


def edge_filter(
    rows: int, edge_types: Types | None, times: ArrayLike | None, excluded: ArrayLike | None
) -> EdgeFilter:
    return type_keys("edge_types", edge_types), row_times(times, rows), pairs("excluded", excluded)


def random_key(key: RandomKey | None) -> RandomKey:
    key = RandomKey() if key is None else key
    require(isinstance(key, RandomKey), f"key must be a RandomKey(seed, step), not {key!r}")
    fits = 0 <= key.seed < 2**64 and 0 <= key.step < 2**64 and 0 <= key.layer < 2**32
    require(fits, f"{key} is negative or too large")
    return key


def file(path: StrPath | None) -> str:
    """Absolute, so that a pickled copy finds it from another folder."""
    return "" if path is None else os.path.abspath(path)
