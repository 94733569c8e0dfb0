"""Does on Replicas what openmmtools' samplers do on one Context, a replica at a time."""

import contextlib
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import numpy.typing as npt
import openmm
from openmm import unit
from openmmtools import mcmc
from openmmtools.cache import ContextCache

from ._replicas import Replicas

_STATE_METHODS = {
    "apply_to_context",
    "create_context",
    "reduced_potential",
    "reduced_potential_at_states",
    "_compute_reduced_potential",
}
_PLAIN_MOVES = (mcmc.BaseIntegratorMove.apply, mcmc.LangevinDynamicsMove.apply)


class Job(NamedTuple):
    """What one replica is to do in an iteration."""

    sample: Any
    state: Any
    move: Any


def _has_own_methods(state: Any) -> bool:
    return any(
        not kind.__module__.startswith("openmmtools.") and _STATE_METHODS & vars(kind).keys()
        for part in (state, *getattr(state, "_composable_states", ()))
        for kind in type(part).__mro__
    )


def _only_integrates(move: Any) -> bool:
    kind, base = type(move), mcmc.BaseIntegratorMove
    return (
        kind.apply in _PLAIN_MOVES
        and kind._before_integration is base._before_integration
        and kind._after_integration is base._after_integration
    )


def integrator_kind(state: Any, move: Any) -> int:
    """Equal for integrators that differ only in what can be set later, such as the temperature."""
    return int(ContextCache._generate_integrator_id(move._get_integrator(state)))


def objection_to(states: Sequence[Any], moves: Sequence[Any]) -> str | None:
    """Why these states, each with its move, can't share one set of Replicas."""
    if not all(states[0].is_state_compatible(state) for state in states):
        return "the states have different Systems"
    if any(map(_has_own_methods, states)):
        return "a state has its own way to set up a Context or to score it"
    for move in moves:
        if not _only_integrates(move):
            return f"{type(move).__name__} does more than run an integrator"
    if len({move.n_steps for move in moves}) > 1:
        return "the moves have different numbers of steps"
    if len(set(map(integrator_kind, states, moves))) > 1:
        return "the moves have different integrators"
    return None


def device_of(cache: Any) -> tuple[str | None, dict[str, str]]:
    platform = cache.platform
    return platform and platform.getName(), dict(getattr(cache, "_platform_properties", None) or {})


def create_replicas(state: Any, move: Any, count: int, cache: Any, rank: int) -> Replicas:
    integrator = move._get_integrator(state)
    if hasattr(integrator, "getRandomNumberSeed") and (seed := integrator.getRandomNumberSeed()):
        integrator.setRandomNumberSeed(seed ^ rank << 16)  # or all ranks would draw the same noise
    system = state.get_system(remove_thermostat=state._is_integrator_thermostated(integrator))
    return Replicas(system, integrator, count, cache.platform, device_of(cache)[1])


def _start(context: openmm.Context, job: Job) -> None:
    settings = job.move._get_integrator(job.state)
    if hasattr(settings, "setRandomNumberSeed"):
        settings.setRandomNumberSeed(context.getIntegrator().getRandomNumberSeed())
    ContextCache._copy_integrator_state(settings, context.getIntegrator())
    job.state.apply_to_context(context)
    job.sample.apply_to_context(context, ignore_velocities=job.move.reassign_velocities)
    if job.move.reassign_velocities:
        context.setVelocitiesToTemperature(job.state.temperature)


def _finish(context: openmm.Context, job: Job) -> bool:
    with contextlib.suppress(openmm.OpenMMException):  # how some platforms report a NaN
        end = context.getState(
            positions=True, velocities=True, energy=True, enforcePeriodicBox=job.state.is_periodic
        )
        if not np.isnan(end.getPotentialEnergy()._value):
            job.sample.update_from_context(end, ignore_collective_variables=True)
            job.sample.update_from_context(context, ignore_positions=True, ignore_velocities=True)
            return True
    return False


def propagate(replicas: Replicas, jobs: Sequence[Job]) -> list[bool]:
    """Whether each job succeeded. The sample of one that failed is as it was."""
    for context, job in zip(replicas, jobs, strict=True):
        _start(context, job)
    failed = ()
    try:
        replicas.step(jobs[0].move.n_steps)
    except openmm.OpenMMException as error:
        failed = error.failed
    return [index not in failed and _finish(replicas[index], job) for index, job in enumerate(jobs)]


def _parameters_at(state: Any, context: openmm.Context) -> dict[str, float]:
    state.apply_to_context(context)
    return dict(context.getParameters())


def reduced_potentials(
    replicas: Replicas, samples: Sequence[Any], states: Sequence[Any]
) -> npt.NDArray[np.float64]:
    """A row for each sample: (U + pV - tension * area) / kT at each state."""
    for context, sample in zip(replicas, samples, strict=True):
        sample.apply_to_context(context, ignore_velocities=True)
    table = np.array(replicas.energies([_parameters_at(state, replicas[0]) for state in states])._value)
    boxes = np.array([context.getState().getPeriodicBoxVectors(asNumpy=True)._value for context in replicas])
    areas = boxes[:, 0, 0] * boxes[:, 1, 1]

    def molar(energy: unit.Quantity) -> float:
        return float((energy * unit.AVOGADRO_CONSTANT_NA).value_in_unit(unit.kilojoule_per_mole))

    for column, state in zip(table.T, states, strict=True):
        if state.pressure is not None:
            column += molar(state.pressure * unit.nanometer**3) * areas * boxes[:, 2, 2]
        if state.surface_tension is not None:
            column -= molar(state.surface_tension * unit.nanometer**2) * areas
        column /= molar(unit.BOLTZMANN_CONSTANT_kB * state.temperature)
    return table
