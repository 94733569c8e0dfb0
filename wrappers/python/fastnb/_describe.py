"""Shows what computes the nonbonded forces of a Context."""

from dataclasses import dataclass

import openmm

from ._library import address, library
from ._report import Record, read_report

_STAGES = ("copies", "sort", "search", "pairs", "spread", "transform", "gather", "bonded", "update")


@dataclass(frozen=True)
class Mesh:
    """A reciprocal-space mesh. `method` is "BSpline" or "Prolate"."""

    method: str
    order: int
    size: tuple[int, int, int]


@dataclass(frozen=True)
class PairList:
    """The pair list on a GPU. An entry pairs one atom with a cluster of eight; the radius is in nm."""

    builds: int
    overflows: int
    entries: int
    capacity: int
    radius: float


@dataclass(frozen=True)
class Description:
    """One nonbonded force of a Context. `engine` is "fastnb" or "openmm"; times are in microseconds."""

    index: int
    name: str
    engine: str
    reason: str
    evaluations: int
    mesh: Mesh | None
    dispersion_mesh: Mesh | None
    pair_list: PairList | None
    device_bytes: int
    stage_times: dict[str, float]
    toolchain: str = ""

    def __str__(self) -> str:
        lines = [f"Force {self.index} ({self.name}) runs on {self.engine}: {self.reason}"]
        for label, mesh in (("mesh", self.mesh), ("dispersion mesh", self.dispersion_mesh)):
            if mesh:
                lines.append(f"{label}: {mesh.method}, order {mesh.order}, {' x '.join(map(str, mesh.size))}")
        if pairs := self.pair_list:
            lines.append(
                f"pair list: {pairs.entries} entries within {pairs.radius:.3g} nm, "
                f"{pairs.builds} builds in {self.evaluations} evaluations"
            )
            lines.append(f"device memory: {self.device_bytes / 1e6:.1f} MB")
        if self.stage_times:
            times = ", ".join(f"{stage} {time:.1f}" for stage, time in self.stage_times.items())
            lines.append(f"microseconds an evaluation: {times}")
        return "\n  ".join(lines)


def _mesh(record: Record, prefix: str) -> Mesh | None:
    if not record.has_number(f"{prefix}.order"):
        return None
    order, x, y, z = (record.integer(f"{prefix}.{field}") for field in ("order", "x", "y", "z"))
    return Mesh(record.text(f"{prefix}.method"), order, (x, y, z))


def _pair_list(record: Record) -> PairList | None:
    if not record.has_number("pair_list.builds"):
        return None
    return PairList(
        builds=record.integer("pair_list.builds"),
        overflows=record.integer("pair_list.overflows"),
        entries=record.integer("pair_list.entries"),
        capacity=record.integer("pair_list.capacity"),
        radius=record.number("pair_list.radius"),
    )


def _description(record: Record) -> Description:
    return Description(
        index=record.integer("index"),
        name=record.text("name"),
        engine=record.text("engine"),
        reason=record.text("reason"),
        evaluations=record.integer("evaluations"),
        mesh=_mesh(record, "mesh"),
        dispersion_mesh=_mesh(record, "dispersion_mesh"),
        pair_list=_pair_list(record),
        device_bytes=record.integer("device_bytes"),
        stage_times={
            stage: record.number(f"stage_times.{stage}")
            for stage in _STAGES
            if record.has_number(f"stage_times.{stage}")
        },
        toolchain=record.text("toolchain"),
    )


def describe(context: openmm.Context) -> list[Description]:
    """One record for each NonbondedForce, those inside a CustomCVForce or an ATMForce included."""
    return read_report(library.fastnb_describe, address(context, openmm.Context), _description)


def time_stages(context: openmm.Context, on: bool = True) -> None:
    """Times the stages on a GPU for `describe`, from zero. They then run in series, which is slower."""
    library.fastnb_time_stages(address(context, openmm.Context), bool(on))
