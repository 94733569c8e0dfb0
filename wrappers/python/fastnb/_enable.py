"""Runs stock forces on this engine."""

from ._library import library

_ALWAYS, _NO_ABSORB = 1, 2


def enable(always: bool = False, absorb: bool = True) -> None:
    """In Contexts made from now on, run pair forces on this engine where it is faster, or always.

    With `absorb=False`, or FASTNB_ABSORB=0, each CustomNonbondedForce is left to OpenMM.
    """
    library.fastnb_enable_with((_ALWAYS if always else 0) | (0 if absorb else _NO_ABSORB))


def disable() -> None:
    """In Contexts made from now on, leave stock forces to OpenMM, whatever FASTNB_ENABLE says."""
    library.fastnb_disable()
