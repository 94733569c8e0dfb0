"""Classes of openmm.app that run their Contexts at the same time."""

import copy
import math
import warnings
from types import SimpleNamespace
from typing import Any

import openmm
from openmm import app, unit

from ._followers import Followers

__all__ = ["ReplicaExchangeSampler"]

_KJ = unit.kilojoule_per_mole


class _MissingSampler:
    def __init__(self, *_: Any, **__: Any) -> None:
        raise openmm.OpenMMException(
            "fastnb: ReplicaExchangeSampler builds on the class of that name in OpenMM 8.6 and later, "
            f"but this is OpenMM {openmm.Platform.getOpenMMVersion()}"
        )


_Sampler: Any = getattr(app, "ReplicaExchangeSampler", _MissingSampler)


class ReplicaExchangeSampler(_Sampler):
    """OpenMM's sampler, with its arguments, attributes and reporters, and a Context for each replica.

    Where `Replicas` can't run the job, OpenMM's own loop does, after a warning that says why.
    """

    def __init__(
        self,
        states: list[dict[str, Any]],
        simulation: app.Simulation,
        stepsPerIteration: int,
        reinitializeVelocities: bool = False,
    ) -> None:
        super().__init__(states, simulation, stepsPerIteration, reinitializeVelocities)
        self._followers = Followers(simulation.context, len(states))
        # The State that each replica's Context is in. A user or a reporter may replace a conformation.
        self._loaded: list[openmm.State | None] = []
        self._objection: str | None = None
        self._can_use_replicas()

    def simulate(self, iterations: int) -> None:
        """Each iteration advances all replicas at once, calls the reporters, and exchanges states."""
        for remaining in reversed(range(iterations)):
            if not self._can_use_replicas():
                super().simulate(1)
                continue
            self.replicaStateEnergy = None
            self._advance()
            self.replicaStateEnergy = unit.Quantity(self._energies(), _KJ)
            self.currentIteration += 1
            if self.reporters or remaining == 0:  # OpenMM's loop leaves the last replica in the Simulation
                self.simulation.context.setState(self.replicaConformation[-1])
                self._sampler.applyState(self.replicaStateIndex[-1])
            for reporter in self.reporters:
                reporter(self)
            self.exchangeReplicas()

    def exchangeReplicas(self) -> None:
        """OpenMM's exchanges. They run on plain numbers, since with units they take as long as many steps."""
        thermal = self._kT
        if thermal is None:
            thermal = unit.MOLAR_GAS_CONSTANT_R * self.simulation.integrator.getTemperature()
        kt = thermal.value_in_unit(_KJ)
        energies: Any = self.replicaStateEnergy
        if not unit.is_quantity(energies):  # as a subclass may have set them
            return super().exchangeReplicas()  # type: ignore[no-any-return]
        plain = {
            "_kT": len(self.states) * [kt] if self._kT is None else kt,
            "replicaStateEnergy": energies.value_in_unit(_KJ),
        }
        return _Sampler.exchangeReplicas(SimpleNamespace(**vars(self) | plain))  # type: ignore[no-any-return]

    def _can_use_replicas(self) -> bool:
        if self._objection is not None:
            return False
        if getattr(self.simulateReplica, "__func__", None) is not _Sampler.simulateReplica:
            self._objection = "simulateReplica is overridden"
        else:
            try:
                if self._followers.catch_up():
                    self._loaded = len(self.states) * [None]
                return True
            except openmm.OpenMMException as error:
                self._objection = str(error).removeprefix("fastnb: ")
        self._followers.release()
        warnings.warn(f"fastnb: the replicas take turns in one Context: {self._objection}", stacklevel=3)
        return False

    def _sampler_of(self, context: openmm.Context) -> Any:
        """OpenMM's helper, which knows how to put a Context into each state."""
        sampler = copy.copy(self._sampler)
        sampler.context = context
        return sampler

    def _advance(self) -> None:
        replicas, loaded = self._followers.replicas, self._loaded
        self._loaded = len(replicas) * [None]  # so that after a failure, all start from their conformations
        for index, context in enumerate(replicas):
            if self.replicaConformation[index] is not loaded[index]:
                context.setState(self.replicaConformation[index])
            self._adapt_velocities(index, context)
            self._sampler_of(context).applyState(self.replicaStateIndex[index])
        replicas.step(self.stepsPerIteration)
        self._loaded = [
            context.getState(positions=True, velocities=True, parameters=True, integratorParameters=True)
            for context in replicas
        ]
        self.replicaConformation[:] = self._loaded
        self._previousReplicaStateIndex[:] = self.replicaStateIndex

    def _adapt_velocities(self, index: int, context: openmm.Context) -> None:
        before, now = self._previousReplicaStateIndex[index], self.replicaStateIndex[index]
        if before == now:
            return
        if self.reinitializeVelocities:
            state = self.states[now]
            temperature = state.get("temperature")
            context.setVelocitiesToTemperature(
                self.simulation.integrator.getTemperature() if temperature is None else temperature
            )
        elif self._kT is not None and (ratio := self._kT._value[now] / self._kT._value[before]) != 1:
            velocities = self.replicaConformation[index].getVelocities(asNumpy=True)._value
            context.setVelocities(velocities * math.sqrt(ratio))

    def _energies(self) -> list[list[float]]:
        """A row for each replica, with a column for each state."""
        replicas, sampler = self._followers.replicas, self._sampler
        if sampler.groups is not None:
            return [self._sampler_of(each).computeAllEnergies().value_in_unit(_KJ) for each in replicas]
        # The states of a subset differ in nothing that the energy depends on.
        table = replicas.energies([sampler.parameters[subset[0]] for subset in sampler.subsets])._value
        column_of = {state: column for column, subset in enumerate(sampler.subsets) for state in subset}
        rows: list[list[float]] = table[:, [column_of[state] for state in range(len(self.states))]].tolist()
        return rows
