"""Replicas: each is an ordinary Context, and follows what a lone one would do."""

import copy
import gc
import inspect
import itertools
import os
import pickle
import signal
import subprocess
import sys
import threading
import weakref
from pathlib import Path

import numpy as np
import openmm as mm
import oracle
import pytest
from harness import REFERENCE, Target, assert_matches
from systems import Sample, mixture, particles, seeded_barostat, seeded_langevin, water, with_offsets

import fastnb


def langevin(seed: int = 0) -> mm.Integrator:
    return seeded_langevin(300, 5, 0.001, seed)


def determinism(target: Target) -> dict[str, str]:
    return {"CUDA": {"DeterministicForces": "true"}, "CPU": {"Threads": "1"}}.get(target.platform, {})


def started(target: Target, sample: Sample, integrator: mm.Integrator, count: int = 3) -> fastnb.Replicas:
    properties = determinism(target) | target.properties
    platform = mm.Platform.getPlatform(target.platform)
    replicas = fastnb.Replicas(sample.system, integrator, count, platform, properties)
    for replica in replicas:
        replica.setPositions(sample.positions)
    return replicas


def gas(count: int = 2) -> Sample:
    positions = np.random.default_rng(3).uniform(0, 1.9, (count, 3))
    return particles(mm.NonbondedForce.CutoffPeriodic, count * [(0, 0.3, 0)], positions)


def engine_of(context: mm.Context) -> str:
    return fastnb.explain(context).forces[0].engine


def seeds_of(replicas: fastnb.Replicas) -> list[int]:
    return [replica.getIntegrator().getRandomNumberSeed() for replica in replicas]


def velocities_of(context: mm.Context) -> np.ndarray:
    return context.getState(velocities=True).getVelocities(asNumpy=True)._value


def test_each_follows_a_lone_context_bit_for_bit(device: Target) -> None:
    sample = with_offsets(mixture())
    bonds = mm.CustomBondForce("exp(-r) / r")
    for atom in range(0, 60, 2):
        bonds.addBond(atom, atom + 101)
    sample.system.addForce(bonds)
    replicas = started(device, sample, langevin(7))

    def set_up(context: mm.Context, index: int) -> None:
        context.setParameter("a", index / 4)
        context.getIntegrator().setTemperature(280 + 20 * index)
        context.setPeriodicBoxVectors(*(np.eye(3) * (1.92 + 0.01 * index)).tolist())

    for index, replica in enumerate(replicas):
        set_up(replica, index)
    replicas.step(23)
    fastnb.enable(always=True)
    for index, seed in enumerate(seeds_of(replicas)):
        lone = device.context(sample.system, langevin(seed), **determinism(device))
        lone.setPositions(sample.positions)
        set_up(lone, index)
        lone.getIntegrator().step(23)
        assert fastnb.describe(replicas[index])[0].evaluations >= 23
        assert np.array_equal(oracle.positions_of(replicas[index]), oracle.positions_of(lone))


def test_threads_change_no_bit(cuda: Target, monkeypatch: pytest.MonkeyPatch) -> None:
    """DeterministicForces would keep to one thread. Integer sums repeat too."""
    monkeypatch.setenv("FASTNB_TUNING", "sums=0,pool_percent=400")
    sample = mixture()
    replicas = fastnb.Replicas(
        sample.system, langevin(7), 6, mm.Platform.getPlatform("CUDA"), cuda.properties
    )
    for replica in replicas:
        replica.setPositions(sample.positions)
    replicas.step(200)
    fastnb.enable(always=True)
    for replica, seed in zip(replicas, seeds_of(replicas), strict=True):
        lone = cuda.context(sample.system, langevin(seed))
        lone.setPositions(sample.positions)
        lone.getIntegrator().step(200)
        assert np.array_equal(oracle.positions_of(replica), oracle.positions_of(lone))


@pytest.mark.parametrize("count", [2, 16])
def test_forces_match_stock_however_full_the_device_is(cuda: Target, count: int) -> None:
    """The more replicas there are, the fewer threads each spreads its work over."""
    sample = mixture()
    platform = mm.Platform.getPlatform("CUDA")
    replicas = fastnb.Replicas(sample.system, langevin(7), count, platform, cuda.properties)
    for replica in replicas:
        replica.setPositions(sample.positions)
    replicas.step(100)
    for replica in replicas[-2:]:
        assert_matches(replica, oracle.evaluate(replica), oracle.stock(replica), cuda.tolerance)


def test_barostats_on_threads_give_the_ideal_gas_law(cuda: Target) -> None:
    sample, pressures = gas(200), np.array([200, 300, 400, 500, 600, 700])
    sample.system.addForce(seeded_barostat(1, 2))
    replicas = fastnb.Replicas(
        sample.system, langevin(1), 6, mm.Platform.getPlatform("CUDA"), cuda.properties
    )
    for replica, pressure in zip(replicas, pressures, strict=True):
        replica.setPositions(sample.positions)
        replica.setParameter("MonteCarloPressure", float(pressure))
        replica.setPeriodicBoxVectors(*(np.eye(3) * (7000 / pressure) ** (1 / 3)).tolist())
    replicas.step(1000)
    volumes = []
    for _ in range(60):
        replicas.step(50)
        volumes.append([replica.getState().getPeriodicBoxVolume()._value for replica in replicas])
    assert {engine_of(replica) for replica in replicas} == {"fastnb"}
    assert np.mean(volumes, axis=0) == pytest.approx(201 * 41.4195 / pressures, rel=0.05)  # kT in bar nm^3


def test_noise_is_uncorrelated_with_a_fixed_seed(mixed: Target) -> None:
    replicas = started(mixed, gas(648), langevin(7), 4)
    replicas.step(3)
    correlations = np.corrcoef([velocities_of(replica).ravel() for replica in replicas])
    assert np.abs(correlations - np.eye(4)).max() < 5 / np.sqrt(3 * 648)


def test_seeds() -> None:
    def seeds(seed: int) -> list[int]:
        integrator = langevin(seed)
        found = seeds_of(started(REFERENCE, gas(), integrator, 20))
        assert integrator.getRandomNumberSeed() == seed
        return found

    assert seeds(1) == seeds(1)
    drawn = [*itertools.chain(*map(seeds, (0, 0, 1, 2, -1, 2**31 - 1)))]
    assert len(set(drawn)) == len(drawn)
    assert min(drawn) > 0


def test_a_seeded_run_repeats_however_it_is_split() -> None:
    def ending(parts: list[int]) -> list[np.ndarray]:
        replicas = started(REFERENCE, gas(), langevin(5))
        for steps in parts:
            replicas.step(steps)
        return list(map(velocities_of, replicas))

    assert np.array_equal(ending([735]), ending([30, 700, 5]))


def test_an_andersen_thermostat(mixed: Target) -> None:
    sample, thermostat = gas(648), mm.AndersenThermostat(300, 1000)
    sample.system.addForce(thermostat)
    replicas = started(mixed, sample, langevin(), 2)
    replicas.step(3)
    assert abs(np.corrcoef([velocities_of(each).ravel() for each in replicas])[0, 1]) < 5 / np.sqrt(3 * 648)
    thermostat.setRandomNumberSeed(4)
    with pytest.raises(mm.OpenMMException, match="AndersenThermostat has a fixed seed"):
        started(mixed, sample, mm.VerletIntegrator(0.002))


def test_forces_and_energies_match_stock(mixed: Target) -> None:
    sample = with_offsets(mixture())
    bonds = mm.CustomBondForce("100*a*b*r")
    bonds.addGlobalParameter("a", 0.25)
    bonds.addGlobalParameter("b", 0.5)
    bonds.addBond(0, 3)
    bonds.setForceGroup(2)
    sample.system.addForce(bonds)
    sample.force.setUseDispersionCorrection(True)
    xml = mm.XmlSerializer.serialize(sample.system)
    replicas = started(mixed, sample, langevin(1))
    for index, replica in enumerate(replicas):
        replica.setParameter("b", 0.5 + index / 64)
    replicas.step(4)
    states = [{"a": 0.0}, {"a": 1.0, "b": 0.45}]
    for groups in (-1, {2}):
        table = replicas.energies(iter(states), groups).value_in_unit(mm.unit.kilojoule_per_mole)
        assert table.shape == (3, 2)
        for index, replica in enumerate(replicas):
            assert dict(replica.getParameters()) == {"a": 0.25, "b": 0.5 + index / 64}
            for state, energy in zip(states, table[index], strict=True):
                for name, value in state.items():
                    replica.setParameter(name, value)
                mask = -1 if groups == -1 else 4
                actual = oracle.evaluate(replica, mask)
                assert energy == pytest.approx(actual.energy, abs=0.05)
                assert_matches(replica, actual, oracle.stock(replica, mask), mixed.tolerance, mask)
                replica.setParameter("a", 0.25)
                replica.setParameter("b", 0.5 + index / 64)
    assert {engine_of(replica) for replica in replicas} == {"fastnb" if mixed.is_gpu else "openmm"}
    assert mm.XmlSerializer.serialize(sample.system) == xml
    assert engine_of(mixed.context(sample.system)) == "openmm"


def test_energies_of_all_at_once_equal_those_of_each(mixed: Target) -> None:
    """On CUDA, threads share the replicas."""
    sample = with_offsets(mixture())
    bonds = mm.CustomBondForce("100*a*r")
    bonds.addGlobalParameter("a", 0.25)
    bonds.addBond(0, 3)
    sample.system.addForce(bonds)
    platform = mm.Platform.getPlatform(mixed.platform)
    replicas = fastnb.Replicas(sample.system, langevin(1), 5, platform, mixed.properties)
    states = [{"a": value, "b": 0.5} for value in (0, 0.4, 1)]
    for replica in replicas[:4]:
        replica.setPositions(sample.positions)
    with pytest.raises(mm.OpenMMException, match="positions have not been set"):
        replicas.energies(states)
    replicas[4].setPositions(sample.positions)
    replicas.step(4)
    table = replicas.energies(states)._value
    expected = [fastnb.state_energies(replica, states)._value for replica in replicas]
    assert np.ptp(table, axis=0).min() > 1
    np.testing.assert_allclose(table, expected, atol=0.02)


def test_an_update_reaches_one_replica(gpu: Target) -> None:
    sample = water()
    replicas = started(gpu, sample, langevin(), 2)
    before = oracle.evaluate(replicas[1]).energy
    sample.force.setParticleParameters(0, -0.834, 0.3, 3.0)
    sample.force.updateParametersInContext(replicas[0])
    assert_matches(replicas[0], oracle.evaluate(replicas[0]), oracle.stock(replicas[0]), gpu.tolerance)
    assert oracle.evaluate(replicas[1]).energy == pytest.approx(before, abs=1e-3)
    assert abs(oracle.evaluate(replicas[0]).energy - before) > 0.5


def test_barostats_act_apart(mixed: Target) -> None:
    sample = gas(648)
    sample.system.addForce(seeded_barostat(1, 1))
    replicas = started(mixed, sample, langevin(1), 2)
    replicas[1].setParameter("MonteCarloPressure", 20000)
    replicas.step(30)
    free, squeezed = (replica.getState().getPeriodicBoxVolume()._value for replica in replicas)
    assert squeezed < 1.92**3 < free


def test_a_nan_stops_one_replica(target: Target) -> None:
    sample = water()
    replicas = started(target, sample, langevin(1))
    replicas[1].setVelocities(np.full((648, 3), np.nan))
    with pytest.raises(mm.OpenMMException, match=r"replica 1 stopped: .*NaN") as caught:
        replicas.step(12)
    assert caught.value.failed == (1,)
    assert replicas[0].getStepCount() == replicas[2].getStepCount() == 12

    replicas[1].setPositions(sample.positions)
    replicas[1].setVelocitiesToTemperature(300, 1)
    replicas.step(2)
    for replica in replicas:
        assert_matches(replica, oracle.evaluate(replica), oracle.stock(replica), target.tolerance)


def test_missing_positions_are_named() -> None:
    replicas = fastnb.Replicas(gas().system, langevin(), 3)
    replicas[1].setPositions(gas().positions)
    with pytest.raises(mm.OpenMMException, match=r"replicas 0, 2 stopped: .*positions have not been set"):
        replicas.step(1)


def test_checkpoints_and_reinitialize(gpu: Target) -> None:
    replicas = started(gpu, water(), langevin(1), 2)
    replicas.step(3)
    replicas[1].loadCheckpoint(replicas[0].createCheckpoint())
    replicas[0].reinitialize(preserveState=True)
    for replica in replicas:  # since each goes on with noise of its own
        replica.getIntegrator().setFriction(0)
    replicas.step(3)
    assert [engine_of(replica) for replica in replicas] == ["fastnb", "fastnb"]
    assert oracle.positions_of(replicas[0]) == pytest.approx(oracle.positions_of(replicas[1]), abs=1e-5)
    assert replicas[0].getPlatform().getPropertyValue(replicas[0], "Precision") == "mixed"


@pytest.mark.parametrize("survivor", ["context", "integrator", "cycle"])
def test_any_order_of_deletion(mixed: Target, survivor: str) -> None:
    sample = gas(648)
    replicas = started(mixed, sample, langevin(1))
    system = weakref.ref(sample.system)
    context = replicas[1]
    integrator = context.getIntegrator()
    if survivor == "cycle":
        context.siblings = replicas
    del sample, replicas
    if survivor == "integrator":
        del context
    gc.collect()
    integrator.step(2)
    del integrator
    if survivor != "integrator":
        assert context.getStepCount() == 2
        del context
    gc.collect()
    assert system() is None


def test_ctrl_c_leaves_all_at_one_step() -> None:
    replicas = started(REFERENCE, gas(), langevin())
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it
    try:
        threading.Timer(0.2, signal.raise_signal, (signal.SIGINT,)).start()
        with pytest.raises(KeyboardInterrupt):
            replicas.step(10**7)
    finally:
        signal.signal(signal.SIGINT, previous)
    (steps,) = {replica.getStepCount() for replica in replicas}
    assert 0 < steps < 10**7


def test_copies_keep_what_serialization_drops() -> None:
    sample = gas()
    drude = mm.DrudeForce()
    drude.addParticle(1, 0, -1, -1, -1, -1, 0.001, 1, 1)
    sample.system.addForce(drude)
    integrator = mm.DrudeLangevinIntegrator(300, 5, 1, 20, 0.001)
    integrator.setMaxDrudeDistance(0.0123)
    integrator.setIntegrationForceGroups({0, 3})
    for replica in started(REFERENCE, sample, integrator):
        assert replica.getIntegrator().getMaxDrudeDistance()._value == 0.0123
        assert replica.getIntegrator().getIntegrationForceGroups() == 9


MAPS = ("getParticleTypes", "getTypeAdaptationRates")  # which Python can't compare


def settings_of(integrator: mm.Integrator) -> dict[str, object]:
    """What each getter without an argument gives, but for the seed."""
    names = [name for name in dir(integrator) if name.startswith("get") and name != "getRandomNumberSeed"]
    getters = {name: getattr(integrator, name) for name in names}
    plain = {name: get for name, get in getters.items() if not inspect.signature(get).parameters}
    return {name: get() for name, get in plain.items() if name not in MAPS}


@pytest.mark.parametrize(
    ("kind", "arguments"),
    [
        (mm.VerletIntegrator, ()),
        (mm.LangevinIntegrator, (310, 2)),
        (mm.LangevinMiddleIntegrator, (310, 2)),
        (mm.BrownianIntegrator, (310, 2)),
        (mm.VariableVerletIntegrator, ()),
        (mm.VariableLangevinIntegrator, (310, 2)),
        (mm.NoseHooverIntegrator, (310, 2)),
        (mm.DPDIntegrator, (310, 2, 0.5)),
        (mm.QTBIntegrator, (310, 2)),
        (mm.CustomIntegrator, ()),
        (mm.DrudeLangevinIntegrator, (310, 2, 3, 20)),
        (mm.DrudeNoseHooverIntegrator, (310, 2, 3, 20)),
    ],
)
def test_a_copy_of_each_class_has_its_methods_and_settings(kind: type, arguments: tuple[float, ...]) -> None:
    sample, integrator = gas(4), kind(*arguments, 0.002)
    if kind.__name__.startswith("Drude"):
        drude = mm.DrudeForce()
        for core in (0, 2):
            drude.addParticle(core + 1, core, -1, -1, -1, -1, 0.001, 1, 1)
        sample.system.addForce(drude)
        sample.system.addForce(mm.CMMotionRemover())
    for name, value in {
        "setConstraintTolerance": 3e-6,
        "setMaximumStepSize": 0.003,
        "setMaximumPairDistance": 0.011,
        "setMaxDrudeDistance": 0.012,
        "setSegmentLength": 0.5,
        "setCutoffFrequency": 400,
        "setDefaultAdaptationRate": 0.3,
    }.items():
        if hasattr(integrator, name):
            getattr(integrator, name)(value)
    (replica,) = started(REFERENCE, sample, integrator, 1)
    lone = REFERENCE.context(sample.system, integrator)
    assert type(replica.getIntegrator()) is kind
    assert settings_of(replica.getIntegrator()) == settings_of(lone.getIntegrator())


def test_a_compound_integrator(mixed: Target) -> None:
    compound = mm.CompoundIntegrator()
    for groups, part in enumerate((langevin(3), mm.BrownianIntegrator(300, 100, 0.0001)), 1):
        part.setRandomNumberSeed(3)
        part.setIntegrationForceGroups(groups)
        compound.addIntegrator(part)
    compound.setCurrentIntegrator(1)
    replicas = started(mixed, gas(648), compound, 2)
    replicas.step(1)
    assert replicas[1].getTime()._value == pytest.approx(0.0001)
    assert replicas[1].getIntegrator().getIntegrator(1).getIntegrationForceGroups() == 2
    assert not np.allclose(*map(oracle.positions_of, replicas), atol=1e-5, rtol=0)


class Counting(mm.VerletIntegrator):
    def __init__(self) -> None:
        super().__init__(0.001)
        self.calls: list[int] = []

    def step(self, steps: int) -> None:
        self.calls.append(steps)
        super().step(steps)


def test_a_python_subclass_takes_its_own_steps() -> None:
    original = Counting()
    replicas = started(REFERENCE, gas(), original, 2)
    replicas.step(25)
    assert [(each.getIntegrator().calls, each.getStepCount()) for each in replicas] == 2 * [([25], 25)]
    assert original.calls == []
    assert copy.deepcopy(replicas[0].getIntegrator()).calls == [25]


def test_the_settings_of_enable_count(gpu: Target) -> None:
    sample = water()
    sample.force.setNonbondedMethod(mm.NonbondedForce.Ewald)
    assert engine_of(started(gpu, sample, langevin(), 1)[0]) == "openmm"
    fastnb.enable(always=True)
    assert engine_of(started(gpu, sample, langevin(), 1)[0]) == "fastnb"


def test_it_is_a_sequence() -> None:
    sample = gas()
    replicas = fastnb.Replicas(sample.system, langevin(), np.int64(3))
    assert [type(replica) for replica in replicas] == 3 * [mm.Context]
    assert replicas[1:] == [replicas[1], replicas[-1]]
    assert (
        replicas[0].getPlatform().getName() == mm.Context(sample.system, langevin()).getPlatform().getName()
    )
    assert replicas[0].getSystem().getNumParticles() == 2
    assert started(REFERENCE, sample, langevin()).energies([]).shape == (3, 0)


def test_bad_input() -> None:
    system, platform = gas().system, mm.Platform.getPlatform("Reference")
    for arguments, error, message in [
        ((system, langevin(), 0), mm.OpenMMException, r"from 1 to \d+, not 0"),
        ((system, langevin(), 10**9), mm.OpenMMException, r"from 1 to \d+, not 1000000000$"),
        ((system, langevin(), 2**32 + 1), OverflowError, "does not fit"),
        ((system, langevin(), 2.0), TypeError, "integer"),
        ((langevin(), system, 2), TypeError, "expected an openmm.System"),
        ((system, langevin(), 2, "Reference"), TypeError, "expected an openmm.Platform"),
        ((system, langevin(), 2, None, {"Precision": "mixed"}), mm.OpenMMException, "need a platform"),
        ((system, langevin(), 2, platform, {"Precision": "mixed"}), mm.OpenMMException, "Illegal property"),
        ((system, langevin(), 2, platform, {"DeviceIndex": 0}), TypeError, "must be a str"),
        ((mm.System(), langevin(), 2, platform), mm.OpenMMException, "no particles"),
        ((system, mm.RPMDIntegrator(2, 300, 1, 0.001), 2), mm.OpenMMException, "can't copy this integrator"),
    ]:
        with pytest.raises(error, match=message):
            fastnb.Replicas(*arguments)
    replicas = started(REFERENCE, gas(), langevin())
    with pytest.raises(ValueError, match="negative"):
        replicas.step(-1)
    with pytest.raises(mm.OpenMMException, match="no parameter 'x'"):
        replicas.energies([{"x": 1}])
    with pytest.raises(TypeError, match="can't be copied or pickled"):
        pickle.dumps(replicas)


SHORT_OF_MEMORY = """
import re, resource
import openmm as mm, fastnb

system = mm.System()
for _ in range(200_000):
    system.addParticle(1)
arguments = system, mm.VerletIntegrator(1)
# With more threads, OpenMM aborts if one of them can't start.
device = mm.Platform.getPlatform("CPU"), {"Threads": "1"}
used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (used + (200 << 20), resource.RLIM_INFINITY))
try:
    fastnb.Replicas(*arguments, 100, *device)
except mm.OpenMMException as error:
    print(error)
    # OpenMM never frees the Context that failed.
    print(len(fastnb.Replicas(*arguments, int(re.search(r"only (\\d+)", str(error))[1]) - 1, *device)))
"""


@pytest.mark.skipif("asan" in Path("/proc/self/maps").read_text(), reason="ASan needs the address space")
def test_too_many_for_the_memory() -> None:
    environment = os.environ | {"MALLOC_ARENA_MAX": "1"}  # an arena keeps its address space when it is empty
    output = subprocess.check_output(
        [sys.executable, "-c", SHORT_OF_MEMORY], env=environment, text=True
    ).splitlines()
    assert output[0].startswith(f"fastnb: there is room for only {int(output[1]) + 1} of the 100 replicas")


def test_replicas_under_a_barostat_each_keep_their_own_state(gpu: Target) -> None:
    """On CUDA they overlap, and a turn ends before each trial."""
    sample = water()
    sample.system.addForce(seeded_barostat(1, 7))
    replicas = fastnb.Replicas(
        sample.system, langevin(7), 3, mm.Platform.getPlatform(gpu.platform), gpu.properties
    )
    for index, replica in enumerate(replicas):
        replica.setPositions(sample.positions)
        replica.getIntegrator().step(index)
    replicas.step(45)
    assert [replica.getStepCount() for replica in replicas] == [45, 46, 47]
    assert len({oracle.box_of(replica)[0, 0] for replica in replicas}) == 3
    for replica in replicas:
        assert_matches(replica, oracle.evaluate(replica), oracle.stock(replica), gpu.tolerance)
