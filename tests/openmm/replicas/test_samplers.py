"""The samplers on Replicas write what openmmtools' own write."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import openmm as mm
import pytest
from convert_soft_cores import SOLUTE, base
from harness import REFERENCE, Target
from openmm import unit
from systems import Sample, particles

import fastnb

pytest.importorskip("openmmtools")
from openmmtools import alchemy, cache, mcmc, multistate, states

from fastnb import samplers

STEPS = 3


def at(system: mm.System, kelvin: float = 300, **options: object) -> object:
    return states.ThermodynamicState(system, kelvin * unit.kelvin, **options)


def ions() -> Sample:
    positions = 0.4 * np.indices((2, 2, 2)).reshape(3, -1).T
    return particles(mm.NonbondedForce.CutoffPeriodic, 4 * [(1, 0.3, 1), (-1, 0.3, 1)], positions)


def alchemical_path() -> tuple[Sample, list[object]]:
    sample = base()
    region = alchemy.AlchemicalRegion(alchemical_atoms=SOLUTE)
    system = alchemy.AbsoluteAlchemicalFactory().create_alchemical_system(sample.system, region)
    path = []
    for sterics, charges, kelvin, bar in [(1, 1, 300, 1), (1, 0.3, 310, 100), (0.4, 0, 320, 1)]:
        lambdas = alchemy.AlchemicalState(lambda_sterics=sterics, lambda_electrostatics=charges)
        path.append(states.CompoundThermodynamicState(at(system, kelvin, pressure=bar * unit.bar), [lambdas]))
    return sample, path


def move(**options: object) -> object:
    return mcmc.LangevinDynamicsMove(**{"timestep": 0.5 * unit.femtosecond, "n_steps": STEPS} | options)


def run_on(target: Target, sampler: object) -> object:
    contexts = cache.ContextCache(mm.Platform.getPlatform(target.platform), target.properties or None)
    sampler.sampler_context_cache = sampler.energy_context_cache = contexts
    return sampler


def created(
    folder: Path,
    sample: Sample,
    ensembles: Sequence[object],
    target: Target = REFERENCE,
    kind: type = samplers.ReplicaExchangeSampler,
    unsampled: Sequence[object] = (),
    **options: object,
) -> object:
    defaults = {"mcmc_moves": move(), "number_of_iterations": 10, "online_analysis_interval": None}
    sampler = run_on(target, kind(**defaults | options))
    start = states.SamplerState(
        sample.positions * unit.nanometer, box_vectors=sample.system.getDefaultPeriodicBoxVectors()
    )
    reporter = multistate.MultiStateReporter(str(folder / "run.nc"), checkpoint_interval=1)
    starts = len(ensembles) * [start]
    sampler.create(list(ensembles), starts, reporter, unsampled_thermodynamic_states=list(unsampled))
    return sampler


def replicas_of(sampler: object) -> fastnb.Replicas | None:
    return sampler._fastnb_share.replicas


def stock_table(sampler: object, ensembles: Sequence[object], target: Target = REFERENCE) -> np.ndarray:
    contexts = run_on(target, multistate.MultiStateSampler()).energy_context_cache
    table = [states.reduced_potential_at_states(each, ensembles, contexts) for each in sampler.sampler_states]
    assert np.abs(table).min() > 1
    return np.array(table)


def stored(sampler: object) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The last iteration's reduced potentials, which of them count, and those of the unsampled states."""
    sampler._reporter.open("r")
    try:
        return tuple(map(np.asarray, sampler._reporter.read_energies(sampler.iteration)))
    finally:
        sampler._reporter.close()


def objections(caplog: pytest.LogCaptureFixture) -> list[str]:
    return [message for name, _, message in caplog.record_tuples if name == samplers.__name__]


def test_reduced_potentials_are_stocks(
    mixed: Target, tmp_path: Path, caplog: pytest.LogCaptureFixture
) -> None:
    sample, path = alchemical_path()
    fastnb.enable(always=True)
    sampler = created(tmp_path, sample, path, mixed)
    sampler.run(2)
    fastnb.disable()
    assert objections(caplog) == []
    for replica in replicas_of(sampler):
        assert fastnb.describe(replica)[0].evaluations >= 2 * STEPS
        assert replica.getStepCount() == 2 * STEPS
    table, expected = stored(sampler)[0], stock_table(sampler, path, mixed)
    assert table == pytest.approx(expected, abs=0.05)
    assert np.abs(np.diff(expected)).min() > 1


def test_each_replica_moves_in_its_own_state(tmp_path: Path) -> None:
    sample, path = alchemical_path()
    sampler = created(tmp_path, sample, path, kind=samplers.MultiStateSampler, mcmc_moves=move(n_steps=1))
    sampler._replica_thermodynamic_states[:] = [2, 0, 1]
    sampler._propagate_replicas()
    assert [
        (
            replica.getParameter("lambda_sterics"),
            replica.getParameter("MonteCarloPressure"),
            replica.getParameter("MonteCarloTemperature"),
            replica.getIntegrator().getTemperature()._value,
        )
        for replica in replicas_of(sampler)
    ] == [(0.4, 1, 320, 320), (1, 1, 300, 300), (1, 100, 310, 310)]


@pytest.mark.parametrize("kind", [mcmc.LangevinDynamicsMove, mcmc.LangevinSplittingDynamicsMove])
@pytest.mark.parametrize("reassign", [False, True])
def test_each_reaches_its_temperature(tmp_path: Path, kind: type, reassign: bool) -> None:
    positions = np.random.default_rng(1).uniform(0, 1.9, (1000, 3))
    sample = particles(mm.NonbondedForce.CutoffPeriodic, 1000 * [(0, 0.3, 0)], positions)
    friction = (0 if reassign else 5000) / unit.picosecond
    moves = kind(collision_rate=friction, n_steps=2, reassign_velocities=reassign)
    ensembles = [at(sample.system, kelvin) for kelvin in (100, 400)]
    sampler = created(tmp_path, sample, ensembles, kind=samplers.MultiStateSampler, mcmc_moves=moves)
    sampler.run(2)
    assert replicas_of(sampler)[1].getStepCount() == 4
    for end, ensemble in zip(sampler.sampler_states, ensembles, strict=True):
        assert end.kinetic_energy / ensemble.kT == pytest.approx(1500, abs=6 * np.sqrt(1500))
    assert abs(np.corrcoef([np.ravel(end.velocities._value) for end in sampler.sampler_states])[0, 1]) < 0.11


def test_surface_tension(tmp_path: Path) -> None:
    sample, barostat = ions(), mm.MonteCarloMembraneBarostat
    sample.system.addForce(barostat(1, 100, 300, barostat.XYIsotropic, barostat.ZFree, 1))
    ensembles = [at(sample.system, surface_tension=gamma * unit.bar * unit.nanometer) for gamma in (100, 900)]
    sampler = created(tmp_path, sample, ensembles)
    sampler.run(2)
    assert replicas_of(sampler) is not None
    assert stored(sampler)[0] == pytest.approx(stock_table(sampler, ensembles), abs=1e-6)


def test_locality_and_unsampled_states(tmp_path: Path) -> None:
    sample, other = ions(), ions()
    other.force.setCutoffDistance(0.95)
    ensembles, unsampled = [at(sample.system, kelvin) for kelvin in (300, 400, 500, 600)], [at(other.system)]
    sampler = created(
        tmp_path, sample, ensembles, kind=samplers.MultiStateSampler, unsampled=unsampled, locality=1
    )
    sampler.run(1)
    table, is_near, outside = stored(sampler)
    assert replicas_of(sampler) is not None
    assert is_near.sum(axis=1).tolist() == [2, 3, 3, 2]
    assert table * is_near == pytest.approx(stock_table(sampler, ensembles) * is_near, abs=1e-6)
    assert outside == pytest.approx(stock_table(sampler, unsampled), abs=1e-6)


@pytest.mark.parametrize("name", ["MultiStateSampler", "ReplicaExchangeSampler"])
@pytest.mark.parametrize("modules", [(samplers, multistate), (multistate, samplers)], ids=["ours", "stocks"])
def test_each_resumes_the_others_file(mixed: Target, tmp_path: Path, name: str, modules: tuple) -> None:
    sample = ions()
    ensembles = [at(sample.system, kelvin) for kelvin in (300, 330)]
    first = created(tmp_path, sample, ensembles, mixed, getattr(modules[0], name))
    first.run(2)
    options, positions = first.options, first.sampler_states[1].positions._value
    assert modules[0] is multistate or replicas_of(first)[1].getStepCount() == 2 * STEPS
    first._reporter.close()  # netCDF can crash on a file that is open twice, and a sampler may outlive `del`
    second = run_on(mixed, getattr(modules[1], name).from_storage(str(tmp_path / "run.nc")))
    assert (second.iteration, second.options) == (2, options)
    assert second.sampler_states[1].positions._value == pytest.approx(positions, abs=1e-6)
    second.run(1)
    assert modules[1] is multistate or replicas_of(second)[1].getStepCount() == STEPS
    assert stored(second)[0] == pytest.approx(stock_table(second, ensembles), abs=1e-3)
    assert b"fastnb" not in (tmp_path / "run.nc").read_bytes()


def test_a_nan_is_restarted(
    tmp_path: Path, monkeypatch: pytest.MonkeyPatch, caplog: pytest.LogCaptureFixture
) -> None:
    sample, step = ions(), fastnb.Replicas.step

    def spoiled(replicas: fastnb.Replicas, steps: int) -> None:
        replicas[1].setVelocities(np.full((8, 3), np.nan))
        step(replicas, steps)

    ensembles = 3 * [at(sample.system)]
    sampler = created(tmp_path, sample, ensembles)
    with monkeypatch.context() as patch:
        patch.setattr(fastnb.Replicas, "step", spoiled)
        sampler.run(1)
    sampler.run(1)
    assert objections(caplog) == ["fastnb: replica 1 failed, so openmmtools will restart its move"]
    assert stored(sampler)[0] == pytest.approx(stock_table(sampler, ensembles), abs=1e-6)


def test_a_lasting_nan_ends_the_run(gpu: Target, tmp_path: Path) -> None:
    sample, bond = ions(), mm.HarmonicBondForce()
    bond.addBond(0, 1, 0.9, 1)  # openmmtools looks at the energy, and a pair at a NaN distance has none
    sample.system.addForce(bond)
    sampler = created(tmp_path, sample, 2 * [at(sample.system)], gpu, mcmc_moves=move(n_restart_attempts=1))
    sampler._sampler_states[1].velocities = np.full((8, 3), np.nan) * unit.nanometer / unit.picosecond
    with pytest.raises(multistate.utils.SimulationNaNError, match="replica 1"):
        sampler.run(1)
    assert list((tmp_path / "nan-error-logs").glob("*replica1*"))


def test_an_equilibration_has_its_own_move(tmp_path: Path) -> None:
    sample = ions()
    sampler = created(tmp_path, sample, 2 * [at(sample.system)])
    sampler.equilibrate(1, mcmc.LangevinSplittingDynamicsMove(n_steps=7))
    assert replicas_of(sampler)[0].getStepCount() == 7
    sampler.run(1)
    assert replicas_of(sampler)[0].getTime()._value == pytest.approx(STEPS * 0.0005)


def test_a_replaced_system_is_seen(tmp_path: Path) -> None:
    sample, other = ions(), ions()
    other.force.setParticleParameters(0, 0.2, 0.3, 1)
    sampler = created(tmp_path, sample, 2 * [at(sample.system)])
    sampler.run(1)
    sampler._thermodynamic_states = ensembles = 2 * [at(other.system)]
    sampler.run(1)
    assert replicas_of(sampler)[0].getStepCount() == STEPS
    assert stored(sampler)[0] == pytest.approx(stock_table(sampler, ensembles), abs=1e-6)


class Shifted(states.ThermodynamicState):
    @classmethod
    def reduced_potential_at_states(cls, *arguments: object) -> list[float]:
        return [value + 1 for value in super().reduced_potential_at_states(*arguments)]


@pytest.mark.parametrize(
    "reason",
    ["different Systems", "own way", "does more than", "numbers of steps", "different integrators"],
)
def test_what_stays_with_openmmtools(tmp_path: Path, caplog: pytest.LogCaptureFixture, reason: str) -> None:
    np.random.seed(1)  # openmmtools draws the displacements from NumPy's global generator
    sample, other = ions(), ions()
    other.force.setCutoffDistance(0.95)
    second_state = {
        "different Systems": at(other.system),
        "own way": Shifted(sample.system, 300 * unit.kelvin),
    }
    second_move = {
        "does more than": mcmc.MCDisplacementMove(atom_subset=[0]),
        "numbers of steps": move(n_steps=1),
        "different integrators": mcmc.LangevinSplittingDynamicsMove(n_steps=STEPS),
    }
    ensembles = [at(sample.system), second_state.get(reason, at(sample.system))]
    sampler = created(tmp_path, sample, ensembles, mcmc_moves=[move(), second_move.get(reason, move())])
    sampler.run(2)
    (message,) = objections(caplog)
    assert reason in message
    assert replicas_of(sampler) is None
    assert stored(sampler)[0] == pytest.approx(stock_table(sampler, ensembles), abs=1e-6)


def test_a_subclass_keeps_its_own_methods(tmp_path: Path, caplog: pytest.LogCaptureFixture) -> None:
    class Biased(multistate.ReplicaExchangeSampler):
        def _compute_replica_energies(self, replica_id: int) -> tuple:
            near, outside = super()._compute_replica_energies(replica_id)
            return near + 5, outside

    class Mixed(samplers.ReplicasMixin, Biased):
        pass

    sample = ions()
    ensembles = 2 * [at(sample.system)]
    sampler = created(tmp_path, sample, ensembles, kind=Mixed)
    sampler.run(1)
    (message,) = objections(caplog)
    assert "its own _compute_replica_energies" in message
    assert replicas_of(sampler)[0].getStepCount() == STEPS
    assert stored(sampler)[0] == pytest.approx(stock_table(sampler, ensembles) + 5, abs=1e-6)
