"""The System that a script's Context really runs, when its Custom forces are absorbed.

The script's own System never changes. The stand-in has an accelerated copy of its nonbonded forces, and
borrows all the others: they are the same C++ objects, so whatever the script does with them works as before.
"""

from collections.abc import Sequence
from typing import Any

import openmm
from openmm import _openmm

from .._accelerate import accelerate
from .._describe import describe


class Probe(openmm.Context):
    """A Context that is not the script's."""


def identity(wrapper: Any) -> int:
    """OpenMM may give several Python wrappers for one object."""
    return int(wrapper.this)


def _nonbonded(forces: Sequence[openmm.Force]) -> list[openmm.Force]:
    return [f for f in forces if isinstance(f, (openmm.NonbondedForce, openmm.CustomNonbondedForce))]


def _copy_with(system: openmm.System, forces: Sequence[openmm.Force]) -> openmm.System:
    """The particles and the box of `system`, with copies of `forces`."""
    copy = openmm.System()
    copy.setDefaultPeriodicBoxVectors(*system.getDefaultPeriodicBoxVectors())
    for index in range(system.getNumParticles()):
        copy.addParticle(system.getParticleMass(index))
    for force in forces:
        copy.addForce(openmm.XmlSerializer.clone(force))
    return copy


def _has_custom(forces: Sequence[openmm.Force]) -> bool:
    return any(isinstance(force, openmm.CustomNonbondedForce) for force in forces)


def _absorb(system: openmm.System, forces: Sequence[openmm.Force]) -> openmm.System | None:
    """A System with just the nonbonded ones of `forces`, accelerated; None unless all Custom ones go."""
    if not _has_custom(forces):
        return None
    copy = _copy_with(system, _nonbonded(forces))
    accelerate(copy)
    return None if _has_custom(copy.getForces()) else copy


def _is_gain(absorbed: openmm.System, platform_arguments: Sequence[Any]) -> bool:
    """Whether `enable` takes over such forces on the platform that OpenMM chooses."""
    stock = _copy_with(absorbed, [openmm.NonbondedForce(force) for force in _nonbonded(absorbed.getForces())])
    probe = Probe(stock, openmm.VerletIntegrator(0.001), *platform_arguments)
    return {record.engine for record in describe(probe)} == {"fastnb"}


class StandIn:
    def __init__(self, original: openmm.System, absorbed: openmm.System) -> None:
        self.original = original
        self.system = _copy_with(original, [])
        # A System deletes its forces, so this one must never be destroyed. It costs 32 bytes a particle.
        self.system.thisown = False
        for index in range(original.getNumConstraints()):
            self.system.addConstraint(*original.getConstraintParameters(index))
        for index in filter(original.isVirtualSite, range(original.getNumParticles())):
            _openmm.System_setVirtualSite(self.system, index, original.getVirtualSite(index))
        self.borrowed: set[int] = set()
        self.replaced: set[int] = set()
        self.counterparts: dict[int, openmm.NonbondedForce] = {}  # of the replaced NonbondedForces
        self._own_count = 0
        self._fill(absorbed)

    @staticmethod
    def create(original: openmm.System, platform_arguments: Sequence[Any]) -> "StandIn | None":
        """None where there is nothing to absorb, or nothing to gain."""
        absorbed = _absorb(original, original.getForces())
        if absorbed is None or not _is_gain(absorbed, platform_arguments):
            return None
        return StandIn(original, absorbed)

    def has_lost_a_force(self) -> bool:
        """A borrowed force cannot be given back: removing it here would delete it a second time."""
        return not self.borrowed <= {identity(force) for force in self.original.getForces()}

    def refresh(self) -> None:
        """Takes up the original's forces as they are now."""
        absorbed = _absorb(self.original, self._unborrowed())
        self.release()
        self._fill(absorbed)

    def release(self) -> None:
        """Deletes the forces that are its own, which are the last."""
        for _ in range(self._own_count):
            self.system.removeForce(self.system.getNumForces() - 1)
        self._own_count = 0

    def _unborrowed(self) -> list[openmm.Force]:
        return [force for force in self.original.getForces() if identity(force) not in self.borrowed]

    def _fill(self, absorbed: openmm.System | None) -> None:
        replaced = [] if absorbed is None else _nonbonded(self._unborrowed())
        own = [] if absorbed is None else [openmm.XmlSerializer.clone(f) for f in absorbed.getForces()]
        self.replaced = set(map(identity, replaced))
        for force in self._unborrowed():
            if identity(force) not in self.replaced:
                _openmm.System_addForce(self.system, force)  # the wrapper would demand ownership
                self.borrowed.add(identity(force))
        for force in own:
            self.system.addForce(force)
        self._own_count = len(own)
        # accelerate() keeps their order, and puts any new force after them.
        stock = [identity(force) for force in replaced if isinstance(force, openmm.NonbondedForce)]
        self.counterparts = dict(zip(stock, own, strict=False))
