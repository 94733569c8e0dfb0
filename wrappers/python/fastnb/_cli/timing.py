"""Times whole MD steps on both engines, in alternating rounds."""

import statistics
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import openmm

from .._describe import Description, describe, time_stages
from .._replicas import Replicas
from .accuracy import converged, finite_result_in, result_in, rms
from .enabled import Decision, enabled, enabled_context
from .platforms import Target
from .samples import Sample, configuration_of

_ROUNDS = 3
_TEMPERATURE = 300  # K


@dataclass(frozen=True)
class EngineFigures:
    ns_per_day: float
    steps_per_round: int
    us_per_step: list[float]
    force_error: float


@dataclass(frozen=True)
class ReplicaFigures:
    count: int
    each: EngineFigures

    @property
    def total_ns_per_day(self) -> float:
        return self.count * self.each.ns_per_day


@dataclass(frozen=True)
class Measurement:
    """The fields are the keys of the JSON output."""

    name: str
    particles: int
    device: str
    step_fs: float
    stock: EngineFigures
    fastnb: EngineFigures
    ratio: float
    forces: list[Description]
    explanation: Decision
    replicas: list[ReplicaFigures]


def replica_counts(most: int) -> list[int]:
    """The powers of two below `most`, and `most` itself."""
    return sorted({min(2**power, most) for power in range(most.bit_length() + 1)} - {0})


def tick_count(most_replicas: int) -> int:
    """For each engine: the start, the rounds and the force error. One more for each count of replicas."""
    return 2 * (1 + _ROUNDS + 1) + len(replica_counts(most_replicas))


def _step_ps(sample: Sample) -> float:
    return 0.002 if sample.system.getNumConstraints() else 0.0005


def _integrator(sample: Sample) -> openmm.Integrator:
    return openmm.LangevinMiddleIntegrator(_TEMPERATURE, 1, _step_ps(sample))


def _context(sample: Sample, target: Target) -> openmm.Context:
    context = target.context(sample.system, _integrator(sample))
    sample.configuration.apply_to(context)
    finite_result_in(context, sample)
    return context


class _TimedRun:
    """`step` advances all of `contexts`. The figures are those of the last."""

    def __init__(
        self,
        sample: Sample,
        contexts: Sequence[openmm.Context],
        step: Callable[[int], None],
        round_seconds: float,
    ) -> None:
        self.sample = sample
        self.step_ps = _step_ps(sample)
        self.contexts, self.context, self.step = contexts, contexts[-1], step
        for seed, context in enumerate(contexts, 1):
            context.setVelocitiesToTemperature(_TEMPERATURE, seed)
        self.us_per_step: list[float] = []

        self._seconds_for(2)  # compiles the kernels
        steps = 1
        while (seconds := self._seconds_for(steps)) < round_seconds / 4:
            steps *= 2
        self.steps = max(2, round(steps * round_seconds / seconds))

    def _seconds_for(self, steps: int) -> float:
        begin = time.perf_counter()
        self.step(steps)
        for context in self.contexts:
            context.getState(positions=True)  # waits for the device
        return time.perf_counter() - begin

    def time_round(self) -> None:
        self.us_per_step.append(self._seconds_for(self.steps) / self.steps * 1e6)

    def figures(self) -> EngineFigures:
        # Where the run has got to, so that the error includes that of an aged pair list.
        forces = result_in(self.context).forces
        state = self.context.getState(positions=True, parameters=True)
        error = rms(forces - converged(self.sample, configuration_of(state)).forces)
        # The mean, so that rare costs such as reordering the atoms count.
        steps_per_day = 86400e6 / statistics.mean(self.us_per_step)
        return EngineFigures(steps_per_day * self.step_ps / 1000, self.steps, self.us_per_step, error)

    def describe_with_stages(self) -> list[Description]:
        time_stages(self.context)
        self.step(max(2, self.steps // 4))
        return describe(self.context)


def _time_replicas(
    sample: Sample, target: Target, count: int, always: bool, seconds: float
) -> ReplicaFigures:
    platform = openmm.Platform.getPlatform(target.platform)
    with enabled(always):
        replicas = Replicas(sample.system, _integrator(sample), count, platform, target.properties)
    for context in replicas:
        sample.configuration.apply_to(context)
    run = _TimedRun(sample, replicas, replicas.step, seconds / _ROUNDS)
    for _ in range(_ROUNDS):
        run.time_round()
    return ReplicaFigures(count, run.figures())


def measure(
    sample: Sample, target: Target, seconds: float, most_replicas: int, tick: Callable[[], object]
) -> Measurement:
    """Calls `tick` as often as `tick_count` says."""
    fast_context, decision = enabled_context(lambda: _context(sample, target))
    replicas: list[ReplicaFigures] = []
    for count in reversed(replica_counts(most_replicas)):  # too many are refused before anything is timed
        replicas.insert(0, _time_replicas(sample, target, count, decision.always is not None, seconds))
        tick()
    runs = []
    for context in (_context(sample, target), fast_context):
        runs.append(_TimedRun(sample, [context], context.getIntegrator().step, seconds / _ROUNDS))
        tick()
    for run in runs * _ROUNDS:
        run.time_round()
        tick()
    figures = []
    for run in runs:
        figures.append(run.figures())
        tick()
    (stock, fast), run = figures, runs[1]
    device = run.context.getPlatform().getPropertyValue(run.context, "DeviceName") if target.is_gpu else "CPU"
    return Measurement(
        name=sample.name,
        particles=sample.system.getNumParticles(),
        device=device,
        step_fs=1000 * run.step_ps,
        stock=stock,
        fastnb=fast,
        ratio=fast.ns_per_day / stock.ns_per_day,
        forces=run.describe_with_stages(),
        explanation=decision,
        replicas=replicas,
    )
