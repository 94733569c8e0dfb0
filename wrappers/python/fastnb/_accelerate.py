"""Converts a System."""

from dataclasses import dataclass

import openmm

from ._library import address, library
from ._report import Record, read_report


@dataclass(frozen=True)
class ForceOutcome:
    """What `accelerate` did with one force.

    `index` is its own in the System, or its holder's. No force moves, so `new_index` is the same.
    """

    index: int
    name: str
    reason: str
    new_index: int


@dataclass(frozen=True)
class AccelerationReport:
    """The stock forces that `accelerate` converted, and the pair forces that it left. `absorbed` is empty."""

    converted: tuple[ForceOutcome, ...]
    absorbed: tuple[ForceOutcome, ...]
    left: tuple[ForceOutcome, ...]

    def __str__(self) -> str:
        lines = [
            f"{verb} force {force.index} ({force.name}): {force.reason}"
            for verb, forces in (("Converted", self.converted), ("Left", self.left))
            for force in forces
        ]
        return "\n".join(lines) or "The System has no nonbonded force"


def _outcome(record: Record) -> tuple[bool, ForceOutcome]:
    index = record.integer("index")
    return bool(record.integer("converted")), ForceOutcome(
        index, record.text("name"), record.text("reason"), index
    )


def accelerate(system: openmm.System) -> AccelerationReport:
    """Turns each NonbondedForce into a FastNonbondedForce, in place.

    The System's Custom pair forces stay as they are, and run on this engine as under `enable(always=True)`.
    """
    outcomes = read_report(library.fastnb_accelerate, address(system, openmm.System), _outcome)
    converted = tuple(outcome for is_converted, outcome in outcomes if is_converted)
    left = tuple(outcome for is_converted, outcome in outcomes if not is_converted)
    return AccelerationReport(converted, (), left)
