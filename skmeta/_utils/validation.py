"""Checks of parameters, with errors that give the value received."""

import math
import sys
import warnings
from collections.abc import Collection
from numbers import Integral, Real
from types import FrameType
from typing import Any

import numpy as np


def check_option(name: str, value: Any, options: Collection[Any]) -> None:
    """Raise unless ``value`` is one of ``options``."""
    if type(value) is str and value in options:
        return
    plain = bool(value) if isinstance(value, np.bool_) else value
    if not any(isinstance(plain, type(option)) and plain == option for option in options):
        raise ValueError(f"{name} must be one of {', '.join(map(repr, options))}; got {value!r}.")


def check_integer(name: str, value: Any, minimum: int = 1, *, optional: bool = False) -> None:
    """Raise unless ``value`` is an integer of at least ``minimum`` (or None, if optional)."""
    if optional and value is None:
        return
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < minimum:
        or_none = " or None" if optional else ""
        raise ValueError(
            f"{name} must be an integer of at least {minimum}{or_none}; got {value!r}."
        )


def check_number(
    name: str, value: Any, low: float = 0, high: float = math.inf, *, ends: str = "[]"
) -> None:
    """Raise unless ``value`` is finite and in the interval, whose ``ends`` are as in ``"(]"``."""
    is_number = isinstance(value, Real) and not isinstance(value, bool) and math.isfinite(value)
    if not (
        is_number
        and (value >= low if ends[0] == "[" else value > low)
        and (value <= high if ends[1] == "]" else value < high)
    ):
        raise ValueError(
            f"{name} must be a finite number in {ends[0]}{low}, {high}{ends[1]}; got {value!r}."
        )


def warn(message: str, category: type[Warning] = UserWarning) -> None:
    """Warn, and point at the first caller outside skmeta and scikit-learn."""
    frame: FrameType | None = sys._getframe()
    level, libraries = 1, ("skmeta.", "sklearn.")
    while frame is not None and frame.f_globals.get("__name__", "").startswith(libraries):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, category, stacklevel=level)
