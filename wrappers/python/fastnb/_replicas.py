"""Several Contexts of one System that advance together."""

import operator
import time
import weakref
from collections.abc import Iterator, Mapping, Sequence
from ctypes import Array, byref, c_char_p, c_int, c_void_p
from typing import Any, NoReturn, overload

import numpy as np
import openmm
from openmm import unit

from ._library import address, as_int, c_name, library
from ._state_energies import Groups, States, StateTable
from ._swig import copy_of, repoint

_LEAST_STEPS_IN_CALL = 10
_SECONDS_IN_CALL = 0.25  # Python sees Ctrl-C only between calls


class _Handle:
    """Owns the Contexts and their integrators, until no wrapper of any of them is left."""

    def __init__(self, pointer: c_void_p, system: openmm.System) -> None:
        self.pointer = pointer
        weakref.finalize(self, lambda _: library.fastnb_replicas_destroy(pointer), system).atexit = False

    def lend(self, wrapper: Any, pointer: int, destroy: Any) -> None:
        repoint(wrapper, pointer, destroy)
        # Not an attribute, which a copy of the wrapper would take along.
        weakref.finalize(wrapper, lambda _: None, self).atexit = False


def _c_properties(properties: Mapping[str, str]) -> "Array[c_char_p]":
    texts = []
    for name, value in properties.items():
        if not isinstance(value, str):
            raise TypeError(f"the property {name!r} must be a str, not {type(value).__name__}")
        texts += [c_name(name), c_name(value)]
    return (c_char_p * (len(texts) + 1))(*texts)


def _wrap(handle: _Handle, index: int, system: openmm.System, original: openmm.Integrator) -> openmm.Context:
    pointer = c_void_p()
    library.fastnb_replicas_get(handle.pointer, index, byref(pointer))
    assert pointer.value is not None

    integrator = copy_of(original)
    handle.lend(integrator, library.OpenMM_Context_getIntegrator(pointer), library.OpenMM_Integrator_destroy)

    stand_in = openmm.System()
    stand_in.addParticle(1)
    context = openmm.Context(stand_in, openmm.VerletIntegrator(1), openmm.Platform.getPlatform("Reference"))
    handle.lend(context, pointer.value, library.OpenMM_Context_destroy)
    context._system, context._integrator = system, integrator
    return context


def _steps_in_python(integrator: openmm.Integrator) -> bool:
    return not type(integrator).step.__module__.startswith("openmm.")


class Replicas(Sequence[openmm.Context]):
    """`count` ordinary Contexts of `system` that share a device, and run on fastnb without `enable()`.

    Each has a copy of `integrator` with a seed of its own, and its own positions, box and parameters.
    """

    def __init__(
        self,
        system: openmm.System,
        integrator: openmm.Integrator,
        count: int,
        platform: openmm.Platform | None = None,
        properties: Mapping[str, str] | None = None,
    ) -> None:
        pointer = c_void_p()
        library.fastnb_replicas_create(
            address(system, openmm.System),
            address(integrator, openmm.Integrator),
            as_int(count),
            None if platform is None else address(platform, openmm.Platform),
            _c_properties(properties or {}),
            byref(pointer),
        )
        self._handle = _Handle(pointer, system)
        self._contexts = [_wrap(self._handle, index, system, integrator) for index in range(count)]
        self._steps_in_call = _LEAST_STEPS_IN_CALL

    def __len__(self) -> int:
        return len(self._contexts)

    @overload
    def __getitem__(self, index: int) -> openmm.Context: ...
    @overload
    def __getitem__(self, index: slice) -> list[openmm.Context]: ...
    def __getitem__(self, index: int | slice) -> Any:
        return self._contexts[index]

    def __reduce__(self) -> NoReturn:
        raise TypeError("Replicas can't be copied or pickled; save a checkpoint of each replica instead")

    def step(self, steps: int) -> None:
        """Advances every replica.

        If some fail, as with a NaN, the others still take all their steps. The OpenMMException that follows
        names the failed ones, and its attribute `failed` has their indices.
        """
        if operator.index(steps) < 0:
            raise ValueError(f"the number of steps is negative: {steps}")
        stopped = (c_int * len(self))()
        messages: list[str] = []
        if _steps_in_python(self[0].getIntegrator()):
            messages += self._step_in_python(steps, stopped)
            steps = 0
        messages += self._step_in_c(steps, stopped)
        if messages:
            error = openmm.OpenMMException("\n".join(messages))
            error.failed = tuple(index for index, flag in enumerate(stopped) if flag)
            raise error

    def energies(self, states: States, groups: Groups = -1) -> unit.Quantity:
        """The potential energy of each replica's configuration at each of `states`, a row for each replica.

        The arguments are those of `state_energies`. The replicas are left as they were.
        """
        table = StateTable(states)
        if table.has_gaps:  # which each replica fills with its own values
            energies = np.array([table.energies_of(context, groups) for context in self._contexts])
        else:
            energies = table.energies_of_replicas(self._handle.pointer, len(self), groups)
        return unit.Quantity(energies, unit.kilojoule_per_mole)

    def _step_in_python(self, steps: int, stopped: "Array[c_int]") -> Iterator[str]:
        for index, context in enumerate(self):
            try:
                context.getIntegrator().step(steps)
            except openmm.OpenMMException as error:
                stopped[index] = 1
                yield f"fastnb: replica {index} stopped: {error}"

    def _step_in_c(self, steps: int, stopped: "Array[c_int]") -> Iterator[str]:
        while True:
            part, begin = min(steps, self._steps_in_call), time.perf_counter()
            try:
                library.fastnb_replicas_step(self._handle.pointer, part, stopped)
            except openmm.OpenMMException as error:
                yield str(error)
            else:
                if part == self._steps_in_call:
                    growth = min(4, _SECONDS_IN_CALL / (time.perf_counter() - begin))
                    self._steps_in_call = max(_LEAST_STEPS_IN_CALL, int(growth * part))
            steps -= part
            if steps == 0 or all(stopped):
                return
