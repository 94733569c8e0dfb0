"""Systems for the benchmarks, and Contexts that run them with stock OpenMM or with fastnb."""

from dataclasses import dataclass

import numpy as np
import openmm
from numpy.typing import NDArray
from openmm import app

import fastnb

Array = NDArray[np.float64]

ENGINES = ("stock", "BSpline", "Prolate")


@dataclass
class Sample:
    system: openmm.System
    positions: Array

    def start(self, engine: str, integrator: openmm.Integrator, platform: str) -> openmm.Context:
        """`engine` is "stock", or a mesh method of fastnb."""
        system = openmm.XmlSerializer.clone(self.system)
        if engine != "stock":
            fastnb.accelerate(system)
            for force in filter(fastnb.FastNonbondedForce.isinstance, system.getForces()):
                fastnb.FastNonbondedForce.cast(force).setMeshMethod(
                    getattr(fastnb.FastNonbondedForce, engine)
                )
        context = openmm.Context(
            system, integrator, openmm.Platform.getPlatform(platform), {"Precision": "mixed"}
        )
        context.setPositions(self.positions)
        context.setVelocitiesToTemperature(300, 1)
        return context


def langevin() -> openmm.Integrator:
    return openmm.LangevinMiddleIntegrator(300, 1, 0.004)


def water(molecules: int, shape: str = "cube") -> Sample:
    """Rigid TIP3P under PME with a cutoff of 0.9 nm. It needs minimizing, as its faces don't fit."""
    field = app.ForceField("tip3p.xml")
    modeller = app.Modeller(app.Topology(), [])
    modeller.addSolvent(field, numAdded=molecules, boxShape=shape)
    system = field.createSystem(modeller.topology, app.PME, 0.9, app.HBonds)
    return Sample(system, np.array(modeller.positions._value))


def minimized(sample: Sample, platform: str) -> Sample:
    context = sample.start("stock", langevin(), platform)
    openmm.LocalEnergyMinimizer.minimize(context, maxIterations=50)
    return Sample(sample.system, context.getState(positions=True).getPositions(asNumpy=True)._value)


def mean_and_error(values: Array, blocks: int = 10) -> tuple[float, float]:
    """The standard error comes from block averages."""
    means = [block.mean() for block in np.array_split(values, blocks)]
    return float(np.mean(means)), float(np.std(means, ddof=1) / np.sqrt(blocks))
