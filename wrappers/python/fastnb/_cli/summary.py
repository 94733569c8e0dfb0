"""The summary at the end of `run`: the speed, where the wall time went, and what stayed with OpenMM.

It times the functions of OpenMM's extension module that OpenMM's classes call, so those classes stay as they
are. It adds no wait for the device: the job's own first wait after a step counts as stepping.
"""

import atexit
import contextlib
import ctypes
import functools
import os
import sys
import threading
import time
import weakref
from collections.abc import Callable
from typing import Any

import openmm
from openmm import _openmm

from .._explain import Explanation, explain
from .._library import library
from .._replicas import Replicas
from .leftovers import leftovers
from .stopwatch import COMPILING, MINIMIZING, PHASES, REST, SET_UP, STEPPING, Stopwatch

Function = Callable[..., Any]

# The calls that wait for queued steps.
_WAITS = ("getState", "setState", "setPositions", "setVelocities", "createCheckpoint", "loadCheckpoint")
_NOTABLE_SHARE = 0.25  # of the wall time
_NOTES = {
    COMPILING: "Compiled kernels are cached, so the next run of this job starts sooner",
    REST: "The rest is reporters, files and the script's own work between steps",
}

_step_size = _openmm.Integrator_getStepSize  # in ps, without the cost of a unit


def _compile_seconds() -> float:
    seconds = ctypes.c_double()
    library.fastnb_compile_seconds(seconds)
    return seconds.value


def _figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


class Summary:
    """Each method that takes a function returns one to put in that function's place."""

    def __init__(self, start: float) -> None:
        self.stopwatch = Stopwatch(start, _compile_seconds)
        self.steps, self.picoseconds = 0, 0.0
        self.has_varying_steps = self.has_queued_steps = False
        self.explanations: dict[Explanation, None] = {}
        # A Context is explained after its first use, which settles who computes what.
        self._unexplained: weakref.WeakSet[openmm.Context] = weakref.WeakSet()
        self._used: set[int] = set()  # the ids of integrators, since the latest Context was made
        self._lock = threading.Lock()

    def _explain(self, integrator: openmm.Integrator) -> None:
        with self._lock:
            self._used.add(id(integrator))
            contexts = [
                each for each in self._unexplained if getattr(each, "_integrator", None) is integrator
            ]
            self._unexplained -= contexts
        for context in contexts:
            with contextlib.suppress(openmm.OpenMMException):  # the job's own calls will say what is wrong
                self.explanations[explain(context)] = None

    def timed(self, phase: str, function: Function) -> Function:
        stopwatch = self.stopwatch

        @functools.wraps(function)
        def call(*arguments: Any, **keywords: Any) -> Any:
            stopwatch.catch_up()
            stopwatch.active.append(phase)
            if phase != SET_UP:
                stopwatch.otherwise = REST
            try:
                return function(*arguments, **keywords)
            finally:
                stopwatch.catch_up()
                stopwatch.active.remove(phase)

        return call

    def initializing(self, function: Function) -> Function:
        timed = self.timed(SET_UP, function)

        def initialize(context: openmm.Context, *arguments: Any) -> None:
            timed(context, *arguments)
            with self._lock:
                self._unexplained.add(context)
                self._used.clear()

        return initialize

    def minimizing(self, function: Function) -> Function:
        timed = self.timed(MINIMIZING, function)

        def minimize(context: openmm.Context, *arguments: Any) -> None:
            timed(context, *arguments)
            self._explain(context.getIntegrator())

        return minimize

    def stepping(self, function: Function) -> Function:
        """A script may call it for each step, so this is `timed` without the second call."""
        stopwatch, varies = self.stopwatch, function.__name__.startswith("Variable")
        catch_up, active, counts_steps = (
            stopwatch.catch_up,
            stopwatch.active,
            function.__name__.endswith("step"),
        )

        def step(integrator: openmm.Integrator, steps: Any) -> None:
            catch_up()
            active.append(STEPPING)
            try:
                function(integrator, steps)
            finally:
                catch_up()
                active.remove(STEPPING)
            if counts_steps and steps > 0:
                self.steps += int(steps)
                self.picoseconds += int(steps) * _step_size(integrator)
            self.has_queued_steps = True
            if id(integrator) not in self._used:
                stopwatch.otherwise = REST
                self.has_varying_steps |= varies
                self._explain(integrator)

        return step

    def stepping_together(self, function: Function) -> Function:
        timed = self.timed(STEPPING, function)

        @functools.wraps(function)
        def step(batch: Replicas, steps: int) -> None:
            before = self.steps, self.picoseconds  # integrators that step in Python count their own steps too
            timed(batch, steps)
            integrators = [context.getIntegrator() for context in batch]
            self.steps = before[0] + int(steps) * len(integrators)
            self.picoseconds = before[1] + int(steps) * sum(map(_step_size, integrators))
            self.has_queued_steps = True
            for integrator in integrators:
                if id(integrator) not in self._used:
                    self.has_varying_steps |= hasattr(integrator, "stepTo")
                    self._explain(integrator)

        return step

    def waiting(self, function: Function) -> Function:
        timed = self.timed(STEPPING, function)

        def call(*arguments: Any) -> Any:
            is_first, self.has_queued_steps = self.has_queued_steps, False
            return (timed if is_first else function)(*arguments)

        return call

    def _speed(self, wall: float) -> str:
        if self.has_varying_steps:
            return "steps of varying size"
        if not self.steps:
            return "no steps"
        stepping, overall = (
            86.4 * self.picoseconds / each for each in (self.stopwatch.seconds[STEPPING], wall)
        )
        return (
            f"{_figure(self.picoseconds / 1000)} ns in {self.steps:,} step{'s' * (self.steps > 1)}, "
            f"at {_figure(stepping)} ns/day while stepping and {_figure(overall)} overall"
        )

    def __str__(self) -> str:
        self.stopwatch.catch_up()
        seconds = self.stopwatch.seconds
        wall = sum(seconds.values())
        lines = [
            f"fastnb's summary: {self._speed(wall)}",
            f"{wall:.1f} s of wall time: " + ", ".join(f"{phase} {seconds[phase]:.1f}" for phase in PHASES),
            *(note for phase, note in _NOTES.items() if seconds[phase] > _NOTABLE_SHARE * wall),
            *leftovers(self.explanations),
        ]
        return "\n  ".join(lines)


def _print_at_exit(summary: Summary, process: int) -> None:
    """Not in a fork, which has its parent's figures, nor below a traceback, unless that is of Ctrl-C."""
    has_failed = not isinstance(getattr(sys, "last_value", KeyboardInterrupt()), KeyboardInterrupt)
    if summary.explanations and os.getpid() == process and not has_failed:
        with contextlib.suppress(OSError, ValueError, AttributeError):  # the job may have closed them
            sys.stdout.flush()
        with contextlib.suppress(OSError, ValueError, AttributeError):
            sys.stderr.write(f"{summary}\n")


@functools.cache
def start_summary() -> None:
    summary = Summary(getattr(sys.modules.get("_fastnb_hook"), "START", time.perf_counter()))

    def replace(owner: Any, name: str, wrap: Callable[[Function], Function]) -> None:
        if name in vars(owner):
            setattr(owner, name, wrap(vars(owner)[name]))

    replace(_openmm, "new_Context", functools.partial(summary.timed, SET_UP))
    for name in ("Context_swiginit", "Context_reinitialize"):
        replace(_openmm, name, summary.initializing)
    replace(_openmm, "LocalEnergyMinimizer_minimize", summary.minimizing)
    for name in [name for name in vars(_openmm) if name.endswith(("Integrator_step", "Integrator_stepTo"))]:
        replace(_openmm, name, summary.stepping)
    for name in _WAITS:
        replace(_openmm, f"Context_{name}", summary.waiting)
    replace(library, "fastnb_context_create_checkpoint", summary.waiting)
    for kind in Replicas.__mro__:
        replace(kind, "step", summary.stepping_together)
        replace(kind, "minimize", functools.partial(summary.timed, MINIMIZING))
    atexit.register(_print_at_exit, summary, os.getpid())
