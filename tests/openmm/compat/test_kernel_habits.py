"""A canary for plugin/openmm/compat/kernel_habits.h."""

import re
from pathlib import Path

import openmm as mm

HEADER = Path(__file__).parents[3] / "plugin/openmm/compat/kernel_habits.h"


def test_each_kernel_exists():
    names = re.findall(r'"([A-Z]\w+)"', HEADER.read_text())
    unknown = [name for name in names if not mm.Platform.getPlatform("Reference").supportsKernels([name])]
    assert names
    assert not unknown, "OpenMM has changed, so revise compat/kernel_habits.h"
