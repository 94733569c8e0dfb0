"""Absorbing what openmmtools' AbsoluteAlchemicalFactory emits, and driving the result with its states."""

from collections.abc import Sequence

import openmm as mm
import oracle
import pytest
from convert_checks import fast_forces
from convert_soft_cores import SOLUTE, assert_absorbed, assert_same_along, base, report_on, stock_context
from harness import REFERENCE, Run, Target
from openmm import unit
from systems import Sample

import fastnb

alchemy = pytest.importorskip("openmmtools.alchemy")
states = pytest.importorskip("openmmtools.states")

LAMBDAS = [(1, 1), (1, 0.5), (1, 0), (0.8, 0), (0.45, 0), (0.1, 0), (0, 0)]
PATH = [{"lambda_sterics": sterics, "lambda_electrostatics": charges} for sterics, charges in LAMBDAS]
SHORT_PATH = [PATH[1], PATH[4], PATH[6]]


def region(atoms: Sequence[int] = SOLUTE, **options: object) -> object:
    return alchemy.AlchemicalRegion(alchemical_atoms=atoms, **options)


def made(regions: object = None, sample: Sample | None = None, **options: object) -> Sample:
    sample = sample or base()
    factory = alchemy.AbsoluteAlchemicalFactory(**options)
    return Sample(factory.create_alchemical_system(sample.system, regions or region()), sample.positions)


@pytest.mark.parametrize("annihilate", [False, True])
def test_path(target: Target, annihilate: bool) -> None:
    run = assert_absorbed(made(region(annihilate_sterics=annihilate)), PATH, target)
    assert [force.getName() for force in run.system.getForces()] == ["NonbondedForce", "CouplingGroup"]


@pytest.mark.parametrize("option", ["split_alchemical_forces", "disable_alchemical_dispersion_correction"])
@pytest.mark.parametrize("value", [False, True])
def test_factory_options(mixed: Target, option: str, value: bool) -> None:
    assert_absorbed(made(**{option: value}), SHORT_PATH, mixed)


def test_switch(mixed: Target) -> None:
    sample = base()
    sample.force.setUseSwitchingFunction(True)
    sample.force.setSwitchingDistance(0.65)
    assert_absorbed(made(sample=sample), SHORT_PATH, mixed)


def test_ewald(mixed: Target) -> None:
    assert_absorbed(made(sample=base(mm.NonbondedForce.Ewald)), SHORT_PATH[:2], mixed)


def test_other_soft_core(mixed: Target) -> None:
    knobs = {"softcore_alpha": 0.3, "softcore_a": 2, "softcore_b": 2, "softcore_c": 12}
    changes = [{"softcore_alpha": 0.7}, {"softcore_a": 1.5}, {"softcore_b": 1}, {"softcore_c": 4}]
    assert_absorbed(made(region(annihilate_sterics=True, **knobs)), [*SHORT_PATH, PATH[4], *changes], mixed)


def test_knobs_of_zero() -> None:
    assert_absorbed(made(), [PATH[4], {"softcore_a": 0}, {"softcore_b": 0}, PATH[0], PATH[6]])


@pytest.mark.parametrize(
    "atoms",
    [[300], [301], [0, 1], range(300, 303), range(400)],
    ids=["ion", "no epsilon", "cut", "water", "most"],
)
def test_regions(atoms: Sequence[int]) -> None:
    assert_absorbed(made(region(atoms)), SHORT_PATH[1:2])


def two_regions(**options: object) -> Sample:
    """An exception joins them, which the factory replaces with an exclusion."""
    regions = [region(name="one"), region(range(9, 15), name="two", annihilate_sterics=True)]
    return made(regions, **options)


@pytest.mark.parametrize("split", [False, True])
def test_two_regions(mixed: Target, split: bool) -> None:
    names = [f"lambda_{kind}_{name}" for kind in ("sterics", "electrostatics") for name in ("one", "two")]
    path = [dict(zip(names, row, strict=True)) for row in [(1, 1, 1, 1), (0.3, 0.8, 0, 0.5), (1, 0, 0.2, 0)]]
    assert_absorbed(two_regions(split_alchemical_forces=split), path, mixed)


def test_bonded_terms_stay() -> None:
    sample = base()
    bonds, angles, torsions = mm.HarmonicBondForce(), mm.HarmonicAngleForce(), mm.PeriodicTorsionForce()
    for first, second in ((1, 0), (0, 3), (3, 4)):
        bonds.addBond(first, second, 0.2, 100)
    angles.addAngle(1, 0, 3, 2, 50)
    torsions.addTorsion(1, 0, 3, 4, 2, 0.3, 5)
    for force in (bonds, angles, torsions):
        sample.system.addForce(force)
    sample = made(region(alchemical_bonds=True, alchemical_angles=True, alchemical_torsions=True), sample)
    assert len(report_on(sample).absorbed) == 4
    assert_same_along(sample, [PATH[4], {"lambda_bonds": 0.5, "lambda_angles": 0.2, "lambda_torsions": 0.7}])


@pytest.mark.parametrize(
    ("method", "options"),
    [
        (mm.NonbondedForce.PME, {"alchemical_pme_treatment": "direct-space"}),
        (mm.NonbondedForce.PME, {"alchemical_pme_treatment": "coulomb"}),
        (mm.NonbondedForce.CutoffPeriodic, {"alchemical_rf_treatment": "switched"}),
        (mm.NonbondedForce.CutoffPeriodic, {"alchemical_rf_treatment": "shifted"}),
        (mm.NonbondedForce.NoCutoff, {}),
    ],
)
def test_other_treatments_keep_their_electrostatics(method: int, options: dict[str, str]) -> None:
    sample = made(sample=base(method), **options)
    report = report_on(sample)
    assert len(report.absorbed) == 4, str(report)
    assert report.left
    assert_same_along(sample, SHORT_PATH)


def test_regions_that_ignore_each_other_without_exclusions() -> None:
    report = report_on(two_regions(alchemical_pme_treatment="direct-space"))
    assert not report.absorbed
    assert "would gain" in str(report)


def test_alchemical_state() -> None:
    sample = made()
    system = mm.XmlSerializer.clone(sample.system)
    fastnb.accelerate(system)
    state = alchemy.AlchemicalState.from_system(system)
    assert state == alchemy.AlchemicalState.from_system(sample.system)
    state.lambda_sterics, state.lambda_electrostatics = 0.4, 0.1
    with pytest.raises(alchemy.AlchemicalStateError):
        state.check_system_consistency(system)

    early, stock = stock_context(Sample(system, sample.positions)), stock_context(sample)
    state.apply_to_context(early)
    state.apply_to_context(stock)
    state.apply_to_system(system)
    state.check_system_consistency(system)
    for context in (early, stock_context(Sample(system, sample.positions))):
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


@pytest.mark.parametrize("split", [False, True])
def test_reduced_potentials(mixed: Target, split: bool) -> None:
    sample = made(split_alchemical_forces=split)
    expected, _ = reduced_potentials(sample, REFERENCE)
    actual, context = reduced_potentials(
        Sample(Run(mixed, sample, mesh=fastnb.FastNonbondedForce.BSpline).system, sample.positions), mixed
    )
    assert actual == pytest.approx(expected, rel=mixed.tolerance)
    steps = [[row[i + 1] - row[i] for i in range(len(row) - 1)] for row in (actual, expected)]
    assert steps[0] == pytest.approx(steps[1], abs=100 * mixed.tolerance)
    assert fast_forces(context.getSystem())[0].getNumCouplings() == 2
    assert fastnb.describe(context)[0].engine == "fastnb"
