"""The systems to compare the engines on: built in, or the user's own."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import numpy.typing as npt
import openmm
from openmm import unit

from .._force import FastNonbondedForce
from .errors import UsageError
from .files import read_xml

Array = npt.NDArray[np.float64]

_PAIR_FORCES = (openmm.NonbondedForce, openmm.CustomNonbondedForce)
_AMBER = ("amber14-all.xml", "amber14/tip3p.xml")
# A structure and its force field, among OpenMM's data files.
BUILT_IN = {
    "water": ("tip3p.pdb", ("amber14/tip3p.xml",)),
    "villin": ("test.pdb", _AMBER),
    "villin-charmm": ("test.pdb", ("charmm36.xml", "charmm36/water.xml")),
    "membrane": ("POPC.pdb", _AMBER),
}
DEFAULT_BENCHMARKS = ("villin", "villin-charmm", "membrane")


def plain(quantity: Any) -> Array:
    return np.array(
        quantity.value_in_unit_system(unit.md_unit_system) if unit.is_quantity(quantity) else quantity
    )


@dataclass(frozen=True)
class Configuration:
    """All that forces depend on, outside the System."""

    positions: Array
    box: Array
    parameters: dict[str, float]

    def apply_to(self, context: openmm.Context) -> None:
        context.setPeriodicBoxVectors(*self.box.tolist())
        context.setPositions(self.positions)
        # A State often has more than the System that is saved with it, such as a barostat's.
        for name in self.parameters.keys() & set(context.getParameters()):
            context.setParameter(name, self.parameters[name])


def configuration_of(state: openmm.State) -> Configuration:
    has_parameters = state.getDataTypes() & openmm.State.Parameters
    return Configuration(
        plain(state.getPositions(asNumpy=True)),
        plain(state.getPeriodicBoxVectors(asNumpy=True)),
        dict(state.getParameters()) if has_parameters else {},
    )


@dataclass(frozen=True)
class Sample:
    name: str
    system: openmm.System
    configuration: Configuration


def all_forces(forces: Sequence[openmm.Force]) -> Iterator[openmm.Force]:
    """Those inside other forces too."""
    for force in forces:
        yield force
        if isinstance(force, openmm.CustomCVForce):
            count = force.getNumCollectiveVariables()
            yield from all_forces([force.getCollectiveVariable(i) for i in range(count)])
        elif isinstance(force, openmm.ATMForce):
            yield from all_forces([force.getForce(i) for i in range(force.getNumForces())])


def nonbonded_forces(forces: Sequence[openmm.Force]) -> Iterator[openmm.NonbondedForce]:
    return (force for force in all_forces(forces) if isinstance(force, openmm.NonbondedForce))


def _build(name: str) -> Sample:
    from openmm import app  # slow, and `run` does not need it

    structure, force_field = BUILT_IN[name]
    pdb = app.PDBFile(str(Path(app.__file__).parent / "data" / structure))
    system = app.ForceField(*force_field).createSystem(
        pdb.topology, nonbondedMethod=app.PME, nonbondedCutoff=0.9, constraints=app.HBonds
    )
    box = plain(pdb.topology.getPeriodicBoxVectors())
    return Sample(name, system, Configuration(plain(pdb.getPositions(asNumpy=True)), box, {}))


def _is_accelerated(system: openmm.System) -> bool:
    """One with Custom pair forces alone shows that only in its XML."""
    if any(FastNonbondedForce.isinstance(force) for force in nonbonded_forces(system.getForces())):
        return True
    if any(isinstance(force, openmm.NonbondedForce) for force in system.getForces()):
        return False
    return " fastnbAccelerated=" in openmm.XmlSerializer.serialize(system).split(">", 2)[1]


def _read(system_file: Path, state_file: Path) -> Sample:
    system, state = read_xml(system_file, "System"), read_xml(state_file, "State")
    if _is_accelerated(system):
        raise UsageError(f"{system_file} is accelerated already; save the System before fastnb.accelerate")
    if not any(isinstance(force, _PAIR_FORCES) for force in all_forces(system.getForces())):
        raise UsageError(f"{system_file} has no force that fastnb computes")
    if not state.getDataTypes() & openmm.State.Positions:
        raise UsageError(f"{state_file} has no positions; save context.getState(positions=True)")
    configuration = configuration_of(state)
    if len(configuration.positions) != system.getNumParticles():
        raise UsageError(
            f"{system_file} has {system.getNumParticles()} particles, "
            f"but {state_file} has {len(configuration.positions)} positions"
        )
    if not (np.isfinite(configuration.positions).all() and np.isfinite(configuration.box).all()):
        raise UsageError(f"{state_file} has positions or box vectors that are not finite")
    return Sample(system_file.name, system, configuration)


def load_samples(arguments: Sequence[str]) -> list[Sample]:
    """The built-in systems with these names, or the one in these two files."""
    files = [Path(argument) for argument in arguments if argument not in BUILT_IN]
    if not files:
        return [_build(name) for name in dict.fromkeys(arguments)]
    if len(files) == len(arguments) == 2:
        return [_read(*files)]
    raise UsageError(
        f"expected built-in systems ({', '.join(BUILT_IN)}) or a System's and a State's XML files, "
        f"not {' '.join(arguments)}"
    )
