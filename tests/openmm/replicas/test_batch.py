"""Batch: different Systems, each of which follows what a lone Context would do.

test_replicas.py covers what the two have in common.
"""

import gc
import os
import subprocess
import sys
from pathlib import Path

import molecules
import numpy as np
import openmm as mm
import oracle
import pytest
from harness import REFERENCE, Target, assert_matches
from openmm import app, unit
from solvated import force_field, peptide
from systems import Sample, mixture, particles, seeded_langevin, water

import fastnb


def started(
    target: Target, samples: list[Sample], integrators: list[mm.Integrator] | None = None, **properties: str
) -> fastnb.Batch:
    batch = fastnb.Batch(
        (sample.system for sample in samples),
        integrators or len(samples) * [seeded_langevin(300, 5)],
        mm.Platform.getPlatform(target.platform),
        target.properties | properties,
    )
    for context, sample in zip(batch, samples, strict=True):
        context.setPositions(sample.positions)
    return batch


def fragment(residues: int) -> Sample:
    """The start of a peptide, in implicit solvent."""
    model = app.Modeller(peptide().topology, peptide().positions)
    model.delete(list(model.topology.residues())[residues:])
    system = force_field("amber99sb.xml", "amber99_obc.xml").createSystem(
        model.topology, constraints=app.HBonds, ignoreExternalBonds=True
    )
    return Sample(system, np.array(model.positions.value_in_unit(unit.nanometer)))


def dimer(sigma: float, epsilon: float = 50) -> Sample:
    """Its least energy is -epsilon, at 2^(1/6) sigma."""
    return particles(mm.NonbondedForce.NoCutoff, 2 * [(0, sigma, epsilon)], [[0, 0, 0], [1.3 * sigma, 0, 0]])


def separation(context: mm.Context) -> float:
    return float(np.linalg.norm(np.subtract(*oracle.positions_of(context))))


def assert_runs_on_fastnb(context: mm.Context) -> None:
    explanation = fastnb.explain(context)
    assert {each.engine for each in (*explanation.forces, explanation.integrator)} == {"fastnb"}


def test_each_follows_a_lone_context_bit_for_bit(gpu: Target) -> None:
    samples = [mixture(), fragment(13), water()]
    properties = {"DeterministicForces": "true"} if gpu.platform == "CUDA" else {}

    def integrator(index: int, seed: int) -> mm.Integrator:
        return seeded_langevin(280 + 20 * index, 5, 0.0005 + index / 4000, seed)

    batch = started(gpu, samples, [integrator(index, 7) for index in range(3)], **properties)
    batch.step(23)
    fastnb.enable(always=True)
    for index, (member, sample) in enumerate(zip(batch, samples, strict=True)):
        seed = member.getIntegrator().getRandomNumberSeed()
        lone = gpu.context(sample.system, integrator(index, seed), **properties)
        lone.setPositions(sample.positions)
        lone.getIntegrator().step(23)
        assert_runs_on_fastnb(member)
        assert np.array_equal(oracle.positions_of(member), oracle.positions_of(lone))


def test_threads_keep_the_members_apart(cuda: Target) -> None:
    samples = [fragment(residues) for residues in 3 * (12, 13)]
    batch = started(cuda, samples)
    batch.minimize(maxIterations=20)
    batch.step(300)
    for member in batch:
        assert member.getStepCount() == 300
        assert_runs_on_fastnb(member)
        assert_matches(member, oracle.evaluate(member), oracle.stock(member), cuda.tolerance)


@pytest.mark.parametrize("kind", ["implicit", "explicit"])
def test_members_that_share_launches_follow_lone_contexts_bit_for_bit(
    cuda: Target, kind: str, monkeypatch: pytest.MonkeyPatch
) -> None:
    """With sums in integers, and with tiles that don't depend on how many share the device."""
    monkeypatch.setenv("FASTNB_TUNING", "sums=0,small_atoms=1000,early_launch=0,split_bits=0")
    alike = [fragment(residues) for residues in 9 * (12, 13)] if kind == "implicit" else 4 * [water()]
    samples = [*alike, mixture()]
    batch = started(cuda, samples, len(samples) * [seeded_langevin(300, 5, 0.0005, 7)])
    batch.step(53)
    batch[1].setVelocitiesToTemperature(200, 3)
    batch.step(70)
    fastnb.enable(always=True)
    for index in (0, 1, -2, -1):
        seed = batch[index].getIntegrator().getRandomNumberSeed()
        lone = cuda.context(samples[index].system, seeded_langevin(300, 5, 0.0005, seed))
        lone.setPositions(samples[index].positions)
        lone.getIntegrator().step(53)
        if index == 1:
            lone.setVelocitiesToTemperature(200, 3)
        lone.getIntegrator().step(70)
        assert_runs_on_fastnb(batch[index])
        assert np.array_equal(oracle.positions_of(batch[index]), oracle.positions_of(lone))


def coupled() -> Sample:
    """With every bond constrained, and virtual sites that no constraint group holds."""
    sample = molecules.with_sites(molecules.solution(mm.NonbondedForce.LJPME), out_of_plane=True)
    bonds = molecules.force_of(sample.system, mm.HarmonicBondForce)
    for index in range(bonds.getNumBonds()):
        first, second, *_ = bonds.getBondParameters(index)
        sample.system.addConstraint(
            first, second, np.linalg.norm(sample.positions[first] - sample.positions[second])
        )
    return sample


def biased() -> Sample:
    sample, bias = fragment(13), mm.CustomCVForce("500*(rmsd - 0.1)^2")
    bias.addCollectiveVariable("rmsd", mm.RMSDForce(sample.positions + 0.02 * np.sin(40 * sample.positions)))
    pairs = mm.CustomNonbondedForce("exp(-r)/100")
    for _ in sample.positions:
        pairs.addParticle([])
    for force in (bias, pairs):
        sample.system.addForce(force)
    return sample


def test_all_kinds_of_kernel_share_their_launches(
    cuda: Target, tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.setenv("FASTNB_CACHE_DIR", str(tmp_path))
    fastnb.enable(always=True)
    samples = 2 * [coupled(), biased()]
    batch = started(cuda, samples, [mm.NoseHooverIntegrator(300, 10, 0.0005) for _ in samples])
    for member in batch:
        member.computeVirtualSites()
    batch.step(40)
    programs = b"".join(path.read_bytes() for path in tmp_path.iterdir())
    for kernel in (b"solve_coupled", b"place_sites", b"walk_tiles", b"born_integrals", b"direct_forces"):
        assert b"JOINT_KERNEL " + kernel in programs
    for index in (2, 3):
        lone = cuda.context(samples[index].system, mm.NoseHooverIntegrator(300, 10, 0.0005))
        lone.setPositions(samples[index].positions)
        lone.computeVirtualSites()
        lone.getIntegrator().step(40)
        np.testing.assert_allclose(oracle.positions_of(batch[index]), oracle.positions_of(lone), atol=1e-4)


def test_a_new_system_of_the_same_kind_compiles_nothing(
    gpu: Target, tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.setenv("FASTNB_CACHE_DIR", str(tmp_path))
    programs = []
    for residues in (13, 12):
        batch = started(gpu, [fragment(residues), fragment(13)])
        batch.step(2)
        batch[0].getState(energy=True)
        assert_runs_on_fastnb(batch[0])
        del batch
        programs.append(set(tmp_path.iterdir()))
    assert programs[0]
    assert programs[1] == programs[0]


def test_members_get_their_own_noise_and_settings() -> None:
    integrators = [seeded_langevin(300, 5), seeded_langevin(310, 5), mm.VerletIntegrator(0.002)]
    batch = started(REFERENCE, [dimer(0.3), dimer(0.35), dimer(0.4)], integrators)
    copies = [member.getIntegrator() for member in batch]
    assert list(map(type, copies)) == list(map(type, integrators))
    assert [each.getTemperature()._value for each in copies[:2]] == [300, 310]
    assert copies[0].getRandomNumberSeed() != copies[1].getRandomNumberSeed()
    del integrators
    gc.collect()
    batch.step(10)
    assert [member.getTime()._value for member in batch] == pytest.approx([0.01, 0.01, 0.02])


def test_minimize_finds_each_minimum(host: Target) -> None:
    sigmas, depths = np.array([0.3, 0.35, 0.4]), [50, 20, 80]
    batch = started(host, list(map(dimer, sigmas, depths)))
    batch.minimize(maxIterations=1)
    assert (np.abs(list(map(separation, batch)) - 2 ** (1 / 6) * sigmas) > 1e-3).all()
    batch.minimize(1e-3 * unit.kilocalorie_per_mole / unit.angstrom)
    assert list(map(separation, batch)) == pytest.approx(2 ** (1 / 6) * sigmas, abs=1e-4)
    assert -batch.energies([{}])._value[:, 0] == pytest.approx(depths, abs=1e-3)


def test_minimize_does_what_it_does_alone(gpu: Target) -> None:
    """Also from a clash, for which OpenMM's minimizer turns to the CPU."""
    samples = [fragment(13), fragment(12), fragment(13), fragment(13)]
    for sample in samples[2:]:
        sample.positions[0] = sample.positions[150] + 0.01
    batch = started(gpu, samples)
    before = batch.energies([{}])._value[:, 0]
    batch.minimize(maxIterations=3)
    lone = REFERENCE.context(samples[0].system)
    lone.setPositions(samples[0].positions)
    mm.LocalEnergyMinimizer.minimize(lone, maxIterations=3)
    after = batch.energies([{}])._value[:, 0]
    assert (after < before - 10).all()
    assert (after[2:] < before[2:] / 1000).all()
    assert after[0] == pytest.approx(oracle.evaluate(lone).energy, abs=0.1 * (before[0] - after[0]))


def test_replicas_minimize() -> None:
    sample = dimer(0.3)
    replicas = fastnb.Replicas(
        sample.system, seeded_langevin(300, 5), 2, mm.Platform.getPlatform("Reference")
    )
    for replica, scale in zip(replicas, (0.8, 1.2), strict=True):
        replica.setPositions(scale * sample.positions)
    replicas.minimize(0.01)
    assert isinstance(replicas, fastnb.Batch)
    assert list(map(separation, replicas)) == pytest.approx(2 * [0.3 * 2 ** (1 / 6)], abs=1e-4)


def test_a_nan_names_its_member_and_leaves_the_others_whole(mixed: Target) -> None:
    samples = [fragment(13), fragment(12), fragment(13)]
    integrators = 3 * [mm.VerletIntegrator(0.001)]
    batch = started(mixed, samples, integrators)
    batch[1].setVelocities(np.full(samples[1].positions.shape, np.nan))
    with pytest.raises(mm.OpenMMException, match=r"member 1 stopped: .*NaN") as caught:
        batch.step(12)
    assert caught.value.failed == (1,)
    lone = REFERENCE.context(samples[0].system)
    lone.setPositions(samples[0].positions)
    lone.getIntegrator().step(12)
    for member in batch[::2]:
        assert oracle.positions_of(member) == pytest.approx(oracle.positions_of(lone), abs=1e-4)


def test_a_failed_minimization_leaves_the_others_whole() -> None:
    samples = [dimer(0.3), dimer(0.35), dimer(0.4)]
    batch = fastnb.Batch(
        [each.system for each in samples], 3 * [mm.VerletIntegrator(1)], mm.Platform.getPlatform("Reference")
    )
    batch[0].setPositions(np.full((2, 3), np.nan))
    batch[1].setPositions(samples[1].positions)
    with pytest.raises(
        mm.OpenMMException, match=r"member 0 stopped: .*NaN; member 2 .*not been set"
    ) as caught:
        batch.minimize(0.01)
    assert caught.value.failed == (0, 2)
    assert separation(batch[1]) == pytest.approx(0.35 * 2 ** (1 / 6), abs=1e-4)


class Doubling(mm.VerletIntegrator):
    def step(self, steps: int) -> None:
        super().step(2 * steps)


def test_only_some_integrators_step_in_python() -> None:
    integrators = [mm.VerletIntegrator(0.001), Doubling(0.001), Doubling(0.001), mm.VerletIntegrator(0.001)]
    batch = started(REFERENCE, 4 * [dimer(0.3)], integrators)
    for member in batch[2:]:
        member.setVelocities(np.full((2, 3), np.nan))
    with pytest.raises(mm.OpenMMException, match="NaN") as caught:
        batch.step(25)
    assert caught.value.failed == (2, 3)
    assert [member.getStepCount() for member in batch[:2]] == [25, 50]


def test_five_hundred(monkeypatch: pytest.MonkeyPatch) -> None:
    sigmas = np.linspace(0.2, 0.4, 500)
    samples = list(map(dimer, sigmas))
    monkeypatch.setenv("OPENMM_CPU_THREADS", "64")
    with pytest.raises(mm.OpenMMException, match="from 1 to 256, not 500; a lower OPENMM_CPU_THREADS"):
        started(REFERENCE, samples)
    monkeypatch.setenv("OPENMM_CPU_THREADS", "1")
    batch = started(REFERENCE, samples)
    batch.minimize(0.01)
    assert list(map(separation, batch)) == pytest.approx(2 ** (1 / 6) * sigmas, abs=1e-4)


def test_bad_input() -> None:
    system, verlet = dimer(0.3).system, mm.VerletIntegrator(0.001)
    rpmd, platform = mm.RPMDIntegrator(2, 300, 1, 0.001), mm.Platform.getPlatform("Reference")
    for systems, integrators, error, message in [
        ([], [], mm.OpenMMException, r"number of members must be from 1 to \d+, not 0"),
        ([system, system], [verlet], ValueError, "2 Systems, but 1 integrators"),
        (system, [verlet], TypeError, "not iterable"),
        ([system, None], 2 * [verlet], TypeError, "expected an openmm.System"),
        ([system], [system], TypeError, "expected an openmm.Integrator"),
        ([mm.System(), system], 2 * [verlet], mm.OpenMMException, "^fastnb: member 0: .*no particles"),
        ([system, mm.System()], 2 * [verlet], mm.OpenMMException, "^fastnb: member 1: .*no particles"),
        ([system, system], [verlet, rpmd], mm.OpenMMException, "^fastnb: member 1: .*can't copy"),
    ]:
        with pytest.raises(error, match=message):
            fastnb.Batch(systems, integrators, platform)
    batch = started(REFERENCE, [dimer(0.3), dimer(0.4)])
    for arguments, error, message in [
        ((-1,), mm.OpenMMException, "tolerance must be at least 0"),
        ((np.nan,), mm.OpenMMException, "tolerance must be at least 0"),
        ((1 * unit.kelvin,), TypeError, "not compatible"),
        ((10, -1), mm.OpenMMException, "iterations is negative"),
        ((10, 1.5), TypeError, "integer"),
    ]:
        with pytest.raises(error, match=message):
            batch.minimize(*arguments)
    with pytest.raises(mm.OpenMMException, match="member 0: the Context has no parameter 'x'"):
        batch.energies([{"x": 1}])


SHORT_OF_MEMORY = """
import re, resource
import numpy as np, openmm as mm, fastnb

systems = [mm.System() for _ in range(2)]
for system, count in zip(systems, (150_000, 200_000)):
    for _ in range(count):
        system.addParticle(1)
systems *= 50
device = mm.Platform.getPlatform("CPU"), {"Threads": "1"}
used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (used + (200 << 20), resource.RLIM_INFINITY))
try:
    fastnb.Batch(systems, 100 * [mm.VerletIntegrator(1)], *device)
except mm.OpenMMException as error:
    print(error)
    count = int(re.search(r"only (\\d+)", str(error))[1]) - 1  # OpenMM never frees the Context that failed
    print(len(fastnb.Batch(systems[:count], count * [mm.VerletIntegrator(1)], *device)))
"""


@pytest.mark.skipif("asan" in Path("/proc/self/maps").read_text(), reason="ASan needs the address space")
def test_too_many_for_the_memory() -> None:
    environment = os.environ | {"MALLOC_ARENA_MAX": "1"}
    output = subprocess.check_output(
        [sys.executable, "-c", SHORT_OF_MEMORY], env=environment, text=True
    ).splitlines()
    assert output[0].startswith(f"fastnb: there is room for only {int(output[1]) + 1} of the 100 members")


def test_every_member_of_a_large_batch_takes_every_step(mixed: Target) -> None:
    """There are more of them than one joint launch takes."""
    samples = [dimer(0.3 + 0.001 * (index % 2)) for index in range(67)]
    batch = started(mixed, samples, len(samples) * [mm.VerletIntegrator(0.002)])
    batch.step(12)
    assert {context.getStepCount() for context in batch} == {12}
    pair = started(mixed, samples[:2], 2 * [mm.VerletIntegrator(0.002)])
    pair.step(12)
    for index, context in enumerate(batch):
        assert separation(context) == pytest.approx(separation(pair[index % 2]), rel=1e-6)
    assert separation(batch[66]) != pytest.approx(1.3 * 0.3, rel=1e-4)
