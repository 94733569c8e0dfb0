"""Contexts that share a device, and advance together."""

import operator
import time
import weakref
from collections.abc import Iterable, Iterator, Mapping, Sequence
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

    def __init__(self, pointer: c_void_p, systems: list[openmm.System]) -> None:
        self.pointer = pointer
        weakref.finalize(self, lambda _: library.fastnb_batch_destroy(pointer), systems).atexit = False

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
    library.fastnb_batch_get(handle.pointer, index, byref(pointer))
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


def _indices(flags: "Array[c_int]") -> tuple[int, ...]:
    return tuple(index for index, flag in enumerate(flags) if flag)


class Batch(Sequence[openmm.Context]):
    """An ordinary Context for each of `systems`. They share a device, and run on fastnb without `enable()`.

    Each has a copy of its entry of `integrators`, with a seed of its own.
    """

    _NOUN = "member"

    def __init__(
        self,
        systems: Iterable[openmm.System],
        integrators: Iterable[openmm.Integrator],
        platform: openmm.Platform | None = None,
        properties: Mapping[str, str] | None = None,
    ) -> None:
        systems, integrators = list(systems), list(integrators)
        count = len(systems)
        if len(integrators) != count:
            raise ValueError(f"there are {count} Systems, but {len(integrators)} integrators")
        pointer = self._create(
            library.fastnb_batch_create,
            count,
            (c_void_p * count)(*(address(each, openmm.System) for each in systems)),
            (c_void_p * count)(*(address(each, openmm.Integrator) for each in integrators)),
            platform=platform,
            properties=properties,
        )
        self._adopt(pointer, systems, integrators)

    @staticmethod
    def _create(
        function: Any, *members: Any, platform: openmm.Platform | None, properties: Mapping[str, str] | None
    ) -> c_void_p:
        pointer = c_void_p()
        chosen = None if platform is None else address(platform, openmm.Platform)
        function(*members, chosen, _c_properties(properties or {}), byref(pointer))
        return pointer

    def _adopt(
        self, pointer: c_void_p, systems: list[openmm.System], integrators: list[openmm.Integrator]
    ) -> None:
        self._handle = _Handle(pointer, systems)
        self._contexts = [_wrap(self._handle, i, systems[i], integrators[i]) for i in range(len(systems))]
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
        raise TypeError(
            f"{type(self).__name__} can't be copied or pickled; save a checkpoint of each {self._NOUN}"
        )

    def step(self, steps: int) -> None:
        """Advances every Context.

        If some fail, as with a NaN, the others still take all their steps. The OpenMMException that follows
        names the failed ones, and its attribute `failed` has their indices.
        """
        if operator.index(steps) < 0:
            raise ValueError(f"the number of steps is negative: {steps}")
        in_python = [i for i, context in enumerate(self) if _steps_in_python(context.getIntegrator())]
        stopped = (c_int * len(self))()
        for index in in_python:
            stopped[index] = 1
        messages = list(self._step_in_c(steps, stopped))
        if in_python:
            messages += self._step_in_python(steps, in_python, stopped)
            messages += self._step_in_c(0, stopped)  # which looks for NaN
        if messages:
            error = openmm.OpenMMException("\n".join(messages))
            error.failed = _indices(stopped)
            raise error

    def minimize(self, tolerance: float | unit.Quantity = 10, maxIterations: int = 0) -> None:
        """Runs `LocalEnergyMinimizer` on every Context. If some fail, it goes on as `step` does."""
        if isinstance(tolerance, unit.Quantity):
            tolerance = tolerance.value_in_unit(unit.kilojoule_per_mole / unit.nanometer)
        stopped = (c_int * len(self))()
        try:
            library.fastnb_batch_minimize(
                self._handle.pointer, float(tolerance), as_int(maxIterations), stopped
            )
        except openmm.OpenMMException as error:
            error.failed = _indices(stopped)
            raise

    def energies(self, states: States, groups: Groups = -1) -> unit.Quantity:
        """The potential energy of each Context's configuration at each of `states`, a row for each Context.

        The arguments are those of `state_energies`. The Contexts are left as they were.
        """
        table = StateTable(states)
        if table.has_gaps:  # which each Context fills with its own values
            energies = np.array([table.energies_of(context, groups) for context in self._contexts])
        else:
            energies = table.energies_of_batch(self._handle.pointer, len(self), groups)
        return unit.Quantity(energies, unit.kilojoule_per_mole)

    def _step_in_python(self, steps: int, indices: list[int], stopped: "Array[c_int]") -> Iterator[str]:
        for index in indices:
            try:
                self[index].getIntegrator().step(steps)
            except openmm.OpenMMException as error:
                yield f"fastnb: {self._NOUN} {index} stopped: {error}"
            else:
                stopped[index] = 0

    def _step_in_c(self, steps: int, stopped: "Array[c_int]") -> Iterator[str]:
        while True:
            part, begin = min(steps, self._steps_in_call), time.perf_counter()
            try:
                library.fastnb_batch_step(self._handle.pointer, part, stopped)
            except openmm.OpenMMException as error:
                yield str(error)
            else:
                if part == self._steps_in_call:
                    growth = min(4, _SECONDS_IN_CALL / (time.perf_counter() - begin))
                    self._steps_in_call = max(_LEAST_STEPS_IN_CALL, int(growth * part))
            steps -= part
            if steps == 0 or all(stopped):
                return
