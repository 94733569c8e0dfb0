"""Times several actions side by side, in alternating rounds."""

import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass, field

import openmm

import fastnb

ROUNDS = 3


def wait_for(context: openmm.Context) -> None:
    context.getState(positions=True)


def list_builds(context: openmm.Context) -> int | None:
    lists = [record.pair_list for record in fastnb.describe(context) if record.pair_list]
    return sum(pairs.builds for pairs in lists) if lists else None


@dataclass
class Case:
    """Each call of `action` does this many `units` of work, such as steps."""

    name: str
    context: openmm.Context
    action: Callable[[], object]
    units: int = 1
    calls: int = 1  # in a round
    builds: int | None = None
    rounds: list[float] = field(default_factory=list)  # microseconds a unit

    def seconds_for(self, calls: int) -> float:
        wait_for(self.context)
        begin = time.perf_counter()
        for _ in range(calls):
            self.action()
        wait_for(self.context)
        return time.perf_counter() - begin

    def fit_to(self, seconds: float) -> None:
        """Also the warm-up. An action that takes longer than `seconds` is called once in a round."""
        self.seconds_for(1)  # compiles the kernels
        while (taken := self.seconds_for(self.calls)) < seconds / 4:
            self.calls *= 2
        self.calls = max(1, round(self.calls * seconds / taken))

    def time_round(self) -> None:
        before = list_builds(self.context)
        self.rounds.append(self.seconds_for(self.calls) / (self.calls * self.units) * 1e6)
        if before is not None:
            self.builds = (self.builds or 0) + list_builds(self.context) - before

    @property
    def microseconds(self) -> float:
        """The mean, so that rare costs count."""
        return statistics.mean(self.rounds)


def compare(title: str, cases: list[Case], seconds: float) -> None:
    """Prints a table, with each time also as a multiple of the first case's."""
    for case in cases:
        case.fit_to(seconds)
    for case in cases * ROUNDS:
        case.time_round()
    print(f"\n{title:48} {'us':>10} {'ratio':>8} {'count':>7} {'builds':>6}  rounds")
    for case in cases:
        print(
            f"{case.name:48} {case.microseconds:10.1f} {case.microseconds / cases[0].microseconds:8.3f} "
            f"{ROUNDS * case.calls * case.units:7} {'-' if case.builds is None else case.builds:>6} ",
            *(f"{value:.1f}" for value in case.rounds),
        )
