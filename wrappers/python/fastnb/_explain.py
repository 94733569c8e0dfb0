"""Says who computes each Force of a Context and its steps, and why."""

from dataclasses import dataclass

import openmm

from ._library import address, library
from ._report import Record, read_report


@dataclass(frozen=True)
class Assignment:
    """`engine` is "fastnb" or "openmm". `advice` says what would gain more, and may be empty.

    `is_costly` marks a part that stays with OpenMM, and takes much of a step's time or holds up the rest.
    """

    name: str
    engine: str
    reason: str
    advice: str
    is_pair_force: bool = False
    is_costly: bool = False

    def __str__(self) -> str:
        advice = f"\n  to gain more: {self.advice}" if self.advice else ""
        cost = "" if self.engine == "fastnb" else " (costly)" if self.is_costly else " (cheap)"
        return f"{self.name} runs on {self.engine}: {self.reason}{cost}{advice}"


@dataclass(frozen=True)
class Explanation:
    """`forces` are in the order that the System had when the Context was made."""

    forces: tuple[Assignment, ...]
    integrator: Assignment
    builds_host_list: bool

    def __str__(self) -> str:
        lines = [f"Force {index}: {force}" for index, force in enumerate(self.forces)]
        host_list = "its own neighbour list" if self.builds_host_list else "no neighbour list"
        return "\n".join([*lines, str(self.integrator), f"OpenMM builds {host_list}."])


def _read(record: Record) -> tuple[Assignment, bool]:
    name, engine, reason, advice = map(record.text, ("name", "engine", "reason", "advice"))
    is_pair_force, is_costly = (record.integer(field) != 0 for field in ("is_pair_force", "is_costly"))
    assignment = Assignment(name, engine, reason, advice, is_pair_force, is_costly)
    return assignment, record.integer("builds_host_list") != 0


def explain(context: openmm.Context) -> Explanation:
    """Who computes each Force and the integrator's steps, why, and what would gain more. Print it."""
    records = read_report(library.fastnb_explain, address(context, openmm.Context), _read)
    return Explanation(tuple(force for force, _ in records[:-1]), *records[-1])
