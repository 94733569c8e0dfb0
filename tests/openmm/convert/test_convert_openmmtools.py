"""Accelerating what openmmtools' AbsoluteAlchemicalFactory emits, and driving the result with its states."""

import openmm as mm
import oracle
import pytest
from convert_checks import routes, started
from convert_soft_cores import SOLUTE, base
from harness import REFERENCE, Target
from openmm import unit
from systems import Sample

import fastnb

alchemy = pytest.importorskip("openmmtools.alchemy")
states = pytest.importorskip("openmmtools.states")

LAMBDAS = [(1, 1), (1, 0.5), (1, 0), (0.8, 0), (0.45, 0), (0.1, 0), (0, 0)]
PATH = [{"lambda_sterics": sterics, "lambda_electrostatics": charges} for sterics, charges in LAMBDAS]


def made() -> Sample:
    sample, region = base(), alchemy.AlchemicalRegion(alchemical_atoms=SOLUTE)
    system = alchemy.AbsoluteAlchemicalFactory().create_alchemical_system(sample.system, region)
    return Sample(system, sample.positions)


def test_alchemical_state() -> None:
    sample = made()
    system = mm.XmlSerializer.clone(sample.system)
    fastnb.accelerate(system)
    state = alchemy.AlchemicalState.from_system(system)
    assert state == alchemy.AlchemicalState.from_system(sample.system)
    state.lambda_sterics, state.lambda_electrostatics = 0.4, 0.1
    with pytest.raises(alchemy.AlchemicalStateError):
        state.check_system_consistency(system)

    early, stock = started(REFERENCE, Sample(system, sample.positions)), started(REFERENCE, sample)
    state.apply_to_context(early)
    state.apply_to_context(stock)
    state.apply_to_system(system)
    state.check_system_consistency(system)
    for context in (early, started(REFERENCE, Sample(system, sample.positions))):
        assert oracle.evaluate(context).energy == pytest.approx(oracle.evaluate(stock).energy, abs=1e-3)
        assert fastnb.describe(context)[0].engine == "fastnb"


def reduced_potentials(sample: Sample, target: Target) -> tuple[list[float], mm.Context]:
    thermodynamic = states.ThermodynamicState(sample.system, 300 * unit.kelvin)
    compounds = [
        states.CompoundThermodynamicState(thermodynamic, [alchemy.AlchemicalState(**lambdas)])
        for lambdas in PATH
    ]
    context = target.context(
        compounds[0].get_system(remove_thermostat=True), mm.LangevinMiddleIntegrator(300, 1, 0.001)
    )
    context.setPositions(sample.positions)
    return states.ThermodynamicState.reduced_potential_at_states(context, compounds), context


def test_reduced_potentials(mixed: Target) -> None:
    sample = made()
    expected, _ = reduced_potentials(sample, REFERENCE)
    fastnb.accelerate(sample.system)
    actual, context = reduced_potentials(sample, mixed)
    assert actual == pytest.approx(expected, rel=mixed.tolerance)
    steps = [[row[i + 1] - row[i] for i in range(len(row) - 1)] for row in (actual, expected)]
    assert steps[0] == pytest.approx(steps[1], abs=100 * mixed.tolerance)
    assert set(routes(context)) == {"fastnb" if mixed.is_gpu else "openmm"}
    assert fastnb.describe(context)[0].engine == "fastnb"
