"""Systems for the benchmarks, and Contexts that run them with stock OpenMM or with fastnb."""

import argparse
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import openmm
from numpy.typing import NDArray
from openmm import app

import fastnb

Array = NDArray[np.float64]

ENGINES = ("stock", "fastnb")


@dataclass
class Sample:
    system: openmm.System
    positions: Array

    def start(
        self, engine: str, integrator: openmm.Integrator, options: argparse.Namespace
    ) -> openmm.Context:
        if engine == "fastnb":
            fastnb.enable(always=True)
        platform = openmm.Platform.getPlatform(options.platform)
        context = openmm.Context(self.system, integrator, platform, {"Precision": options.precision})
        fastnb.disable()
        context.setPositions(self.positions)
        context.computeVirtualSites()
        context.setVelocitiesToTemperature(300, 1)
        return context


def parser_with_device(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--platform", default="CUDA")
    parser.add_argument("--precision", default="mixed")
    parser.add_argument("--engines", nargs="+", default=ENGINES, choices=ENGINES)
    return parser


def langevin() -> openmm.Integrator:
    return openmm.LangevinMiddleIntegrator(300, 1, 0.004)


def water(molecules: int, shape: str = "cube") -> Sample:
    """Rigid TIP3P under PME with a cutoff of 0.9 nm. It needs minimizing, as its faces don't fit."""
    field = app.ForceField("tip3p.xml")
    modeller = app.Modeller(app.Topology(), [])
    modeller.addSolvent(field, numAdded=molecules, boxShape=shape)
    system = field.createSystem(modeller.topology, app.PME, 0.9, app.HBonds)
    return Sample(system, np.array(modeller.positions._value))


def minimized(sample: Sample, options: argparse.Namespace) -> Sample:
    is_polarizable = any(isinstance(force, openmm.DrudeForce) for force in sample.system.getForces())
    integrator = openmm.DrudeLangevinIntegrator(300, 1, 1, 20, 0.001) if is_polarizable else langevin()
    context = sample.start(options.engines[-1], integrator, options)
    openmm.LocalEnergyMinimizer.minimize(context, maxIterations=200)
    return Sample(sample.system, context.getState(positions=True).getPositions(asNumpy=True)._value)


def mean_and_error(runs: Sequence[float]) -> tuple[float, float]:
    """The standard error comes from the scatter of independent runs."""
    return float(np.mean(runs)), float(np.std(runs, ddof=1) / np.sqrt(len(runs)))
