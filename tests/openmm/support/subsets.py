"""The parts of this suite that `--subset` runs.

An entry is a folder, a file, or a file and a function, written in full from tests/openmm.
"""

from dataclasses import dataclass
from pathlib import Path

import pytest
from harness import Target

ROOT = Path(__file__).resolve().parents[1]


@dataclass(frozen=True)
class Subset:
    on_the_host: tuple[str, ...]
    on_a_gpu: tuple[str, ...]
    not_on_the_host: tuple[str, ...] = ()


SUBSETS = {
    # For use between commits, and for the older versions of OpenMM.
    "quick": Subset(
        on_the_host=(
            "compat",
            "context/test_history.py",
            "context/test_updates.py",
            "convert/test_accelerate.py",
            "physics/test_physics.py",
            "replicas/test_app.py",
            "replicas/test_batch.py",
            "replicas/test_replicas.py",
        ),
        on_a_gpu=(
            "alchemy/test_alchemy.py::test_path_matches_custom_forces",
            "compat",
            "context/test_updates.py::test_parameters_follow_swapped_molecules",
            "physics/test_physics.py::test_method",
            "physics/test_physics.py::test_offsets",
            "physics/test_physics.py::test_update_parameters",
            "step/test_barostats.py::test_a_rejected_trial_leaves_every_bit",
            "step/test_barostats.py::test_the_pressure_equals_stocks",
            "step/test_noise.py::test_a_checkpoint_carries_the_noise",
        ),
    ),
    # Under ASan and UBSan: the whole step, and what goes through the C++ and the C API in many ways.
    "sanitize": Subset(
        on_the_host=(
            "alchemy",
            "context",
            "convert",
            "interfaces/test_bad_input.py",
            "interfaces/test_serialization.py",
            "physics/test_pressure.py",
            "replicas/test_batch.py",
            "replicas/test_replicas.py",
        ),
        not_on_the_host=(
            "context/test_history.py",  # which runs on a GPU
            # Long runs, which repeat the calls of shorter tests.
            "context/test_integrators.py",
            "context/test_other_forces.py::test_custom_nonbonded",
            "context/test_other_forces.py::test_virtual_sites",
        ),
        on_a_gpu=(
            "alchemy/test_alchemy.py::test_state_energies_match_stock",
            "all_pairs/test_born_forms.py",
            "all_pairs/test_solvent.py::test_update_of_a_custom_model",
            "context/test_contexts.py",
            "context/test_history.py",
            "context/test_updates.py",
            "convert/test_convert_forms.py",
            "convert/test_convert_look_alikes.py",
            "custom/test_custom_contexts.py",
            "step",
        ),
    ),
}


def names_of(item: pytest.Item) -> set[str]:
    """The entries that would pick a test."""
    path = item.path.resolve().relative_to(ROOT)
    return {str(path.parent), str(path), f"{path}::{item.originalname}"}


def is_in(subset: str, item: pytest.Item, target: Target) -> bool:
    entries, names = SUBSETS[subset], names_of(item)
    if target.is_gpu:
        return not names.isdisjoint(entries.on_a_gpu)
    return not names.isdisjoint(entries.on_the_host) and names.isdisjoint(entries.not_on_the_host)


def stale_entries(tests: list[tuple[pytest.Item, Target]], is_partial: bool) -> list[str]:
    """Those that pick no test. Only its path is checked unless this run has collected the whole file."""
    found = {(name, target.is_gpu) for item, target in tests for name in names_of(item)}
    collected = set() if is_partial else {name for name, _ in found if name.endswith(".py")}
    stale = []
    for subset in SUBSETS.values():
        for entries, is_gpu in (
            (subset.on_the_host + subset.not_on_the_host, False),
            (subset.on_a_gpu, True),
        ):
            for entry in entries:
                path = entry.partition("::")[0]
                if (entry, is_gpu) not in found and (path in collected or not (ROOT / path).exists()):
                    stale.append(entry)
    return stale
