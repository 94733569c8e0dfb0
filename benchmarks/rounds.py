"""Times an action in rounds, so that several can take turns."""

import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass, field

import openmm


def wait_for(context: openmm.Context) -> None:
    context.getState(positions=True)


@dataclass
class Case:
    """Each call of `action` does this many `units` of work, such as steps."""

    context: openmm.Context
    action: Callable[[], object]
    units: int = 1
    calls: int = 1  # in a round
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
        self.rounds.append(self.seconds_for(self.calls) / (self.calls * self.units) * 1e6)

    @property
    def microseconds(self) -> float:
        """The mean, so that rare costs count."""
        return statistics.mean(self.rounds)
