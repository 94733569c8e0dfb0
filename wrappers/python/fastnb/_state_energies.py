"""The energies of one configuration at many states. Samplers call this often, so it is kept light."""

import functools
import operator
from array import array
from collections.abc import Iterable, Mapping, Sequence
from ctypes import Array, c_char_p, c_int, c_void_p
from itertools import chain
from typing import Any

import numpy as np
import openmm
from numpy.typing import NDArray
from openmm import unit

from ._library import address, c_name, library

Groups = int | set[int] | frozenset[int]
State = Mapping[str, float | unit.Quantity]
States = Iterable[State]
_GROUP_COUNT = 32


def _mask(groups: Groups) -> int:
    if isinstance(groups, (set, frozenset)):
        for group in groups:
            if not 0 <= operator.index(group) < _GROUP_COUNT:
                raise ValueError(f"a force group must be from 0 to 31, not {group}")
        groups = sum(1 << operator.index(group) for group in groups)
    try:
        mask = operator.index(groups)
    except TypeError:
        raise TypeError(f"groups must be a bit mask or a set, not {type(groups).__name__}") from None
    if not -(1 << _GROUP_COUNT - 1) <= mask < 1 << _GROUP_COUNT:
        raise ValueError(f"a mask of force groups has 32 bits, so it can't be {mask}")
    return c_int(mask).value


@functools.lru_cache(maxsize=16)
def _c_names(names: tuple[str, ...]) -> "Array[c_char_p]":
    return (c_char_p * len(names))(*map(c_name, names))


def _number(value: Any, name: str, state: int) -> float:
    """A Quantity counts in OpenMM's units, as in `setParameter`."""
    plain = value.value_in_unit_system(unit.md_unit_system) if isinstance(value, unit.Quantity) else value
    try:
        return float(array("d", [plain])[0])
    except TypeError:
        raise TypeError(f"{name!r} of state {state} must be a number, not {type(plain).__name__}") from None


class StateTable:
    """States, with a column for each name that any of them has."""

    def __init__(self, states: States) -> None:
        self.rows = list(states)
        for kind in set(map(type, self.rows)):
            # Not `Mapping`, which the result of OpenMM's getParameters() is not.
            if not hasattr(kind, "keys"):
                raise TypeError(
                    f"each state must map parameters' names to values, but one is a {kind.__name__}"
                )
        self.names = tuple(dict.fromkeys(chain.from_iterable(self.rows)))
        self.c_names = _c_names(self.names)
        self.has_gaps = sum(map(len, self.rows)) < len(self.rows) * len(self.names)

    def energies_of(self, context: openmm.Context, groups: Groups) -> NDArray[np.float64]:
        """The Context's own values fill the gaps."""
        pointer, rows = address(context, openmm.Context), self.rows
        if self.has_gaps:
            present = {name: context.getParameter(name) for name in self.names}
            rows = [{**present, **row} for row in rows]
        return self._call(library.fastnb_state_energies, pointer, rows, groups, 1)

    def energies_of_batch(self, pointer: c_void_p, count: int, groups: Groups) -> NDArray[np.float64]:
        """There must be no gaps."""
        energies = self._call(library.fastnb_batch_energies, pointer, self.rows, groups, count)
        return energies.reshape(count, len(self.rows))

    def _call(
        self, function: Any, pointer: int | c_void_p, rows: Sequence[State], groups: Groups, count: int
    ) -> NDArray[np.float64]:
        names, width = self.names, len(self.names)
        table = [row[name] for row in rows for name in names]
        try:
            values = array("d", table)
        except TypeError:
            values = array("d", (_number(each, names[i % width], i // width) for i, each in enumerate(table)))
        energies = array("d", bytes(8 * count * len(rows)))
        inputs = width, self.c_names, len(rows), values.buffer_info()[0], _mask(groups)
        function(pointer, *inputs, energies.buffer_info()[0])
        return np.frombuffer(energies)


def state_energies(context: openmm.Context, states: States, groups: Groups = -1) -> unit.Quantity:
    """The potential energy of the Context's configuration at each of `states`, as an array.

    A state maps global parameters to values; those that it lacks keep the Context's. `groups` is a bit mask
    or a set of force groups, as in `getState`. The Context is left as it was.
    """
    return unit.Quantity(StateTable(states).energies_of(context, groups), unit.kilojoule_per_mole)
