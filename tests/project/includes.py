"""Reads which folders of C, C++ and kernel code depend on which."""

import re
from collections import defaultdict
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from pathlib import Path

SUFFIXES = {".c", ".h", ".cpp", ".cl", ".cuh"}
INCLUDE = re.compile(r'^\s*#\s*include\s*["<]([^">]+)[">]', re.MULTILINE)


@dataclass(frozen=True)
class Include:
    source: Path
    name: str
    target: Path | None  # None for a header from outside


def read_includes(root: Path, folders: list[str]) -> list[Include]:
    """Paths are relative to `root`. A name is sought beside its file, then from the top down."""
    paths = (path for folder in folders for path in (root / folder).rglob("*") if path.suffix in SUFFIXES)
    files = sorted((path.relative_to(root) for path in paths), key=lambda path: (len(path.parts), path))

    def find(source: Path, name: str) -> Path | None:
        beside = (root / source.parent / name).resolve()
        if beside.is_file():
            return beside.relative_to(root.resolve())
        return next((path for path in files if f"/{path}".endswith(f"/{name}")), None)

    return [
        Include(source, name, find(source, name))
        for source in files
        for name in INCLUDE.findall((root / source).read_text())
    ]


def _siblings(first: Path, second: Path) -> tuple[Path, Path]:
    """The two folders at which the paths part. A folder's own files count as one more room of it."""
    shared = next(folder for folder in first.parents if folder in second.parents)
    one, other = (
        shared if path.parent == shared else Path(*path.parts[: len(shared.parts) + 1])
        for path in (first, second)
    )
    return one / "*" if one == shared else one, other / "*" if other == shared else other


def find_cycle(includes: list[Include]) -> list[Include]:
    """Includes that lead from a folder back to itself, at any depth; none if all point one way."""
    edges: dict[Path, dict[Path, Include]] = defaultdict(dict)
    for include in includes:
        if include.target and include.target.parent != include.source.parent:
            user, used = _siblings(include.source, include.target)
            edges[user].setdefault(used, include)
    try:
        TopologicalSorter(edges).prepare()
    except CycleError as error:
        return [edges[user][used] for user, used in pairwise(reversed(error.args[1]))]
    return []


def from_outside(includes: list[Include], sources: set[Path]) -> list[Include]:
    """The headers from outside that `sources` bring in, through other headers too."""
    reached = set(sources)
    while more := {each.target for each in includes if each.source in reached and each.target} - reached:
        reached |= more
    return [each for each in includes if each.source in reached and not each.target]
