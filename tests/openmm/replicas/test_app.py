"""fastnb.app.ReplicaExchangeSampler, against OpenMM's class of that name."""

import random
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import openmm as mm
import pytest
from harness import REFERENCE, Target
from openmm import app, unit
from systems import mixture, seeded_langevin, with_offsets

import fastnb

HAS_SAMPLER = hasattr(app, "ReplicaExchangeSampler")
needs_sampler = pytest.mark.skipif(not HAS_SAMPLER, reason="OpenMM has had the sampler since 8.6")
pytestmark = pytest.mark.filterwarnings("error:fastnb")

COUNT = 12
STATES = {
    "temperature": [{"temperature": kelvin * unit.kelvin} for kelvin in (300, 340, 380)],
    "parameter": [{"k": k} for k in (100.0, 130.0, 160.0)],
    "both": [{"temperature": kelvin, "k": k} for kelvin, k in ((300, 100.0), (340, 100.0), (380, 150.0))],
    "groups": [{"groups": {0: 1.0, 1: weight}} for weight in (1.0, 0.9, 0.8)],
}


def topology_of(system: mm.System) -> app.Topology:
    topology = app.Topology()
    residue = topology.addResidue("X", topology.addChain())
    for _ in range(system.getNumParticles()):
        topology.addAtom("O", app.element.oxygen, residue)
    return topology


def oscillators(integrator: mm.Integrator | None = None) -> app.Simulation:
    """Without friction there is no noise, so two samplers can be compared step for step."""
    system, well, bonds = mm.System(), mm.CustomExternalForce("k*(x^2+y^2+z^2)/2"), mm.HarmonicBondForce()
    well.addGlobalParameter("k", 100)
    for _ in range(COUNT):
        well.addParticle(system.addParticle(10))
    bonds.addBond(0, 1, 0.3, 100)
    bonds.setForceGroup(1)
    system.addForce(well)
    system.addForce(bonds)
    integrator = integrator or seeded_langevin(300, 0, 0.02)
    simulation = app.Simulation(topology_of(system), system, integrator, mm.Platform.getPlatform("Reference"))
    simulation.context.setPositions(np.random.default_rng(1).normal(0, 0.15, (COUNT, 3)))
    simulation.context.setVelocitiesToTemperature(300, 1)
    return simulation


def both() -> tuple[Any, Any]:
    return app.ReplicaExchangeSampler, fastnb.app.ReplicaExchangeSampler


def summary_of(sampler: Any) -> list[float]:
    numbers = [sampler.currentIteration, sampler.simulation.currentStep, *sampler.replicaStateIndex]
    numbers += np.ravel(sampler.replicaStateEnergy.value_in_unit(unit.kilojoule_per_mole)).tolist()
    for state in sampler.replicaConformation:
        numbers += [state.getTime()._value, state.getStepCount(), *dict(state.getParameters()).values()]
        numbers += np.ravel([state.getPositions(True)._value, state.getVelocities(True)._value]).tolist()
    return numbers


def assert_same_history(script: Callable[[Any], None], states: list[dict[str, Any]]) -> None:
    histories, orders = [], set()
    for kind in both():
        random.seed(5)
        sampler, history = kind(states, oscillators(), 7), []
        sampler.reporters.append(lambda each, history=history: history.extend(summary_of(each)))
        sampler.reporters.append(lambda each: orders.add(tuple(each.replicaStateIndex)))
        script(sampler)
        histories.append(history + summary_of(sampler))
    assert len(orders) > 1
    assert histories[1] == pytest.approx(histories[0], abs=1e-9)


@pytest.mark.skipif(HAS_SAMPLER, reason="this OpenMM has the sampler")
def test_an_older_openmm_is_named() -> None:
    with pytest.raises(mm.OpenMMException, match=r"OpenMM 8\.6 and later, but this is OpenMM 8\.[45]"):
        fastnb.app.ReplicaExchangeSampler(STATES["parameter"], oscillators(), 1)


@needs_sampler
@pytest.mark.parametrize("name", STATES)
def test_it_follows_openmms_sampler(name: str) -> None:
    assert issubclass(*reversed(both()))
    assert_same_history(lambda sampler: sampler.simulate(6), STATES[name])


def update_a_force(sampler: Any) -> None:
    bonds = sampler.simulation.system.getForce(1)
    bonds.setBondParameters(0, 0, 1, 0.2, 150)
    bonds.updateParametersInContext(context=sampler.simulation.context)


def add_a_bond(sampler: Any) -> None:
    sampler.simulation.system.getForce(1).addBond(2, 3, 0.3, 80)
    sampler.simulation.context.reinitialize(preserveState=True)


def replace_a_conformation(sampler: Any) -> None:
    sampler.replicaConformation[0] = sampler.replicaConformation[2]


CHANGES = {
    "step size": lambda sampler: sampler.simulation.integrator.setStepSize(0.01),
    "groups": lambda sampler: sampler.simulation.integrator.setIntegrationForceGroups({0}),
    "steps": lambda sampler: setattr(sampler, "stepsPerIteration", 3),
    "one replica": lambda sampler: sampler.simulateReplica(1, 5),
    "update": update_a_force,
    "reinitialize": add_a_bond,
    "conformation": replace_a_conformation,
}


@needs_sampler
@pytest.mark.parametrize("name", CHANGES)
def test_changes_between_iterations_reach_the_replicas(name: str) -> None:
    def script(sampler: Any) -> None:
        sampler.simulate(3)
        CHANGES[name](sampler)
        sampler.simulate(3)

    assert_same_history(script, STATES["both"])


@needs_sampler
@pytest.mark.parametrize("order", [(0, 1), (1, 0), (1, 1)])
def test_either_resumes_the_others_files(order: tuple[int, int], tmp_path: Path) -> None:
    def files_of(order: tuple[int, int], folder: Path) -> dict[str, np.ndarray]:
        random.seed(5)
        for part, index in enumerate(order):
            sampler = both()[index](STATES["both"], oscillators(), 7)
            options = {"energy": True, "volume": True, "checkpoints": True, "trajectoryFormat": "dcd"}
            sampler.reporters.append(
                app.ReplicaExchangeReporter(str(folder), 1, sampler, True, True, resume=part > 0, **options)
            )
            sampler.simulate(3)
            sampler.reporters.clear()  # which closes the files
        tables = {
            file.name: np.loadtxt(file, delimiter=",", skiprows=int(file.name == "log.csv"))
            for file in folder.glob("*.csv")
        }
        last_frame = 3 * (4 * COUNT + 8)
        for file in folder.glob("*.dcd"):
            data = file.read_bytes()
            tables[file.name] = np.append(np.frombuffer(data[-last_frame:], np.float32), len(data))
        return tables

    expected, actual = files_of((0, 0), tmp_path / "stock"), files_of(order, tmp_path / "ours")
    assert actual.keys() == expected.keys()
    assert len(actual) == 9
    assert actual["log.csv"][:, 1].tolist() == [7, 14, 21, 28, 35, 42]
    for name, table in expected.items():
        assert actual[name] == pytest.approx(table, abs=1e-5), name


@needs_sampler
@pytest.mark.parametrize("reinitialize", [False, True])
def test_each_state_gets_its_ensemble(reinitialize: bool) -> None:
    """An oscillator's mean potential energy is kT/2 for each coordinate."""
    random.seed(2)
    simulation = oscillators(seeded_langevin(300, 4, 0.05))
    simulation.system.removeForce(1)
    simulation.context.reinitialize(preserveState=True)
    sampler = fastnb.app.ReplicaExchangeSampler(STATES["both"], simulation, 20, reinitialize)
    sampler.simulate(10)
    energies: list[list[float]] = [[], [], []]

    def report(_: Any) -> None:
        for replica, state in enumerate(sampler.replicaStateIndex):
            energies[state].append(sampler.replicaStateEnergy[replica][state]._value)

    sampler.reporters.append(report)
    sampler.simulate(300)
    expected = 1.5 * COUNT * 0.00831446 * np.array([300, 340, 380])
    assert np.mean(energies, axis=1) == pytest.approx(expected, rel=0.07)  # 4 standard errors


@needs_sampler
def test_energies_are_those_of_the_conformations(mixed: Target) -> None:
    sample = with_offsets(mixture())
    platform = mm.Platform.getPlatform(mixed.platform)
    simulation = app.Simulation(
        topology_of(sample.system), sample.system, seeded_langevin(300, 5), platform, mixed.properties
    )
    simulation.context.setPositions(sample.positions)
    states = [{"temperature": 300 + 50 * a, "a": a} for a in (0.2, 0.21, 0.22)]
    sampler = fastnb.app.ReplicaExchangeSampler(states, simulation, 11)
    sampler.simulate(2)
    for replica in sampler._followers.replicas:
        assert fastnb.explain(replica).integrator.engine == ("fastnb" if mixed.is_gpu else "openmm")
        assert not mixed.is_gpu or platform.getPropertyValue(replica, "Precision") == "mixed"
    assert simulation.currentStep == 22
    if mixed.is_gpu:  # where the replicas have fastnb's mesh
        fastnb.enable(always=True)
    lone = REFERENCE.context(sample.system)
    for conformation, row in zip(sampler.replicaConformation, sampler.replicaStateEnergy._value, strict=True):
        lone.setState(conformation)
        expected = fastnb.state_energies(lone, [{"a": state["a"]} for state in states])._value
        assert row == pytest.approx(expected, abs=0.1)
        assert np.diff(row) == pytest.approx(np.diff(expected), abs=0.03)


@needs_sampler
def test_a_nan_leaves_the_conformations() -> None:
    sampler = fastnb.app.ReplicaExchangeSampler(STATES["temperature"], oscillators(), 7)
    sampler.simulate(1)
    good, context = list(sampler.replicaConformation), sampler.simulation.context
    context.setVelocities(np.full((COUNT, 3), np.nan))
    sampler.replicaConformation[1] = context.getState(positions=True, velocities=True)
    with pytest.raises(mm.OpenMMException, match=r"replica 1 stopped: .*NaN"):
        sampler.simulate(1)
    sampler.replicaConformation[1] = good[1]
    sampler.simulate(1)
    assert sampler.currentIteration == 2
    assert [state.getStepCount() for state in sampler.replicaConformation] == 3 * [14]


@needs_sampler
def test_a_compound_integrator_is_followed() -> None:
    compound = mm.CompoundIntegrator()
    compound.addIntegrator(mm.VerletIntegrator(0.001))
    compound.addIntegrator(mm.CustomIntegrator(0.002))
    sampler = fastnb.app.ReplicaExchangeSampler(STATES["temperature"], oscillators(compound), 10)
    sampler.simulate(1)
    compound.getIntegrator(0).setStepSize(0.003)
    sampler.simulate(1)
    assert [state.getTime()._value for state in sampler.replicaConformation] == pytest.approx(3 * [0.04])


@needs_sampler
def test_openmms_loop_runs_what_replicas_cannot() -> None:
    calls = []

    class Own(fastnb.app.ReplicaExchangeSampler):
        def simulateReplica(self, index: int, steps: int | None = None) -> None:
            calls.append(index)
            super().simulateReplica(index, steps)

    with pytest.warns(UserWarning, match="take turns in one Context: simulateReplica is overridden"):
        Own(STATES["parameter"], oscillators(), 1).simulate(2)
    assert calls == [0, 1, 2, 0, 1, 2]

    simulation, thermostat = oscillators(), mm.AndersenThermostat(300, 1)
    thermostat.setRandomNumberSeed(1)
    simulation.system.addForce(thermostat)
    simulation.context.reinitialize(preserveState=True)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        sampler = fastnb.app.ReplicaExchangeSampler(STATES["temperature"], simulation, 3)
        sampler.simulate(2)
    assert ["AndersenThermostat has a fixed seed" in str(each.message) for each in caught] == [True]
    assert simulation.currentStep == 6
