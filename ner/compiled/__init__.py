"""What every Numba kernel is built from: one decorator, hashing, and rows of sixteen floats."""

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
from numba import extending, njit
from numpy.typing import NDArray

Ints = NDArray[np.int32]
Floats = NDArray[np.float32]
Hashes = NDArray[np.uint64]

Function = TypeVar("Function", bound=Callable[..., Any])

intrinsic: Any = extending.intrinsic  # Its own annotation counts the typing context as an argument.


def kernel(function: Function) -> Function:
    """Compile on first call, and keep the machine code on disk where there is a place for it.

    Kernels fill arrays that their callers allocate. That lets reference counting be switched off,
    which would otherwise cost more than the small helpers themselves.
    """
    options: dict[str, Any] = {"nogil": True, "error_model": "numpy", "_nrt": False}
    try:
        return njit(cache=True, **options)(function)
    except RuntimeError:  # Neither the install nor the home folder can be written to.
        return njit(**options)(function)
