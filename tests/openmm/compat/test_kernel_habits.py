"""Canaries for plugin/openmm/compat/kernel_habits.h and derivative_stride.h, on stock OpenMM."""

import re
from pathlib import Path

import openmm as mm

HEADER = Path(__file__).parents[3] / "plugin/openmm/compat/kernel_habits.h"
KERNELS = re.findall(r'\{"(\w+)",', HEADER.read_text())
REVISE = "OpenMM has changed, so revise compat/kernel_habits.h"
FORCES = {name for name, kind in vars(mm).items() if isinstance(kind, type) and issubclass(kind, mm.Force)}


def test_each_kernel_exists():
    platform = mm.Platform.getPlatform("Reference")
    assert KERNELS
    missing = {name for name in KERNELS if not platform.supportsKernels([name])}
    of_plugins = {"CalcTorchForce"}
    assert missing - of_plugins == (set() if "LCPOForce" in FORCES else {"CalcLCPOForce"}), REVISE


def test_each_force_is_known():
    unknown = {name for name in FORCES if f"Calc{name}" not in KERNELS and not name.endswith("Barostat")}
    # These have a kernel of another name.
    others = {"Force", "AndersenThermostat", "CMMotionRemover", "CustomVolumeForce", "PythonForce"}
    assert unknown == others & FORCES, REVISE


def test_each_force_with_derivatives_is_known():
    source = (HEADER.parents[1] / "dispatch/derivative_names.cpp").read_text()
    declaring = [name for name in FORCES if hasattr(getattr(mm, name), "addEnergyParameterDerivative")]
    assert declaring
    assert [name for name in declaring if name not in source] == [], "revise dispatch/derivative_names.cpp"
