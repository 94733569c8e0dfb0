"""A CustomIntegrator's generated kernels follow OpenMM's interpreter, given the same noise."""

import contextlib

import molecules
import numpy as np
import openmm as mm
import pytest
from computations import DRIFT, KICK, custom
from harness import REFERENCE
from systems import seeded_barostat
from twins import FUSED, Twins, assert_same_state, kinetic_energy, motion, start

import fastnb

ON_DEVICE = "its energies and sums stay on the device"


def splitting():
    """As openmmtools writes "V R O R V"."""
    return custom(
        "addUpdateContextState",
        *("if changed = 1", "sigma = sqrt(kT/m)", "changed = 0", "endBlock"),
        *(*KICK, *DRIFT, "v = a*v + sqrt(1-a^2)*sigma*gaussian", "addConstrainVelocities", *DRIFT, *KICK),
        per_dof=("x1", "sigma"),
        changed=1,
        kT=2.5,
        a=0.98,
    )


def assert_same_variables(twins, tolerance=1e-5):
    own, stock = (context.getIntegrator() for context in twins)
    for index in range(stock.getNumGlobalVariables()):
        assert own.getGlobalVariable(index) == pytest.approx(stock.getGlobalVariable(index), rel=tolerance)
    for index in range(stock.getNumPerDofVariables()):
        actual, expected = (np.array(each.getPerDofVariable(index)) for each in (own, stock))
        np.testing.assert_allclose(actual, expected, rtol=tolerance, atol=tolerance)


def test_a_splitting_follows_stock(device):
    twins = Twins(device, molecules.solution(), splitting)
    twins.assert_follows(6, f"3 in all, move the atoms, {FUSED}")
    for context in twins:
        context.getIntegrator().setGlobalVariableByName("kT", 8)
        context.getIntegrator().setGlobalVariableByName("changed", 1)
        context.getIntegrator().setStepSize(0.001)
    twins.assert_follows(6)
    assert_same_variables(twins, 3e-4 if device.precision == "single" else 1e-5)


def test_a_step_takes_one_evaluation_and_sees_every_change(gpu):
    twins = Twins(gpu, molecules.with_restraints(molecules.solution()), splitting)
    twins.assert_follows(2)
    before = fastnb.describe(twins.own)[0].evaluations
    twins.own.getIntegrator().step(10)
    assert fastnb.describe(twins.own)[0].evaluations - before == 11
    twins.stock.getIntegrator().step(10)
    positions = motion(twins.stock)[0] + 0.02
    for change in (
        lambda context: context.setParameter("spring", 20000),
        lambda context: context.getState(forces=True, groups=0),
        lambda context: context.setPositions(positions),
    ):
        for context in twins:
            context.getIntegrator().step(1)
            change(context)
        twins.assert_follows(1)


def test_the_forces_change_with_an_accepted_trial_and_with_no_other(gpu):
    sample = molecules.solution()
    sample.system.addForce(seeded_barostat(1, 1))
    integrator = custom("x1 = f", "addUpdateContextState", "x2 = f", per_dof=("x1", "x2"))
    context, outcomes = start(gpu, sample, integrator), set()
    for _ in range(12):
        volume = context.getState().getPeriodicBoxVolume()
        before = fastnb.describe(context)[0].evaluations
        integrator.step(1)
        is_accepted = context.getState().getPeriodicBoxVolume() != volume
        assert (integrator.getPerDofVariable(0) != integrator.getPerDofVariable(1)) == is_accepted
        assert fastnb.describe(context)[0].evaluations - before <= 3 + is_accepted
        outcomes.add(is_accepted)
    assert outcomes == {False, True}


@pytest.mark.parametrize("out_of_plane", [False, True])
def test_sites_follow_the_constrained_positions(gpu, out_of_plane):
    sample = molecules.with_sites(molecules.solution(), out_of_plane)
    Twins(gpu, sample, splitting).assert_follows(6, "move the atoms")


def test_centres_with_many_leaves_keep_their_forces_and_variables(gpu):
    twins = Twins(gpu, molecules.with_large_stars(molecules.solution()), splitting)
    twins.assert_follows(6)
    assert_same_variables(twins)


def test_multiple_time_steps_keep_each_groups_forces(gpu):
    sample = molecules.solution()
    sample.force.setReciprocalSpaceForceGroup(1)
    molecules.force_of(sample.system, mm.HarmonicBondForce).setForceGroup(2)
    Twins(gpu, sample, lambda: mm.MTSIntegrator(0.004, [(1, 1), (0, 2), (2, 4)])).assert_follows(4)


def test_sums_energies_loops_and_parameters(gpu):
    def make():
        return custom(
            *("before = energy", "count = 0", "while count < 2", "count = count + 1"),
            *(KICK[0], *DRIFT, "endBlock"),
            *("twice += m*v*v", "if twice > 100", "spring = spring * 1.5", "dt = dt * 0.9", "endBlock"),
            *("work = work + energy - before", "addUpdateContextState"),
            kinetic="m*(v + dt*f/m/2)^2/2",
            before=0,
            count=0,
            twice=0,
            work=1e5,
        )

    twins = Twins(gpu, molecules.with_restraints(molecules.solution()), make)
    twins.assert_follows(3)
    twins.assert_follows(2)
    assert_same_variables(twins)
    assert twins.own.getParameter("spring") == twins.stock.getParameter("spring") == 500 * 1.5**5
    assert twins.own.getIntegrator().getStepSize() == twins.stock.getIntegrator().getStepSize()


def test_functions_and_names_that_look_like_code(gpu):
    def make():
        return custom(
            "result = cross(x, v) + dot(x, bundle) * vector(_y(x), _z(v), 3) + exp(-x^2) / (1 + abs(v))^3",
            "k = select(step(v), erf(x), min(x, 1e-60)) + (1 + x^2)^-0.5 + m^10 / 1e12"
            " + atan2(v, move) * 1e60 / big",
            per_dof=("bundle", "result", "k"),
            move=2,
            big=1e60,
        )

    own, reference = (start(target, molecules.solution(), make()) for target in (gpu, REFERENCE))
    reference.setVelocities(motion(own)[1])
    values = np.random.default_rng(1).normal(size=motion(own)[0].shape)
    for context in (own, reference):
        context.getIntegrator().setPerDofVariableByName("bundle", values)
        context.getIntegrator().step(1)
    assert fastnb.explain(own).integrator.engine == "fastnb"
    assert_same_variables((own, reference), 1e-9)


def test_the_groups_and_the_kinetic_energy_are_those_of_the_first_use(gpu):
    sample = molecules.solution()
    molecules.force_of(sample.system, mm.HarmonicBondForce).setForceGroup(1)
    twins = Twins(gpu, sample, splitting)
    for groups, expression in (({0}, "m*v*v"), ({0, 1}, "m*v*v/2")):
        for context in twins:
            context.getIntegrator().setIntegrationForceGroups(groups)
            context.getIntegrator().setKineticEnergyExpression(expression)
        twins.assert_follows(3)
    doubled = kinetic_energy(twins.own)
    twins.own.reinitialize(preserveState=True)
    assert kinetic_energy(twins.own) == pytest.approx(doubled / 2)


def test_what_it_cannot_express_is_left_to_openmm(gpu):
    twins = Twins(
        gpu,
        molecules.with_restraints(molecules.solution()),
        lambda: custom(DRIFT[0], "a = a + 1", "addConstrainPositions", a=0),
    )
    twins.assert_follows(1, "positions and their constraints", "openmm")


def test_a_faulty_expression_is_reported_as_in_stock(gpu):
    with pytest.raises(mm.OpenMMException, match="nknown variable"):
        kinetic_energy(start(gpu, molecules.solution(), custom("v = nonsense")))


def test_checkpoints_carry_the_variables_both_ways(gpu):
    twins = Twins(gpu, molecules.solution(), splitting)
    for source, destination in (list(twins), list(twins)[::-1]):
        source.getIntegrator().setGlobalVariableByName("a", 0.9)
        source.getIntegrator().step(3)
        destination.loadCheckpoint(source.createCheckpoint())
        assert_same_state(gpu, destination, source)
        assert_same_variables(twins, 1e-12)
        twins.assert_follows(3)


def nonequilibrium(tools):
    return tools.AlchemicalNonequilibriumLangevinIntegrator(
        {"spring": "500 + 4000*lambda"}, splitting="O { V R H R V } O", nsteps_neq=10
    )


def nose_hoover_chain(tools):
    return tools.NoseHooverChainVelocityVerletIntegrator(molecules.solution().system, num_mts=2)


def accelerated_md(_):
    return mm.DualAMDIntegrator(0.001, 0, 1000, 10000, 1000, 10000)


@pytest.mark.parametrize("make", [nonequilibrium, nose_hoover_chain, accelerated_md])
def test_published_integrators_follow_stock(gpu, make, monkeypatch):
    """Global computations share one generator, which each new Context seeds; so these run in turn."""
    tools = pytest.importorskip("openmmtools.integrators")
    monkeypatch.setenv("FASTNB_WHOLE_STEP", "stock-noise")
    contexts = []
    for whole_step in (True, False):
        integrator = make(tools)
        integrator.setRandomNumberSeed(7)
        contexts.append(start(gpu, molecules.with_restraints(molecules.solution()), integrator, whole_step))
        integrator.step(6)
    assert fastnb.explain(contexts[0]).integrator.engine == "fastnb"
    assert_same_state(gpu, *contexts)
    assert_same_variables(contexts, 2e-3)  # some are forces, summed in floats


@pytest.mark.parametrize("by_checkpoint", [False, True])
def test_new_velocities_keep_their_drift_after_a_failed_step(gpu, by_checkpoint):
    integrator = custom("addUpdateContextState", *KICK)
    context = start(gpu, molecules.solution(), integrator)
    context.setVelocities(motion(context)[1] + 1)
    state, checkpoint = context.getState(positions=True, velocities=True), context.createCheckpoint()
    expected = kinetic_energy(context)
    context.setPeriodicBoxVectors(*np.eye(3).tolist())
    with pytest.raises(mm.OpenMMException, match="less than twice"):
        integrator.step(1)
    context.loadCheckpoint(checkpoint) if by_checkpoint else context.setState(state)
    assert fastnb.explain(context).integrator.engine == "fastnb"
    assert kinetic_energy(context) == pytest.approx(expected)


def boosted():
    """Like a dual boost, it reads the energy of all groups and of one, and then the forces of each."""
    return custom(
        *("total = energy", "part = energy2", "count = count + 1", "addUpdateContextState"),
        *("if count < 4", "v = v + dt*f/m", "endBlock"),
        *(
            "if count >= 4",
            "v = v + dt*f2/m*(1 + sin(part/9)/2)",
            "v = v + dt*f0/m*(1 + total/1e5)",
            "endBlock",
        ),
        *DRIFT,
        total=0,
        part=0,
        count=0,
    )


@pytest.mark.parametrize("has_third_group", [False, True])
def test_each_group_is_evaluated_once_for_all_its_energies_and_forces(gpu, has_third_group):
    sample = molecules.with_restraints(molecules.solution())
    molecules.force_of(sample.system, mm.PeriodicTorsionForce).setForceGroup(2)
    molecules.force_of(sample.system, mm.CustomExternalForce).setForceGroup(5 * has_third_group)
    twins = Twins(gpu, sample, boosted)
    for _ in range(6):
        twins.assert_follows(1)
        assert_same_variables(twins)
    before = fastnb.describe(twins.own)[0].evaluations
    twins.own.getIntegrator().step(4)
    assert fastnb.describe(twins.own)[0].evaluations - before == 4
    twins.stock.getIntegrator().step(4)
    for context in twins:
        context.setParameter("spring", 9000)
    twins.assert_follows(2)
    assert_same_variables(twins)
    twins.own.setPositions(np.full_like(sample.positions, np.nan))
    with contextlib.suppress(mm.OpenMMException):
        twins.own.getIntegrator().step(1)
    assert np.isnan(twins.own.getIntegrator().getGlobalVariableByName("total"))


def test_derivatives_belong_to_their_groups(gpu):
    sample = molecules.solution()
    for group, stiffness in ((0, 1), (3, 7)):
        force = mm.CustomBondForce(f"{stiffness}*spring^2*r")
        force.addGlobalParameter("spring", 2)
        force.addEnergyParameterDerivative("spring")
        force.addBond(0, 30)
        force.setForceGroup(group)
        sample.system.addForce(force)
    integrator = custom(
        *("part = deriv(energy3, spring)", "total = deriv(energy, spring)", "x1 = deriv(energy3, spring)"),
        "spring = spring + 1",
        part=0,
        total=0,
    )
    context = start(gpu, sample, integrator)
    distance = np.linalg.norm(sample.positions[0] - sample.positions[30])
    for spring in (2, 3, 4):
        integrator.step(1)
        assert integrator.getGlobalVariableByName("part") == pytest.approx(14 * spring * distance, rel=1e-5)
        assert integrator.getGlobalVariableByName("total") == pytest.approx(16 * spring * distance, rel=1e-5)
        assert integrator.getPerDofVariable(0)[5][1] == pytest.approx(14 * spring * distance, rel=1e-5)
    assert fastnb.explain(context).integrator.engine == "fastnb"


def test_tabulated_functions_of_globals_follow_stock(gpu):
    def scheduled():
        integrator = custom(
            *(
                "n = n + 1",
                "a = a + ramp(n/3) + grid(n, 1) + wave(n)",
                "if ramp(n) > 1",
                "b = b + 1",
                "endBlock",
            ),
            "x1 = x1 + ramp(n/2)*grid(1, 0)/m",
            n=0,
            a=0,
            b=0,
        )
        integrator.addTabulatedFunction("ramp", mm.Continuous1DFunction([0, 1, 4, 2], 0, 3.5))
        integrator.addTabulatedFunction("grid", mm.Discrete2DFunction(7, 2, list(range(14))))
        integrator.addTabulatedFunction("wave", mm.Continuous1DFunction([1, 5, -2, 1], 0, 2.3, True))
        return integrator

    twins = Twins(gpu, molecules.solution(), scheduled)
    for context in twins:  # which counts until the first step
        context.getIntegrator().getTabulatedFunction(0).setFunctionParameters([0, 2, 3, 5], 0, 3.5)
    twins.assert_follows(6)
    assert_same_variables(twins)


def test_tabulated_functions_of_atoms_and_of_energies_follow_stock(device):
    """Some of the arguments lie outside the tables."""
    values = np.random.default_rng(2).normal(size=60).tolist()

    def tabulated():
        integrator = custom(
            "x1 = line(v) + wave(x) + plane(x, v) + space(x, v, m/8)",
            "x2 = list(floor(4*x - 1)) + grid(floor(x + 3), step(v))",
            "a = a + wave(energy/1000)",
            "v = v*(1 + line(a)/100) + line(v)/10",
            *DRIFT,
            per_dof=("x1", "x2"),
            a=0,
        )
        for name, function in {
            "line": mm.Continuous1DFunction([0, *values[:5], 0], -1.5, 1.5),
            "wave": mm.Continuous1DFunction([1, 5, -2, 1], 0, 2.3, True),
            "plane": mm.Continuous2DFunction(4, 5, values[:20], -1, 3, -3, 3),
            "space": mm.Continuous3DFunction(3, 4, 5, values, -1, 3, -4, 4, 0, 3),
            "list": mm.Discrete1DFunction(values[:6]),
            "grid": mm.Discrete2DFunction(10, 2, values[:20]),
        }.items():
            integrator.addTabulatedFunction(name, function)
        return integrator

    twins = Twins(device, molecules.solution(), tabulated)
    twins.assert_follows(2, ON_DEVICE)
    assert_same_variables(twins, 2e-3)


def test_derivatives_stay_on_the_device(gpu):
    """One has a part that the host computes, and one parameter has none at all."""
    sample = molecules.with_restraints(molecules.solution())
    molecules.force_of(sample.system, mm.PeriodicTorsionForce).setForceGroup(2)
    bond = mm.CustomBondForce("a^2*r + b*r^2")
    pairs = mm.CustomNonbondedForce("-b*1e-3/(r + 0.3)^6")
    pairs.setNonbondedMethod(pairs.CutoffPeriodic)
    pairs.setCutoffDistance(sample.force.getCutoffDistance())
    pairs.setUseLongRangeCorrection(True)
    for _ in sample.positions:
        pairs.addParticle([])
    for index in range(sample.force.getNumExceptions()):
        pairs.addExclusion(*sample.force.getExceptionParameters(index)[:2])
    bond.addBond(0, 30)
    bond.setForceGroup(3)
    for force, names in ((bond, "ab"), (pairs, "b")):
        for name in names:
            force.addGlobalParameter(name, 2)
            force.addEnergyParameterDerivative(name)
        sample.system.addForce(force)

    def integrating():
        return custom(
            *("work = work + deriv(energy, b)", "part = deriv(energy3, a)", "none = deriv(energy2, b)"),
            *("none = none + deriv(energy, spring)", "v = v + dt*f2/m*part/9", "v = v + dt*f0/m", *DRIFT),
            work=0,
            part=0,
            none=1,
        )

    twins = Twins(gpu, sample, integrating)
    twins.assert_follows(4, ON_DEVICE)
    assert_same_variables(twins, 1e-4)
    assert twins.own.getIntegrator().getGlobalVariableByName("none") == 0


def test_a_boost_follows_stock_with_sites_and_a_barostat(gpu, monkeypatch):
    """Global computations and barostats share one generator, so the two run in turn."""
    monkeypatch.setenv("FASTNB_WHOLE_STEP", "stock-noise")
    sample = molecules.with_sites(molecules.solution(), True)
    molecules.force_of(sample.system, mm.PeriodicTorsionForce).setForceGroup(2)
    sample.system.addForce(seeded_barostat(1, 3))
    contexts = []
    for whole_step in (True, False):
        integrator = boosted()
        integrator.setRandomNumberSeed(7)
        contexts.append(start(gpu, sample, integrator, whole_step))
        integrator.step(10)
    assert ON_DEVICE in fastnb.explain(contexts[0]).integrator.reason
    assert_same_state(gpu, *contexts)
    assert_same_variables(contexts, 1e-3)


def rescaling():
    """A thermostat of one sum, with a long chain of globals that follow from it."""
    return custom(
        *("addUpdateContextState", *KICK, *DRIFT, "twice += m*v*v", "scale = sqrt(target/twice)"),
        *(f"mean = 0.9*mean + scale/{count}" for count in range(1, 70)),
        *("v = v*(1 + (scale - 1)/5 + mean/1e4)", "work = work + energy/1e3 + min(scale, 1)^3"),
        twice=0,
        scale=1,
        mean=0,
        target=4000,
        work=0,
    )


def test_globals_that_follow_from_sums_and_energies_stay_on_the_device(gpu):
    twins = Twins(gpu, molecules.solution(), rescaling)
    twins.assert_follows(5, ON_DEVICE)
    assert_same_variables(twins, 1e-4)
    for context in twins:
        context.getIntegrator().step(1)
        context.getIntegrator().setGlobalVariableByName("mean", 90)
        context.getIntegrator().setGlobalVariableByName("target", 2000)
    twins.assert_follows(3)
    twins.stock.loadCheckpoint(twins.own.createCheckpoint())
    assert_same_variables(twins, 1e-12)


def test_reading_a_global_changes_nothing(gpu):
    ends = []
    for reads in (False, True):
        context = start(gpu, molecules.solution(), rescaling())
        integrator = context.getIntegrator()
        for _ in range(4):
            integrator.step(2)
            if reads:
                integrator.getGlobalVariableByName("work")
        ends.append([integrator.getGlobalVariableByName(name) for name in ("work", "mean", "twice")])
    assert ends[0] == pytest.approx(ends[1], rel=1e-5)


def test_a_condition_sees_what_the_device_computed(gpu):
    def metropolis():
        return custom(
            *("before = energy", "saved = x", *KICK, *DRIFT, "rise = energy - before"),
            *("if rise > limit", "x = saved", "v = -v", "rejected = rejected + 1", "limit = 1e9", "endBlock"),
            per_dof=("x1", "saved"),
            before=0,
            rise=0,
            limit=-1e9,
            rejected=0,
        )

    twins = Twins(gpu, molecules.solution(), metropolis)
    twins.assert_follows(4, ON_DEVICE)
    assert [each.getIntegrator().getGlobalVariableByName("rejected") for each in twins] == [1, 1]
