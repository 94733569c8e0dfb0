"""getEnergyTerms and getVirial."""

from itertools import combinations_with_replacement

import numpy as np
import openmm as mm
import oracle
import pytest
from harness import REFERENCE, AcceleratedRun, Run, Target, assert_close
from openmm import NonbondedForce
from oracle import COULOMB, plain
from systems import METHODS, TRICLINIC, Array, mixture, particles, with_offsets
from variants import CHARMM, MARTINI, MODIFIERS, Variant

from fastnb import FastNonbondedForce as Fast


def terms_of(run: Run) -> Array:
    terms = Fast.cast(run.force).getEnergyTerms(run.context)
    return np.array([plain(terms.coulomb), plain(terms.lennard_jones)])


def virial_of(run: Run) -> Array:
    return plain(Fast.cast(run.force).getVirial(run.context))


def strain_derivatives(run: Run) -> Array:
    """The step is so small that no pair crosses the cutoff."""
    step, positions, box = 1e-8, run.positions, oracle.box_of(run.context)
    virial = np.zeros((3, 3))
    for a, b in combinations_with_replacement(range(3), 2):
        energies = []
        for amount in (-step, step):
            strain = np.eye(3)
            strain[b, a] += amount
            run.context.setPeriodicBoxVectors(*(box @ strain).tolist())
            run.context.setPositions(positions @ strain)
            energies.append(plain(run.context.getState(energy=True).getPotentialEnergy()))
        virial[a, b] = virial[b, a] = (energies[0] - energies[1]) / (2 * step)
    return virial


def assert_consistent(run: Run) -> None:
    assert terms_of(run).sum() == pytest.approx(run.evaluate().energy, rel=1e-10)
    virial = virial_of(run)
    np.testing.assert_allclose(virial, strain_derivatives(run), rtol=0, atol=2e-5 * np.abs(virial).max())


def test_one_pair(host: Target) -> None:
    vector = np.array([0.3, -0.2, 0.1])
    run = AcceleratedRun(
        host, particles(NonbondedForce.NoCutoff, [(1, 0.3, 2), (-0.5, 0.3, 2)], [[0, 0, 0], vector])
    )
    r = np.linalg.norm(vector)
    coulomb, six = -0.5 * COULOMB / r, (0.3 / r) ** 6
    np.testing.assert_allclose(terms_of(run), [coulomb, 8 * six * (six - 1)])
    force_over_r = (coulomb + 48 * six * (2 * six - 1)) / r**2
    np.testing.assert_allclose(virial_of(run), force_over_r * np.outer(vector, vector))


@pytest.mark.parametrize(
    "variant",
    [
        *(Variant(method, correction=True) for method in METHODS if method != "Ewald"),
        *(Variant("PME", "PairTable", modifier, lj_cutoff=0.7, correction=True) for modifier in MODIFIERS),
        Variant("LJPME", "PairTable", "PotentialSwitch", relative_dielectric=2),
        MARTINI,
    ],
    ids=str,
)
def test_finite_differences(variant: Variant) -> None:
    assert_consistent(AcceleratedRun(REFERENCE, variant.sample(TRICLINIC)))


def test_ewald_sum() -> None:
    """OpenMM can't shear its box, so the oracle is a fine mesh."""
    samples = mixture(NonbondedForce.Ewald), mixture(NonbondedForce.PME)
    for sample in samples:
        sample.force.setEwaldErrorTolerance(1e-6)
    ewald, mesh = (virial_of(AcceleratedRun(REFERENCE, sample)) for sample in samples)
    np.testing.assert_allclose(ewald, mesh, rtol=0, atol=2e-4 * np.abs(mesh).max())


@pytest.mark.parametrize("method", ["PME", "LJPME"])
def test_prolate_mesh_with_net_charge(method: str) -> None:
    run = AcceleratedRun(REFERENCE, with_offsets(mixture(METHODS[method], TRICLINIC)), mesh=Fast.Prolate)
    run.context.setParameter("a", 0.75)
    assert_consistent(run)


def test_without_direct_space() -> None:
    sample = mixture(NonbondedForce.LJPME, TRICLINIC)
    sample.force.setIncludeDirectSpace(False)
    sample.force.setReciprocalSpaceForceGroup(5)
    assert_consistent(AcceleratedRun(REFERENCE, sample))


@pytest.mark.parametrize("method", ["PME", "LJPME"])
def test_lennard_jones_term_is_stock_without_charges(host: Target, method: str) -> None:
    sample = Variant(method, correction=True).sample()
    sample.force.setEwaldErrorTolerance(1e-5)
    run = AcceleratedRun(host, sample)
    energy = run.evaluate().energy
    system = oracle.stock_system(run.context)
    force = system.getForce(0)
    for i in range(force.getNumParticles()):
        force.setParticleParameters(i, 0, *force.getParticleParameters(i)[1:])
    for index in range(force.getNumExceptions()):
        i, j, _, sigma, epsilon = force.getExceptionParameters(index)
        force.setExceptionParameters(index, i, j, 0, sigma, epsilon)
    terms = terms_of(run)
    assert terms[1] == pytest.approx(oracle.evaluate_like(run.context, system).energy, rel=1e-6)
    assert terms.sum() == pytest.approx(energy, rel=1e-4)


@pytest.mark.parametrize(
    ("variant", "mesh", "tolerance"),
    [(CHARMM, Fast.BSpline, 2e-4), (CHARMM, Fast.Auto, 1e-3), (MARTINI, Fast.Auto, 2e-4)],
    ids=["CHARMM", "CHARMM-prolate", "Martini"],
)
def test_on_device(gpu: Target, variant: Variant, mesh: int, tolerance: float) -> None:
    """A device's polynomial for the prolate split has an error on the scale of the Ewald tolerance."""
    sample = variant.sample()
    run = AcceleratedRun(gpu, sample, mesh=mesh)
    run.step(2)
    before = run.evaluate()
    sample.positions = run.positions
    reference = AcceleratedRun(REFERENCE, sample, mesh=mesh)
    for analyze in (terms_of, virial_of):
        expected = analyze(reference)
        np.testing.assert_allclose(analyze(run), expected, rtol=0, atol=tolerance * np.abs(expected).max())
    assert_close(run.evaluate(), before, gpu.tolerance)


def test_virtual_sites_are_brought_up_to_date(host: Target) -> None:
    positions = [[0, 0, 0], [0.2, 0, 0], [9, 9, 9], [0.6, 0, 0]]
    sample = particles(NonbondedForce.NoCutoff, [(0, 1, 0), (0, 1, 0), (1, 1, 0), (1, 1, 0)], positions)
    sample.system.setParticleMass(2, 0)
    sample.system.setVirtualSite(2, mm.TwoParticleAverageSite(0, 1, 0.5, 0.5))
    assert terms_of(AcceleratedRun(host, sample))[0] == pytest.approx(COULOMB / 0.5)


def test_bad_calls(host: Target) -> None:
    run = AcceleratedRun(host, mixture())
    force = Fast.cast(run.force)
    with pytest.raises(mm.OpenMMException, match="not in this Context"):
        Fast(force).getVirial(run.context)
    with pytest.raises(mm.OpenMMException, match="positions have not been set"):
        force.getEnergyTerms(host.context(run.system))
    with pytest.raises(TypeError, match="Context"):
        force.getVirial(run.system)
    run.context.setPositions(np.full_like(run.positions, np.nan))
    with pytest.raises(mm.OpenMMException, match="NaN"):
        force.getVirial(run.context)
