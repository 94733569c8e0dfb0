"""Forces that write to what this engine reads, or assume something of what it writes.

The races show only on a device whose queues run side by side.
"""

import openmm as mm
import oracle
import pytest
from harness import REFERENCE, assert_close
from openmm import NonbondedForce
from systems import CUTOFF, mixture, water

import fastnb


def start(target, system, positions):
    context = target.context(system)
    context.setPositions(positions)
    return context


def assert_always_matches(gpu, sample, repeats=10):
    expected = oracle.evaluate(start(REFERENCE, sample.system, sample.positions))
    fastnb.enable(always=True)
    context = start(gpu, sample.system, sample.positions)
    for _ in range(repeats):
        assert_close(oracle.evaluate(context), expected, gpu.tolerance)
    assert fastnb.describe(context)[0].evaluations >= repeats


def put_first(system, force):
    last = NonbondedForce(system.getForce(0))
    system.removeForce(0)
    system.addForce(force)
    system.addForce(last)


@pytest.mark.parametrize("is_first", [False, True])
def test_amoeba_vdw_moves_positions(gpu, is_first):
    sample, vdw = water(NonbondedForce.CutoffPeriodic), mm.AmoebaVdwForce()
    vdw.setNonbondedMethod(vdw.CutoffPeriodic)
    vdw.setCutoffDistance(CUTOFF)
    for atom in range(648):
        oxygen = atom - atom % 3
        vdw.addParticle(oxygen, 0.1, 0.1, 0.5 if atom % 3 else 0)
        vdw.setParticleExclusions(atom, list(range(oxygen, oxygen + 3)))
    put_first(sample.system, vdw) if is_first else sample.system.addForce(vdw)
    assert_always_matches(gpu, sample, repeats=40)


def test_constant_potential_moves_positions(cuda):
    """Its preconditioner does, in the first evaluation."""
    sample, electrodes = water(NonbondedForce.CutoffPeriodic), mm.ConstantPotentialForce()
    electrodes.setCutoffDistance(CUTOFF)
    electrodes.setPMEParameters(3.3, 20, 20, 20)
    electrodes.setCGErrorTolerance(1e-3)
    for _ in range(648):
        electrodes.addParticle(0)
    for index in range(sample.force.getNumExceptions()):
        first, second = sample.force.getExceptionParameters(index)[:2]
        if first >= 6:
            electrodes.addException(first, second, 0)
    electrodes.addElectrode({0}, 10, 0.05, 0)
    electrodes.addElectrode({3}, -10, 0.07, 0)
    electrodes.setForceGroup(1)
    expected = oracle.evaluate(start(REFERENCE, sample.system, sample.positions))
    fastnb.accelerate(sample.system)
    sample.system.addForce(electrodes)
    context = start(cuda, sample.system, sample.positions)
    both = oracle.evaluate(context)
    other = oracle.evaluate(context, 1 << 1)
    assert_close(
        oracle.Result(both.energy - other.energy, both.forces - other.forces), expected, cuda.tolerance
    )


def test_amoeba_multipoles_keep_their_charges_beside_the_positions(gpu):
    sample, multipoles = water(NonbondedForce.NoCutoff, side=2), mm.AmoebaMultipoleForce()
    multipoles.setPolarizationType(multipoles.Direct)
    for atom in range(24):
        charge = 0.1 * (-1) ** atom
        multipoles.addMultipole(charge, [0] * 3, [0] * 9, multipoles.NoAxisType, -1, -1, -1, 0.39, 0.3, 1e-4)
    put_first(sample.system, multipoles)
    assert_always_matches(gpu, sample, repeats=1)


def test_a_force_on_the_worker_thread(cuda, monkeypatch):
    """It uploads its forces on OpenMM's current queue, which OpenMM's transform borrows."""
    monkeypatch.setenv("FASTNB_TUNING", "transform=0")
    sample = mixture()
    sample.force.setPMEParameters(3.285, 20, 20, 20)
    sample.system.addForce(mm.CustomVolumeForce("100*v"))
    assert_always_matches(cuda, sample)


def test_stock_pme_adds_forces_from_its_own_queue(cuda):
    sample = mixture()
    sample.force.setPMEParameters(3.285, 20, 20, 20)
    once = oracle.evaluate(start(REFERENCE, sample.system, sample.positions))
    second = NonbondedForce(sample.force)
    fastnb.accelerate(sample.system)
    sample.system.addForce(second)
    context = start(cuda, sample.system, sample.positions)
    for _ in range(10):
        assert_close(
            oracle.evaluate(context), oracle.Result(2 * once.energy, 2 * once.forces), cuda.tolerance
        )
    assert [record.engine for record in fastnb.describe(context)] == ["fastnb", "openmm"]


def centroid_bonds():
    force = mm.CustomCentroidBondForce(2, "100*other*distance(g1,g2)^2")
    for first in (0, 3, 12):
        force.addGroup(range(first, first + 3))
    force.addBond([0, 1])
    force.addBond([0, 2])
    return force


def generalized_born():
    force = mm.CustomGBForce()
    force.setNonbondedMethod(force.CutoffPeriodic)
    force.setCutoffDistance(CUTOFF)
    force.addComputedValue("near", f"({CUTOFF}-r)^2", force.ParticlePairNoExclusions)
    force.addEnergyTerm("other*near", force.SingleParticle)
    for _ in range(648):
        force.addParticle([])
    return force


def soft_pairs(force):
    soft = mm.CustomNonbondedForce("4*sqrt(e1*e2)*own*y*(y-1); y=1/(0.5*(1-own)+(2*r/(s1+s2))^6)")
    soft.setNonbondedMethod(soft.CutoffPeriodic)
    soft.setCutoffDistance(CUTOFF)
    for name in "se":
        soft.addPerParticleParameter(name)
    for atom in range(648):
        soft.addParticle(force.getParticleParameters(atom)[1:])
    for index in range(force.getNumExceptions()):
        soft.addExclusion(*force.getExceptionParameters(index)[:2])
    soft.addInteractionGroup(range(3), range(3, 648))
    force.setParticleParameters(0, -0.834, 0.315, 0)
    return soft


def derivatives(target, system, positions):
    context = start(target, system, positions)
    found = dict(context.getState(parameterDerivatives=True).getEnergyParameterDerivatives())
    return found, {record.engine for record in fastnb.describe(context)}


@pytest.mark.parametrize(
    ("fixer", "way"),
    [(centroid_bonds, "enable"), (centroid_bonds, "accelerate"), (generalized_born, "accelerate")],
)
def test_a_force_that_fixes_the_width_of_the_derivatives(gpu, fixer, way):
    """The pair forces get their kernels after that force, and one of them has a derivative."""
    sample = water(NonbondedForce.CutoffPeriodic)
    soft, other = soft_pairs(sample.force), fixer()
    for force, name in ((soft, "own"), (other, "other")):
        force.addGlobalParameter(name, 0.5)
        force.addEnergyParameterDerivative(name)
    sample.system.addForce(soft)
    put_first(sample.system, other)
    expected, _ = derivatives(REFERENCE, sample.system, sample.positions)
    if way == "enable":
        fastnb.enable(always=True)
    else:
        fastnb.accelerate(sample.system)
    found, engines = derivatives(gpu, sample.system, sample.positions)
    assert engines == {"fastnb"}
    assert found == pytest.approx(expected, rel=1e-4)
