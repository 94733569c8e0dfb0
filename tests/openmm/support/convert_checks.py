"""Which route an accelerated System's Custom pair forces take, and whether they compute what stock does."""

import openmm as mm
import oracle
from harness import REFERENCE, Target, assert_close
from systems import Sample, nonbonded

import fastnb
from fastnb import FastNonbondedForce as Fast


def started(target: Target, sample: Sample) -> mm.Context:
    context = target.context(sample.system)
    context.setPositions(sample.positions)
    return context


def routes(context: mm.Context) -> list[str]:
    """For each CustomNonbondedForce: absorbed, fastnb or openmm."""
    forces = zip(context.getSystem().getForces(), fastnb.explain(context).forces, strict=True)
    return [
        "absorbed" if "is absorbed" in assignment.reason else assignment.engine
        for force, assignment in forces
        if isinstance(force, mm.CustomNonbondedForce)
    ]


def accelerated_routes(target: Target, sample: Sample) -> list[str]:
    """Each force group must give what it gives on stock."""
    for force in sample.system.getForces():
        if isinstance(force, mm.NonbondedForce) and force.getNonbondedMethod() >= force.PME:
            force.setPMEParameters(2.5, 20, 20, 20)  # so that both have one mesh
    stock = started(REFERENCE, sample)
    fastnb.accelerate(sample.system)
    context = started(target, sample)
    for group in {force.getForceGroup() for force in sample.system.getForces()}:
        assert_close(*(oracle.evaluate(each, 1 << group) for each in (context, stock)), target.tolerance)
    return routes(context)


def assert_all_absorbed(gpu: Target, sample: Sample) -> None:
    assert set(accelerated_routes(gpu, sample)) == {"absorbed"}


def move_table(system: mm.System, c12_power: int = 1) -> Fast:
    """Accelerates it, and gives the FastNonbondedForce the tables of C12 and C6 of its Custom force."""
    fastnb.accelerate(system)
    index = [type(each) for each in system.getForces()].index(mm.CustomNonbondedForce)
    force, table = Fast.cast(nonbonded(system)), system.getForce(index)
    (count, _, c12), (_, _, c6) = (table.getTabulatedFunction(i).getFunctionParameters() for i in range(2))
    force.setUseDispersionCorrection(False)
    force.setMixingRule(Fast.PairTable)
    force.setNumTypes(count)
    for i in range(force.getNumParticles()):
        force.setParticleType(i, int(table.getParticleParameters(i)[0]))
    for i in range(count * count):
        force.setTypePairParameters(*divmod(i, count), c12[i] ** c12_power, c6[i])
    system.removeForce(index)
    return force
