"""Carries an oracle's result from stock's Ewald split over to the prolate one, which `Auto` takes.

The two differ by the mesh's error, which would hide a lost pair. So the difference is measured, in fresh
Contexts on the Reference platform, and what remains must agree to rounding. On that platform this asserts
that the B-spline sum equals the oracle, so that sum may also stand for stock's when it is tightened.
"""

from collections.abc import Callable
from functools import cached_property

import numpy as np
import openmm as mm
import oracle
from oracle import Result
from systems import Array

import fastnb
from fastnb import FastNonbondedForce as Fast


def prolate_meshes(context: mm.Context) -> dict[int, fastnb.Mesh]:
    """By the index of the force."""
    records = fastnb.describe(context)
    return {each.index: each.mesh for each in records if each.mesh and each.mesh.method == "Prolate"}


def have_same_meshes(first: mm.Context, second: mm.Context) -> bool:
    return [*prolate_meshes(first).values()] == [*prolate_meshes(second).values()]


def evaluate_on_meshes_of(leader: mm.Context, context: mm.Context, groups: int = -1) -> Result:
    """The leader must have been evaluated in the Context's box."""
    result = oracle.evaluate(context, groups)
    if have_same_meshes(context, leader):
        return result
    take_meshes(context, leader)
    return oracle.evaluate(context, groups)


def take_meshes(context: mm.Context, leader: mm.Context) -> None:
    """Gives a Context the prolate meshes of another in the same box.

    A mesh is kept for as long as it fits, so it depends on the earlier boxes. This looks for an earlier box
    that leaves the leader's.
    """
    box, scales = oracle.box_of(context), np.ones(3)

    def visit(scales: Array | float) -> None:
        context.setPeriodicBoxVectors(*(box * scales).tolist())
        context.getState(energy=True)

    for _ in range(10):
        visit(1.3)  # which no mesh of this box fits, so that the next box gets a new one
        visit(scales)
        if have_same_meshes(context, leader):
            break
        wanted, found = (next(iter(prolate_meshes(each).values())).size for each in (leader, context))
        scales *= 1.01 ** np.sign(np.subtract(wanted, found))
    visit(1)
    assert have_same_meshes(context, leader), f"{prolate_meshes(context)}, not {prolate_meshes(leader)}"


class Splits:
    """Follows the positions, the box and the parameters of a Context, but no later update of its forces."""

    def __init__(self, leader: mm.Context) -> None:
        self.leader, self.system = leader, leader.getSystem()
        self.meshes = prolate_meshes(leader)
        if self.meshes:
            self._prolate = self._context(lambda force, _: force.setMeshMethod(Fast.Prolate))
            self._stock = self._context(self._take_stocks_mesh)

    def _take_stocks_mesh(self, force: Fast, index: int) -> None:
        force.setPMEParameters(*self.system.getForce(index).getPMEParametersInContext(self.leader))

    @cached_property
    def _converged(self) -> mm.Context:
        return self._context(lambda force, _: oracle.tighten(force, oracle.box_of(self.leader)))

    def _context(self, choose_mesh: Callable[[Fast, int], None]) -> mm.Context:
        system = mm.XmlSerializer.clone(self.system)
        while system.getNumForces():
            system.removeForce(0)
        for index in self.meshes:
            force = Fast(self.system.getForce(index))
            force.setMeshMethod(Fast.BSpline)
            choose_mesh(force, index)
            system.addForce(force)
        return mm.Context(system, mm.VerletIntegrator(0.001), mm.Platform.getPlatform("Reference"))

    def _evaluate(self, context: mm.Context, state: dict[str, float], groups: int) -> Result:
        context.setPeriodicBoxVectors(*oracle.box_of(self.leader).tolist())
        context.setPositions(oracle.positions_of(self.leader))
        for name in context.getParameters():
            context.setParameter(name, state.get(name, self.leader.getParameter(name)))
        if context is self._prolate:
            return evaluate_on_meshes_of(self.leader, context, groups)
        return oracle.evaluate(context, groups)

    def _moved(self, context: mm.Context, stock: Result, state: dict[str, float], groups: int) -> Result:
        new, old = (self._evaluate(each, state, groups) for each in (context, self._stock))
        return Result(stock.energy + (new.energy - old.energy), stock.forces + (new.forces - old.forces))

    def as_in_leader(self, stock: Result, state: dict[str, float], groups: int = -1) -> Result:
        return self._moved(self._prolate, stock, state, groups) if self.meshes else stock

    def converged(self, stock: Result, groups: int = -1) -> Result:
        return self._moved(self._converged, stock, {}, groups)
