"""Has `numpy.linalg` raise `LinAlgError`, and not return NaN, for a singular matrix and the like.

LAPACK's wrappers fill a failed result with NaN and set a floating-point flag, which the caller
has `errstate` turn into the error. WebAssembly has no such flags, so the NaN must tell.
"""

from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

import numpy
from numpy.linalg import _linalg, _umath_linalg

_INVALID = 8
_MAY_FAIL = ("cholesky", "eig", "inv", "solve")
# The others pass a NaN in their input on.
_REFUSE_NAN = ("lstsq", "svd")


def _checked(gufunc: Callable[..., Any], refuses_nan: bool) -> Callable[..., Any]:
    def call(*inputs: Any, **keywords: Any) -> Any:
        result = gufunc(*inputs, **keywords)
        # Of `lstsq`'s results, the residuals may be NaN with no failure.
        if (
            numpy.isnan(result[0] if type(result) is tuple else result).any()
            and (refuses_nan or all(numpy.isfinite(it).all() for it in inputs))
            and numpy.geterr()["invalid"] == "call"
        ):
            raise_error: Any = numpy.geterrcall()
            raise_error("invalid value", _INVALID)
        return result

    return call


def raise_errors() -> None:
    gufuncs = dict(vars(_umath_linalg))
    for name, gufunc in gufuncs.items():
        if name.startswith(_MAY_FAIL + _REFUSE_NAN):
            gufuncs[name] = _checked(gufunc, name.startswith(_REFUSE_NAN))
    vars(_linalg)["_umath_linalg"] = SimpleNamespace(**gufuncs)
