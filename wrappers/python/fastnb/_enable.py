"""Runs stock forces on this engine."""

import os

from ._library import library
from ._reporters import speed_up_reporters

_ALWAYS, _NO_ABSORB, _NO_WHOLE_STEP = 1, 2, 4


def enable(
    always: bool = False, absorb: bool = True, whole_step: bool = True, reporters: bool = True
) -> None:
    """In Contexts made from now on, run pair forces on this engine where it is faster, or always.

    With `absorb=False`, or FASTNB_ABSORB=0, each CustomNonbondedForce is left to OpenMM.
    With `whole_step=False`, or FASTNB_WHOLE_STEP=0, so are the integrator, the barostat and the bonded terms.
    With `reporters=False`, or FASTNB_REPORTERS=0, OpenMM's reporters are not made faster.
    """
    speed_up_reporters(reporters)
    options = {_ALWAYS: always, _NO_ABSORB: not absorb, _NO_WHOLE_STEP: not whole_step}
    library.fastnb_enable_with(sum(option for option, is_set in options.items() if is_set))


def disable() -> None:
    """In Contexts made from now on, leave stock forces to OpenMM, whatever FASTNB_ENABLE says."""
    speed_up_reporters(False)
    library.fastnb_disable()


speed_up_reporters(os.environ.get("FASTNB_ENABLE") in ("1", "always"))
