"""Times whole MD steps on both engines, in alternating rounds."""

import statistics
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import openmm

from .._describe import Description, describe, time_stages
from .._replicas import Replicas
from .._swig import copy_of
from .accuracy import converged, finite_result_in, rms
from .enabled import Decision, enabled, enabled_context
from .platforms import Target
from .samples import Configuration, Sample, configuration_of, plain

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
    integrator: str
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


def default_integrator(sample: Sample) -> openmm.Integrator:
    step_ps = 0.002 if sample.system.getNumConstraints() else 0.0005
    return openmm.LangevinMiddleIntegrator(_TEMPERATURE, 1, step_ps)


def _context(sample: Sample, integrator: openmm.Integrator, target: Target) -> openmm.Context:
    context = target.context(sample.system, copy_of(integrator))
    sample.configuration.apply_to(context)
    finite_result_in(context, sample)
    return context


def _temperature_of(integrator: openmm.Integrator) -> float:
    return (
        float(plain(integrator.getTemperature())) if hasattr(integrator, "getTemperature") else _TEMPERATURE
    )


class TimedRun:
    """`step` advances all of `contexts`. The figures are those of the last."""

    def __init__(
        self,
        sample: Sample,
        contexts: Sequence[openmm.Context],
        step: Callable[[int], None],
        round_seconds: float,
    ) -> None:
        self.sample = sample
        self.contexts, self.context, self.step = contexts, contexts[-1], step
        for seed, context in enumerate(contexts, 1):
            context.setVelocitiesToTemperature(_temperature_of(context.getIntegrator()), seed)
        self.us_per_step: list[float] = []

        self._seconds_for(2)  # compiles the kernels
        steps = 1
        while (seconds := self._seconds_for(steps)) < round_seconds / 4:
            steps *= 2
        self.steps = max(2, round(steps * round_seconds / seconds))
        self._start = self.context.getTime()
        self.step_ps = 0.0  # the mean over the rounds, since an integrator may vary it

    def _seconds_for(self, steps: int) -> float:
        begin = time.perf_counter()
        self.step(steps)
        for context in self.contexts:
            context.getState(positions=True)  # waits for the device
        return time.perf_counter() - begin

    def time_round(self) -> None:
        self.us_per_step.append(self._seconds_for(self.steps) / self.steps * 1e6)
        simulated = float(plain(self.context.getTime() - self._start))
        self.step_ps = round(simulated / (self.steps * len(self.us_per_step)), 9)

    def ns_per_day(self) -> float:
        # The mean, so that rare costs such as reordering the atoms count.
        return 86400e6 / statistics.mean(self.us_per_step) * self.step_ps / 1000

    def configuration(self) -> Configuration:
        """Errors are measured where the run has got to, so that they include that of an aged pair list."""
        return configuration_of(self.context.getState(positions=True, parameters=True))

    def figures(self) -> EngineFigures:
        forces = finite_result_in(self.context, self.sample).forces
        error = rms(forces - converged(self.sample, self.configuration()).forces)
        return EngineFigures(self.ns_per_day(), self.steps, self.us_per_step, error)

    def describe_with_stages(self) -> list[Description]:
        time_stages(self.context)
        self.step(max(2, self.steps // 4))
        return describe(self.context)


def _time_replicas(
    sample: Sample, integrator: openmm.Integrator, target: Target, count: int, always: bool, seconds: float
) -> ReplicaFigures:
    platform = openmm.Platform.getPlatform(target.platform)
    with enabled(always):
        replicas = Replicas(sample.system, integrator, count, platform, target.properties)
    for context in replicas:
        sample.configuration.apply_to(context)
    run = TimedRun(sample, replicas, replicas.step, seconds / _ROUNDS)
    for _ in range(_ROUNDS):
        run.time_round()
    return ReplicaFigures(count, run.figures())


def measure(
    sample: Sample,
    integrator: openmm.Integrator,
    target: Target,
    seconds: float,
    most_replicas: int,
    tick: Callable[[], object],
) -> Measurement:
    """Calls `tick` as often as `tick_count` says."""
    fast_context, decision = enabled_context(lambda: _context(sample, integrator, target))
    replicas: list[ReplicaFigures] = []
    for count in reversed(replica_counts(most_replicas)):  # too many are refused before anything is timed
        replicas.insert(
            0, _time_replicas(sample, integrator, target, count, decision.always is not None, seconds)
        )
        tick()
    runs = []
    for context in (_context(sample, integrator, target), fast_context):
        runs.append(TimedRun(sample, [context], context.getIntegrator().step, seconds / _ROUNDS))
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
        integrator=type(integrator).__name__,
        step_fs=1000 * run.step_ps,
        stock=stock,
        fastnb=fast,
        ratio=fast.ns_per_day / stock.ns_per_day,
        forces=run.describe_with_stages(),
        explanation=decision,
        replicas=replicas,
    )
