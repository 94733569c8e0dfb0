"""Wraps objects that C++ made, which OpenMM's Python layer has no way to do."""

import copy
import ctypes
from collections.abc import Callable
from typing import Any

import openmm


class _Fields(ctypes.Structure):
    """What SWIG keeps straight after Python's header."""

    _fields_ = (("pointer", ctypes.c_void_p), ("type", ctypes.c_void_p))


def _fields_of(wrapper: Any) -> _Fields:
    fields = _Fields.from_address(id(wrapper.this) + object.__basicsize__)
    if fields.pointer != int(wrapper.this):
        raise openmm.OpenMMException("fastnb: this build of OpenMM has Python wrappers of an unknown layout")
    return fields


def repoint(wrapper: Any, address: int, destroy: Callable[[int], None]) -> None:
    """Makes `wrapper` stand for another object of the same class, which it will not own.

    `destroy` gets the address of the object that it had.
    """
    fields, own = _fields_of(wrapper), int(wrapper.this)
    wrapper.this.disown()
    fields.pointer = address
    destroy(own)


def copy_of(original: Any) -> Any:
    """OpenMM's own copy may have the pointer type of a base class, which the methods of its class refuse."""
    duplicate = copy.copy(original)  # keeps a Python subclass and its attributes
    _fields_of(duplicate).type = _fields_of(original).type
    return duplicate
