"""The parts of this suite that `--subset` runs: on the host platforms, and on a GPU platform."""

import pytest
from harness import Target

# Each entry is a part of a test's name, which starts with its path.
SUBSETS = {
    # For use between commits.
    "quick": (
        (
            "test_physics.py",
            "test_updates.py",
            "test_accelerate.py",
            "test_history.py",
            "/compat/",
            "test_replicas.py",
        ),
        (
            "/compat/",
            "test_method[",
            "test_offsets[",
            "test_update_parameters[",
            "test_path_matches_custom_forces[",
            "test_a_checkpoint_carries_the_noise[",
            "test_a_rejected_trial_leaves_every_bit[",
            "test_the_pressure_equals_stocks[",
        ),
    ),
    # Under ASan and UBSan: what goes through the adapter, the converter and the C API in many ways.
    "sanitize": (
        (
            "/alchemy/",
            "/context/",
            "/convert/",
            "test_replicas.py",
            "test_bad_input.py",
            "test_serialization.py",
            "test_pressure.py",
        ),
        (
            "test_contexts.py",
            "test_updates.py",
            "test_history.py",
            "test_state_energies_match_stock[",
            "test_a_rejected_trial_leaves_every_bit[",
            "test_an_update_reaches_a_running_step[",
            "test_sums_energies_loops_and_parameters[",
            "test_an_integrator_may_go_before_its_context[",
        ),
    ),
}

# What a subset leaves out of the above on the host platforms. The plain suite runs all of it.
LEFT_OUT = {
    "sanitize": (
        # The GPU platforms' part has it.
        "test_history.py",
        # Long runs of OpenMM's own code. The isotropic barostat stays.
        "test_barostat[Reference-anisotropic",
        "test_barostat[Reference-membrane",
        "test_barostat[Reference-flexible",
        "test_minimizer[",
        "test_other_forces.py::test_custom_nonbonded[",
        "test_other_forces.py::test_virtual_sites[",
    ),
}


def is_in(subset: str, item: pytest.Item, target: Target) -> bool:
    if not target.is_gpu and any(part in item.nodeid for part in LEFT_OUT.get(subset, ())):
        return False
    on_the_host, on_a_gpu = SUBSETS[subset]
    return any(part in item.nodeid for part in (on_a_gpu if target.is_gpu else on_the_host))
