"""Wraps objects that C++ made, which OpenMM's Python layer has no way to do."""

import ctypes
from collections.abc import Callable
from typing import Any

import openmm


def repoint(wrapper: Any, address: int, destroy: Callable[[int], None]) -> None:
    """Makes `wrapper` stand for another object of the same class, which it will not own.

    `destroy` gets the address of the object that it had.
    """
    own = int(wrapper.this)
    # SWIG keeps the pointer straight after Python's header.
    pointer = ctypes.c_void_p.from_address(id(wrapper.this) + object.__basicsize__)
    if pointer.value != own:
        raise openmm.OpenMMException("fastnb: this build of OpenMM has Python wrappers of an unknown layout")
    wrapper.this.disown()
    pointer.value = address
    destroy(own)
