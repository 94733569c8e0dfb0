"""Stock against enable(always=True) where the gain is in doubt: the time of a step, and of making a Context.

The limits in plugin/openmm/takeover/thresholds.h rest on this. The last column says what plain enable() does.
"""

import argparse
import multiprocessing
import os
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial

import numpy as np
import openmm as mm
from samples import Array, Sample, langevin

import fastnb
from fastnb._cli import samples as cli
from fastnb._cli.timing import TimedRun

SPACING = 0.3104  # of water's lattice, in nm
SHAPE = np.array([[0, 0, 0], [0.0757, 0.0586, 0], [-0.0757, 0.0586, 0]])
SECONDS = 0.06  # in each of two rounds


def lattice(side: int, spacing: float) -> tuple[mm.System, Array]:
    system = mm.System()
    system.setDefaultPeriodicBoxVectors(*(side * spacing * np.eye(3)).tolist())
    return system, (np.indices((side,) * 3).reshape(3, -1).T + 0.5) * spacing


def water(side: int, method: str = "PME") -> Sample:
    """Rigid TIP3P, side^3 molecules."""
    system, centres = lattice(side, SPACING)
    force = mm.NonbondedForce()
    force.setNonbondedMethod(getattr(force, method))
    force.setCutoffDistance(min(0.9, 0.49 * side * SPACING))
    for first in range(0, 3 * len(centres), 3):
        for mass, *parameters in ((16, -0.834, 0.315, 0.636), (1, 0.417, 1, 0), (1, 0.417, 1, 0)):
            system.addParticle(mass)
            force.addParticle(*parameters)
        for i, j, length in ((0, 1, 0.09572), (0, 2, 0.09572), (1, 2, 0.1514)):
            force.addException(first + i, first + j, 0, 1, 0)
            system.addConstraint(first + i, first + j, length)
    system.addForce(force)
    rotations = np.linalg.qr(np.random.default_rng(1).normal(size=(len(centres), 3, 3)))[0]
    return Sample(system, (centres[:, None] + SHAPE @ rotations).reshape(-1, 3))


def add_custom(system: mm.System, energy: str, cutoff: float, values: Array) -> mm.CustomNonbondedForce:
    custom = mm.CustomNonbondedForce(energy)
    custom.setNonbondedMethod(custom.CutoffPeriodic)
    custom.setCutoffDistance(cutoff)
    custom.addPerParticleParameter("p")
    for value in values.tolist():
        custom.addParticle([value])
    for index in range(system.getNumConstraints()):
        custom.addExclusion(*system.getConstraintParameters(index)[:2])
    system.addForce(custom)
    return custom


def with_table(side: int) -> Sample:
    """The Lennard-Jones terms in a Custom force with 40 types, as CHARMM has them."""
    sample = water(side)
    force, index = sample.system.getForce(0), np.arange(len(sample.positions))
    for oxygen in range(0, len(index), 3):
        force.setParticleParameters(oxygen, -0.834, 1, 0)
    types = np.where(index % 3 == 0, 1 + index // 3 % 39, 0)
    custom = add_custom(sample.system, "a(p1, p2)/r^12 - b(p1, p2)/r^6", 0.9, types)
    strength = np.outer(*[np.arange(40) > 0] * 2) * (1 + 0.001 * np.add.outer(*[np.arange(40)] * 2))
    for name, coefficient in (("a", 2.43e-6), ("b", 2.49e-3)):
        custom.addTabulatedFunction(name, mm.Discrete2DFunction(40, 40, (coefficient * strength).ravel()))
    return sample


def with_custom(side: int) -> Sample:
    sample = water(side, "CutoffPeriodic")
    add_custom(sample.system, "p1*p2*exp(-10*r)", 0.9, np.ones(len(sample.positions)))
    return sample


def with_group(side: int) -> Sample:
    sample = water(side)
    count = len(sample.positions)
    custom = add_custom(sample.system, "p1*p2*exp(-10*r)", 0.9, np.ones(count))
    custom.addInteractionGroup(range(30), range(30, count))
    return sample


def group_alone(side: int) -> Sample:
    """As inside a CustomCVForce."""
    sample = with_group(side)
    sample.system.removeForce(0)
    return sample


def with_hydrogen_bonds(side: int) -> Sample:
    """Its search depends on OpenMM's order of the atoms."""
    sample = water(side)
    force = mm.CustomHbondForce("0.1*(0.4 - distance(d1, a1))^2")
    force.setNonbondedMethod(force.CutoffPeriodic)
    force.setCutoffDistance(0.4)
    for oxygen in range(0, len(sample.positions), 3):
        force.addDonor(oxygen + 1, -1, -1)
        force.addAcceptor(oxygen, -1, -1)
    sample.system.addForce(force)
    return sample


def beads(side: int, spacing: float) -> Sample:
    """A coarse-grained model: no NonbondedForce, and two long cutoffs in two force groups."""
    system, positions = lattice(side, spacing)
    for _ in positions:
        system.addParticle(110)
    random = np.random.default_rng(1)
    contact = "3.3*x*(x - select(step(r - 0.67), (p1 + p2)/2, 1)); x = (0.6/r)^6"
    add_custom(system, contact, 2, random.uniform(0, 1, len(positions)))
    charges = random.choice([-1.0, 0, 0, 1], len(positions))
    add_custom(system, "1.7*p1*p2*exp(-r/0.8)/r", 4, charges).setForceGroup(1)
    return Sample(system, positions)


@dataclass
class Job:
    name: str
    build: Callable[[], Sample]
    absorb: bool = True


JOBS = [
    *(Job("PME", partial(water, side)) for side in (3, 5, 7)),
    *(Job("plain cutoff", partial(water, side, "CutoffPeriodic")) for side in (3, 7, 9, 11)),
    *(Job("plain cutoff and Custom", partial(with_custom, side)) for side in (6, 9)),
    *(Job("NoCutoff", partial(water, side, "NoCutoff")) for side in (1, 10)),
    *(Job("Ewald", partial(water, side, "Ewald")) for side in (5, 10)),
    Job("PME and a group", partial(with_group, 6)),
    Job("a group alone", partial(group_alone, 20)),
    *(Job("dilute beads", partial(beads, side, 1.7)) for side in (6, 13, 19)),
    Job("dense beads", partial(beads, 13, 0.75)),
    Job("table on OpenMM's list", partial(with_table, 14), absorb=False),
    *(Job("hydrogen bonds", partial(with_hydrogen_bonds, side)) for side in (4, 9)),
]


def start(sample: Sample, platform: str) -> tuple[mm.Context, float]:
    """Also the seconds until the first step is done, which include loading the kernels."""
    begin = time.perf_counter()
    context = mm.Context(sample.system, langevin(), mm.Platform.getPlatform(platform), {"Precision": "mixed"})
    context.setPositions(sample.positions)
    context.getIntegrator().step(1)
    context.getState(energy=True)
    return context, time.perf_counter() - begin


def choose(job: Job, engine: str) -> None:
    if engine == "stock":
        fastnb.disable()
    else:
        fastnb.enable(always=engine == "always", absorb=job.absorb)


def is_taken(context: mm.Context) -> bool:
    return any(force.is_pair_force and force.engine == "fastnb" for force in fastnb.explain(context).forces)


def prepare(job: Job, engine: str, platform: str) -> tuple[Array, bool]:
    """Fills the kernel caches. Returns relaxed positions, and whether fastnb took the job."""
    sample = job.build()
    choose(job, engine)
    context = start(sample, platform)[0]
    if engine == "stock":
        context.setPositions(sample.positions)
        context.setVelocitiesToTemperature(300, 1)
        integrator = context.getIntegrator()
        integrator.setFriction(100)
        integrator.setStepSize(0.001)
        integrator.step(500)
    return context.getState(positions=True).getPositions(asNumpy=True)._value, is_taken(context)


def measure(job: Job, positions: Array, platform: str) -> str:
    sample = Sample(job.build().system, positions)
    runs, starts = [], []
    for engine in ("stock", "always"):
        choose(job, engine)
        context, seconds = start(sample, platform)
        if is_taken(context) != (engine == "always"):
            raise RuntimeError(f"{job.name} is on the wrong engine:\n{fastnb.explain(context)}")
        state = context.getState(positions=True, parameters=True)
        timed = cli.Sample(job.name, sample.system, cli.configuration_of(state))
        runs.append(TimedRun(timed, [context], context.getIntegrator().step, SECONDS))
        starts.append(seconds)
    for run in runs * 2:
        run.time_round()
    stock, fast = (np.mean(run.us_per_step) for run in runs)
    return (
        f"{job.name:24} {len(positions):6} {stock:7.1f} {fast:7.1f} {stock / fast:6.2f}"
        f" {starts[0]:9.2f} {starts[1]:7.2f} {starts[1] / starts[0]:6.2f}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="only the jobs with these names")
    parser.add_argument("--platform", default="CUDA")
    arguments = parser.parse_args()
    jobs = [job for job in JOBS if job.name in arguments.names or not arguments.names]
    # Compiling takes far longer than measuring, and needs no quiet device.
    with ProcessPoolExecutor(min(os.cpu_count() or 1, 16), multiprocessing.get_context("spawn")) as pool:
        prepared = {
            engine: [pool.submit(prepare, job, engine, arguments.platform) for job in jobs]
            for engine in ("stock", "always", "enable")
        }
    print(f"{'':31} {'us a step':>15} {'':6} {'s to start':>17}")
    print(f"{'job':24} {'atoms':>6}   stock  fastnb   gain     stock  fastnb  ratio  enable()")
    for job, stock, enabled in zip(jobs, prepared["stock"], prepared["enable"], strict=True):
        line = measure(job, stock.result()[0], arguments.platform)
        print(line, "takes it" if enabled.result()[1] else "stands aside", sep="  ", flush=True)


if __name__ == "__main__":
    main()
