"""Makes the Contexts that are judged: those of the user's own System under `enable()`."""

import textwrap
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import openmm

from .._enable import disable, enable
from .._explain import Explanation, explain


@contextmanager
def enabled(always: bool) -> Iterator[None]:
    """All other Contexts are stock's, to compare with."""
    enable(always)
    try:
        yield
    finally:
        disable()


def runs_engine(explanation: Explanation) -> bool:
    return any(force.is_pair_force and force.engine == "fastnb" for force in explanation.forces)


@dataclass(frozen=True)
class Decision:
    """What `enable()` does, and what `enable(always=True)` does if that is judged in its place."""

    enable: Explanation
    always: Explanation | None

    def __str__(self) -> str:
        text = f"Under enable():\n{textwrap.indent(str(self.enable), '  ')}"
        if self.always:
            text += "\nSo the figures are of enable(always=True), where:"
            for index, force in enumerate(self.always.forces):
                if force != self.enable.forces[index]:
                    text += "\n" + textwrap.indent(f"Force {index}: {force}", "  ")
        return text


def enabled_context(create: Callable[[], openmm.Context]) -> tuple[openmm.Context, Decision]:
    """Where `enable()` leaves the pair forces to OpenMM, only `always=True` gives something to compare."""
    with enabled(always=False):
        context = create()
    usual = explain(context)
    if runs_engine(usual):
        return context, Decision(usual, None)
    del context  # a device may have room for only one
    with enabled(always=True):
        context = create()
    forced = explain(context)
    return context, Decision(usual, forced if runs_engine(forced) else None)
