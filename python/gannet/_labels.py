"""Users' labels as the feature "label". The code of `gannet import` decides what they mean."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gannet import _core
from gannet._columns import (
    Column,
    as_array,
    feature_column,
    is_missing,
    is_text,
    with_nan_for_missing,
)
from gannet._errors import InvalidArgumentError, require

_MOST_CLASSES = 1 << 16


class LabelRules(NamedTuple):
    kind: str
    missing: Sequence[object] | None
    spellings: str


def _spelling(label: object) -> str:
    """As a table's cell would hold it. A whole number is spelt alike in any number type."""
    if is_missing(label):
        return ""
    if isinstance(label, bytes):
        return label.decode(errors="replace")
    if isinstance(label, float | np.floating) and float(label).is_integer():
        return str(int(label))
    return str(label)


def _distinct(labels: NDArray[Any]) -> tuple[list[str], NDArray[Any]]:
    """The different spellings, and for each label its place among them."""
    require(labels.ndim == 1, "labels has strings, so it must have one dimension")
    if not is_text(labels):
        numbers, inverse = np.unique(labels, return_inverse=True)
        return [_spelling(number) for number in numbers.tolist()], inverse
    places: dict[str, int] = {}
    found = [places.setdefault(_spelling(label), len(places)) for label in labels]
    return list(places), np.array(found, np.int64)


def _with_keywords(message: str) -> str:
    """The rules advise the flags of `gannet import`."""
    message = re.sub(r"--label-kind (class|number)", r'label_kind="\1"', message)
    message = re.sub(r"--spellings (keep|merge)", r'spellings="\1"', message)
    message = message.replace("--missing-labels ''", "missing_labels=[]")
    message = re.sub(r"pass --missing-labels (\S+)", r'pass missing_labels=["\1"]', message)
    message = message.replace("--missing-labels", "missing_labels")
    return message.replace("--label-column", "labels").replace("--label-kind", "label_kind")


def _class_column(numbers: NDArray[Any], classes: list[str]) -> Column:
    column = feature_column("label", numbers.astype(np.int32))
    return column._replace(info=replace(column.info, classes=classes))


def _inferred(labels: NDArray[Any], rules: LabelRules) -> Column:
    spellings, places = _distinct(labels)
    require(not isinstance(rules.missing, str), "missing_labels must be a list")
    try:
        classes, values = _core.read_labels(
            [spelling.strip() for spelling in spellings],
            np.bincount(places, minlength=len(spellings)),
            kind=rules.kind,
            missing=None if rules.missing is None else [_spelling(one) for one in rules.missing],
            spellings=rules.spellings,
        )
    except InvalidArgumentError as error:
        raise InvalidArgumentError(_with_keywords(str(error))) from None
    if classes is not None:
        return _class_column(values[places], classes or ["0"])  # Also if no node has a label.
    column = feature_column("label", values[places])
    return column._replace(info=replace(column.info, missing=True))


def _positions(labels: NDArray[Any], classes: list[str]) -> NDArray[Any]:
    spellings, places = _distinct(labels)
    position = {name: index for index, name in enumerate(classes)} | {"": -1}
    unknown = set(spellings) - set(position)
    require(not unknown, f"labels has {sorted(unknown)[:3]}, which classes lacks")
    return np.take([position[spelling] for spelling in spellings], places)


def _declared(labels: NDArray[Any], classes: Sequence[object] | None) -> Column:
    """Names of `classes`, positions among them, or a 0 or 1 for each class."""
    names = [str(name) for name in (range(labels.shape[1]) if classes is None else classes)]
    require(len(set(names)) == len(names), "two classes have the same name")
    if is_text(labels):
        labels = _positions(labels, names)
    numbers = np.where(np.isnan(labels), -1, labels.astype(np.float64))
    whole = (numbers == np.floor(numbers)) & (numbers >= -1) & (numbers < _MOST_CLASSES)
    require(whole.all(), f"labels must be whole numbers below {_MOST_CLASSES}, or -1 for none")
    several = numbers.ndim == 2
    highest = int(numbers.max(initial=0))
    require(not several or highest <= 1, "labels with several columns must be 0 or 1")
    count = numbers.shape[1] if several else highest + 1
    require(len(names) >= count, f"labels need {count} classes, and classes has {len(names)}")
    return _class_column(numbers, names)


def label_column(labels: ArrayLike, classes: Sequence[object] | None, rules: LabelRules) -> Column:
    array = as_array(labels)
    require(array.ndim in (1, 2), f"labels must have one or two dimensions, not {array.shape}")
    if array.shape[1:] == (1,):
        array = array[:, 0]
    if not is_text(array):
        array = with_nan_for_missing(array)
        require(array.dtype.kind in "biuf", f"labels must be numbers or strings, not {array.dtype}")
    if array.dtype.kind == "b":
        array = array.astype(np.uint8)
    if classes is None and array.ndim == 1:
        return _inferred(array, rules)
    require(
        rules.kind in ("detect", "class") and rules.missing is None,
        'label_kind="number" and missing_labels are for one column of labels, without classes',
    )
    return _declared(array, classes)
