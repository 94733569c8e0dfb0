"""What a script may do with a Context, as the rules of a state machine."""

import math
import os
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext

import numpy as np
import openmm as mm
import oracle
import pytest
from harness import REFERENCE, Target, assert_as_accurate, assert_close, enabled
from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)
from oracle import box_of, evaluate, plain, positions_of
from splits import evaluate_on_meshes_of
from systems import CUTOFF, EDGE, Array, Sample, mixture, nonbonded, seeded_langevin, with_offsets

import fastnb

SOLUTE = range(450, 453)
PLAIN_WATERS = slice(160, 216)  # molecules that may trade places
MESH_ERROR = 50  # kJ/mol; the energy of this lattice is off by about 20 in stock

LONG = int(os.environ.get("FASTNB_TEST_HISTORIES", "0"))
SEED_NUMBERS = range(LONG or 1)

Edit = Callable[[mm.System], object]


def run_histories(make: Callable[[], RuleBasedStateMachine], first_seed: int | str, count: int = 3) -> None:
    run_state_machine_as_test(
        seed(first_seed)(make),
        settings=settings(
            max_examples=count,
            stateful_step_count=50 if LONG else 25,
            phases=[Phase.generate],  # shrinking would make thousands of Contexts
            database=None,
            deadline=None,
            suppress_health_check=list(HealthCheck),
        ),
    )


def between(low: float, high: float) -> st.SearchStrategy[float]:
    """The ends are likely too."""
    return st.sampled_from(np.linspace(low, high, 6).tolist())


OXYGENS = st.sampled_from([0, 3, 300, 303, 600, 645])
STATES = st.dictionaries(st.sampled_from(["a", "b", "sterics"]), between(0, 1))


def add_soft_core(sample: Sample) -> None:
    force = sample.force
    soft = mm.CustomNonbondedForce(
        "4*sqrt(epsilon1*epsilon2)*sterics*y*(y-1); y=1/(0.5*(1-sterics)+(2*r/(sigma1+sigma2))^6)"
    )
    soft.setNonbondedMethod(soft.CutoffPeriodic)
    soft.setCutoffDistance(CUTOFF)
    soft.addGlobalParameter("sterics", 1)
    soft.addEnergyParameterDerivative("sterics")
    soft.addPerParticleParameter("sigma")
    soft.addPerParticleParameter("epsilon")
    for i in range(force.getNumParticles()):
        soft.addParticle(force.getParticleParameters(i)[1:])
    for i in range(force.getNumExceptions()):
        soft.addExclusion(*force.getExceptionParameters(i)[:2])
    soft.addInteractionGroup(SOLUTE, [i for i in range(force.getNumParticles()) if i not in SOLUTE])
    for i in SOLUTE:
        force.setParticleParameters(i, 0, 1, 0)
    sample.system.addForce(soft)


def has_spring(system: mm.System) -> bool:
    return isinstance(system.getForce(system.getNumForces() - 1), mm.CustomBondForce)


def toggle_spring(system: mm.System) -> None:
    if has_spring(system):
        system.removeForce(system.getNumForces() - 1)
        return
    spring = mm.CustomBondForce("1000*a*r^2")
    spring.addGlobalParameter("a", 0.25)
    spring.addBond(600, 601)
    system.addForce(spring)


def toggle_correction(system: mm.System) -> None:
    nonbonded(system).setUseDispersionCorrection(not nonbonded(system).getUseDispersionCorrection())


def toggle_group(system: mm.System) -> None:
    force = system.getForce(system.getNumForces() - 1)
    force.setForceGroup(3 - force.getForceGroup())


def mesh_of(context: mm.Context) -> fastnb.Mesh:
    (record,) = fastnb.describe(context)
    assert record.engine == "fastnb"
    return record.mesh


class History(RuleBasedStateMachine):
    """`system` is the script's. `seen` is a stock one, without the edits that the Context has yet to take."""

    def __init__(self, target: Target, accelerates: bool) -> None:
        super().__init__()
        self.target, self.accelerates = target, accelerates
        self.pending: list[Edit] = []
        self.checkpoints: list[tuple[bytes, Array, dict[str, float]]] = []
        self.actions = 0

    @initialize(has_stocks_mesh=st.booleans(), period=st.integers(1, 3))
    def start(self, has_stocks_mesh: bool, period: int) -> None:
        """Results are compared after each `period` actions, so that changes also pile up unevaluated."""
        sample = with_offsets(mixture())
        # Its change of sigma would make a clash at most values of `b`, and a GPU's forces saturate.
        sample.force.setExceptionParameterOffset(2, "b", 402, 0.02, 0, 0)
        sample.force.addGlobalParameter("sterics", 1)
        sample.force.setUseDispersionCorrection(True)
        if has_stocks_mesh:
            sample.force.setPMEParameters(3.285, 20, 20, 20)
        if not self.accelerates:
            add_soft_core(sample)
        self.period, self.seen = period, sample.system
        self.system = self._for_this_engine()
        integrator = seeded_langevin(300, 50, 0.0005)
        with self._on_this_engine():
            self.context = self.target.context(self.system, integrator)
        self.context.setPositions(sample.positions)

    def _for_this_engine(self) -> mm.System:
        system = mm.XmlSerializer.clone(self.seen)
        if self.accelerates:
            fastnb.accelerate(system)
        return system

    def _on_this_engine(self) -> AbstractContextManager[None]:
        return nullcontext() if self.accelerates else enabled()

    def _at_this_state(self, system: mm.System) -> mm.Context:
        context = REFERENCE.context(system)
        context.setState(self.context.getState(positions=True, velocities=True, parameters=True))
        return context

    def _fresh(self) -> mm.Context:
        with self._on_this_engine():
            return self._at_this_state(self._for_this_engine())

    def _compare(self) -> None:
        tolerance = self.target.tolerance
        actual, stock_context = evaluate(self.context), self._at_this_state(self.seen)
        stock, mesh = evaluate(stock_context), mesh_of(self.context)
        assert fastnb.describe(self.context)[0].evaluations > 0
        if not self.accelerates:
            slopes = [
                each.getState(parameterDerivatives=True).getEnergyParameterDerivatives()["sterics"]
                for each in (self.context, stock_context)
            ]
            assert slopes[0] == pytest.approx(slopes[1], rel=10 * tolerance, abs=100 * tolerance)
        if mesh.method == "BSpline":
            assert_close(actual, stock, tolerance)
            return
        truth, fresh_context = oracle.converged(stock_context), self._fresh()
        assert_as_accurate(actual, stock, truth, tolerance)
        evaluate(fresh_context)
        fresh_mesh = mesh_of(fresh_context)
        assert math.prod(mesh.size) <= 2 * math.prod(fresh_mesh.size), f"{mesh}, not {fresh_mesh}"
        assert_close(actual, evaluate_on_meshes_of(self.context, fresh_context), tolerance)

    def _compare_energies(self, tolerance: float) -> None:
        expected = evaluate(self._at_this_state(self.seen)).energy
        assert evaluate(self.context).energy == pytest.approx(expected, rel=tolerance, abs=MESH_ERROR)

    @invariant()
    def answers_as_a_fresh_context(self) -> None:
        self.actions += 1
        if self.actions % self.period == 0:
            self._compare()

    # Updates. One would also carry a pending change of the dispersion correction, in part.

    def can_update(self) -> bool:
        return toggle_correction not in self.pending

    def _update(self, index: int, change: Callable[[mm.Force], object]) -> None:
        change(self.seen.getForce(index))
        change(self.system.getForce(index))
        self.system.getForce(index).updateParametersInContext(self.context)

    @precondition(can_update)
    @rule(particle=OXYGENS, charge=between(-1, 0), sigma=between(0.25, 0.32), epsilon=between(0, 1))
    def update_particle(self, particle: int, charge: float, sigma: float, epsilon: float) -> None:
        charge *= epsilon > 0  # a bare charge would collapse onto a hydrogen
        self._update(0, lambda force: force.setParticleParameters(particle, charge, sigma, epsilon))

    @precondition(can_update)
    @rule(first=st.sampled_from([0, 6, 117]), charges=between(-0.2, 0.2), epsilon=between(0.1, 0.5))
    def update_exception(self, first: int, charges: float, epsilon: float) -> None:
        values = (first + 2, first + 1, first + 2, charges, 0.12, epsilon)
        self._update(0, lambda force: force.setExceptionParameters(*values))

    @precondition(lambda self: not self.accelerates)
    @rule(particle=st.sampled_from([3, *SOLUTE]), sigma=between(0.1, 0.3), epsilon=between(0, 1))
    def update_soft_core(self, particle: int, sigma: float, epsilon: float) -> None:
        self._update(1, lambda force: force.setParticleParameters(particle, [sigma, epsilon]))

    @rule(state=STATES)
    def set_parameters(self, state: dict[str, float]) -> None:
        for name, value in state.items():
            self.context.setParameter(name, value)

    # Extreme values, and their return.

    @precondition(can_update)
    @rule(particle=OXYGENS, values=st.sampled_from([(1e4, 0.3, 0.6), (-100, 0.3, 0.6), (-0.8, 0.3, 1e8)]))
    def visit_extreme_parameters(self, particle: int, values: tuple[float, float, float]) -> None:
        before = nonbonded(self.seen).getParticleParameters(particle)
        self._update(0, lambda force: force.setParticleParameters(particle, *values))
        self._compare_energies(2e-3)  # the force on a huge charge is mostly the mesh's error, in stock too
        self._update(0, lambda force: force.setParticleParameters(particle, *before))

    @rule(value=st.sampled_from([20, 1e4, math.nan, -100]))
    def visit_extreme_global(self, value: float) -> None:
        """The last two have no energy. A FastNonbondedForce refuses them."""
        before = self.context.getParameter("a")
        self.context.setParameter("a", value)
        if self.accelerates and not value > 0:
            with pytest.raises(mm.OpenMMException):
                evaluate(self.context)
        else:
            assert math.isfinite(evaluate(self.context).energy) == (value > 0)
        self.context.setParameter("a", before)

    @rule(distance=st.sampled_from([0.1, 0.01, math.nan]))
    def visit_a_clash(self, distance: float) -> None:
        before = positions_of(self.context)
        clash = before.copy()
        clash[633:636] = before[636:639] + distance * np.array([0.6, 0.48, 0.64])
        self.context.setPositions(clash)
        if distance > 0:
            self._compare_energies(1e-2)
        else:
            assert math.isnan(evaluate(self.context).energy)
        self.context.setPositions(before)

    @rule(edges=st.sampled_from([(8, 8, 8), (EDGE, EDGE, 20), (1.5, EDGE, EDGE)]))
    def visit_an_extreme_box(self, edges: tuple[float, float, float]) -> None:
        """The last is refused."""
        before = self.context.getState(positions=True)
        self.context.setPeriodicBoxVectors(*np.diag(edges).tolist())
        if min(edges) > 2 * CUTOFF:
            evaluate(self.context)
        else:
            with pytest.raises(mm.OpenMMException, match="less than twice"):
                evaluate(self.context)
        self.context.setState(before)

    # Boxes, positions and steps. Stock's Reference platform is no oracle in a small triclinic box.

    @rule(factors=st.tuples(*3 * [between(0.97, 1.3)]))
    def scale_the_box(self, factors: tuple[float, float, float]) -> None:
        edges, molecules = EDGE * np.array(factors), positions_of(self.context).reshape(-1, 3, 3)
        molecules += molecules[:, :1] * (edges / box_of(self.context).diagonal() - 1)
        self.context.setPeriodicBoxVectors(*np.diag(edges).tolist())
        self.context.setPositions(molecules.reshape(-1, 3))

    @rule(shift=st.integers(1, 55), cells=st.integers(-2, 2))
    def trade_places(self, shift: int, cells: int) -> None:
        molecules = positions_of(self.context).reshape(-1, 3, 3)
        moved = np.roll(molecules[PLAIN_WATERS], shift, axis=0)
        molecules[PLAIN_WATERS] = moved + cells * box_of(self.context)[0]
        self.context.setPositions(molecules.reshape(-1, 3))

    @rule(steps=st.sampled_from([1, 2, 10, 35]))
    def step(self, steps: int) -> None:
        self.context.getIntegrator().step(steps)

    # Edits of the System, and checkpoints.

    @rule(edit=st.sampled_from([toggle_spring, toggle_correction, toggle_group]))
    def edit_the_system(self, edit: Edit) -> None:
        edit(self.system)
        self.pending.append(edit)

    @precondition(lambda self: self.pending)
    @rule()
    def reinitialize(self) -> None:
        while self.pending:
            self.pending.pop(0)(self.seen)
        with self._on_this_engine():
            self.context.reinitialize(preserveState=True)

    @rule()
    def save_a_checkpoint(self) -> None:
        context = self.context
        self.checkpoints.append(
            (context.createCheckpoint(), positions_of(context), dict(context.getParameters()))
        )

    @precondition(lambda self: self.checkpoints)
    @rule(number=st.integers(0, 9))
    def load_a_checkpoint(self, number: int) -> None:
        checkpoint, positions, parameters = self.checkpoints[number % len(self.checkpoints)]
        self.context.loadCheckpoint(checkpoint)
        assert np.allclose(positions_of(self.context), positions, rtol=0, atol=1e-6)
        assert dict(self.context.getParameters()) == parameters

    # Queries. While the System has edits that the Context lacks, one may refuse, but not be wrong.

    def _ask(self, query: Callable[..., mm.unit.Quantity], *arguments: object) -> Array | None:
        try:
            return plain(query(self.context, *arguments))
        except mm.OpenMMException as error:
            if self.pending and "since the Context was made; reinitialize it" in str(error):
                return None
            raise

    @rule(states=st.lists(STATES, min_size=1, max_size=3), groups=st.sampled_from([-1, 1 << 0, 1 << 3]))
    def ask_for_state_energies(self, states: list[dict[str, float]], groups: int) -> None:
        actual = self._ask(fastnb.state_energies, states, groups)
        if actual is None:
            return
        stock, present = self._at_this_state(self.seen), dict(self.context.getParameters())
        for state, energy in zip(states, actual, strict=True):
            for context in (stock, self.context):
                for name, value in (present | state).items():
                    context.setParameter(name, value)
            assert energy == pytest.approx(evaluate(self.context, groups).energy, rel=1e-5, abs=0.05)
            slack = 0.05 if mesh_of(self.context).method == "BSpline" else MESH_ERROR
            assert energy == pytest.approx(evaluate(stock, groups).energy, rel=1e-5, abs=slack)
        self.set_parameters(present)

    @precondition(lambda self: self.accelerates)
    @rule()
    def ask_for_the_pressure(self) -> None:
        actual, fresh = self._ask(fastnb.pressure_tensor), self._fresh()
        if actual is None:
            return
        evaluate_on_meshes_of(self.context, fresh)
        expected = plain(fastnb.pressure_tensor(fresh))
        assert np.abs(actual - expected).max() <= 10 * self.target.tolerance * max(
            np.abs(expected).max(), 1000
        )
