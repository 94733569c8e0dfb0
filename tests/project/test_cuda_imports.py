"""One CUDA plugin serves CUDA 12.0 and later, whichever headers it was built with."""

import re
import subprocess
from pathlib import Path

import pytest

from fastnb._library import plugin_path


@pytest.fixture
def imports():
    plugin = plugin_path("CUDA")
    if not plugin.exists():
        pytest.skip("built without CUDA")
    rows = subprocess.check_output(["nm", "--dynamic", "--undefined-only", plugin], text=True)
    return [row.split()[-1] for row in rows.splitlines()]


def test_the_oldest_driver_has_every_function(imports):
    """The loader ends the process at the first call of a function that the driver lacks."""
    known = Path(__file__).with_name("cuda_driver_symbols.txt").read_text().splitlines()
    needed = {name for name in imports if re.match("cu[A-Z]", name)}
    assert "cuLaunchKernelEx" in needed
    assert needed - set(known) == set()


def test_the_loader_binds_no_function_of_nvrtc(imports):
    """It would prefer a copy that the host had made global to OpenMM's."""
    assert [name for name in imports if name.startswith("nvrtc")] == []
