"""Divides a process's wall time among its phases."""

from collections.abc import Callable
from time import perf_counter

SET_UP, COMPILING, MINIMIZING, STEPPING, REST = PHASES = (
    "set-up",
    "compiling",
    "minimizing",
    "stepping",
    "the rest",
)

# Asking for the time spent compiling costs more than all else here, and no kernel is ready sooner than this.
_LEAST_COMPILE_SECONDS = 1e-3


class Stopwatch:
    """Each moment counts once. Where phases nest, or overlap in threads, it is the earliest one's."""

    def __init__(self, start: float, compile_seconds: Callable[[], float]) -> None:
        self.seconds = dict.fromkeys(PHASES, 0.0)
        self.active: list[str] = []
        self.otherwise = SET_UP  # the phase while none is active
        self._since, self._compile_seconds, self._compiled = start, compile_seconds, 0.0

    def catch_up(self) -> None:
        """Call it before each change of `active`."""
        now = perf_counter()
        elapsed, self._since = now - self._since, now
        if elapsed > _LEAST_COMPILE_SECONDS:
            before, self._compiled = self._compiled, self._compile_seconds()
            compiling = min(max(self._compiled - before, 0), elapsed)
            self.seconds[COMPILING] += compiling
            elapsed -= compiling
        for phase in self.active:  # unlike an index, this can't fail if another thread empties it
            self.seconds[phase] += elapsed
            return
        self.seconds[self.otherwise] += elapsed
