"""Replaces the C functions that take fewer arguments than CPython passes, which traps here."""

import warnings
from typing import Any

import numpy

from roundpen_numpy.patching import set_attribute


def _copy(scalar: Any) -> Any:
    """Only a record can change."""
    return scalar.copy() if isinstance(scalar, numpy.void) else scalar


def _set_dtype(array: Any, dtype: Any) -> None:
    warnings.warn("setting `dtype` is deprecated; use `view`", DeprecationWarning, stacklevel=2)
    vars(numpy.ndarray)["_set_dtype"](array, dtype)


def mend() -> None:
    set_attribute(numpy.generic, "__copy__", _copy)
    dtype = vars(numpy.ndarray)["dtype"]
    set_attribute(numpy.ndarray, "dtype", property(dtype.__get__, _set_dtype, doc=dtype.__doc__))
