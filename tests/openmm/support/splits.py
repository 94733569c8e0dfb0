"""Carries an oracle's result from stock's Ewald split over to the prolate one, which `Auto` takes.

The two differ by the mesh's error, which would hide a lost pair. So the difference is measured, in fresh
Contexts on the Reference platform, and what remains must agree to rounding. On that platform this asserts
that the B-spline sum equals the oracle, so that sum may also stand for stock's when it is tightened.
"""

from collections.abc import Callable
from functools import cached_property

import openmm as mm
import oracle
from oracle import Result

import fastnb
from fastnb import FastNonbondedForce as Fast


class Splits:
    """Follows the positions, the box and the parameters of a Context, but no later update of its forces."""

    def __init__(self, leader: mm.Context) -> None:
        self.leader, self.system = leader, leader.getSystem()
        self.meshes = {
            record.index: record.mesh
            for record in fastnb.describe(leader)
            if record.mesh and record.mesh.method == "Prolate"
        }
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
        return oracle.evaluate(context, groups)

    def _moved(self, context: mm.Context, stock: Result, state: dict[str, float], groups: int) -> Result:
        new, old = (self._evaluate(each, state, groups) for each in (context, self._stock))
        return Result(stock.energy + (new.energy - old.energy), stock.forces + (new.forces - old.forces))

    def as_in_leader(self, stock: Result, state: dict[str, float], groups: int = -1) -> Result:
        return self._moved(self._prolate, stock, state, groups) if self.meshes else stock

    def converged(self, stock: Result, groups: int = -1) -> Result:
        return self._moved(self._converged, stock, {}, groups)

    def are_leaders_meshes(self) -> bool:
        """After `as_in_leader`. A mesh that has followed other boxes may differ from a fresh one."""
        return not self.meshes or [r.mesh for r in fastnb.describe(self._prolate)] == [*self.meshes.values()]
