"""The manual's functions for Systems whose Lennard-Jones terms are in Custom forces."""

import re
from collections.abc import Callable
from pathlib import Path

import convert_inputs as inputs
import openmm as mm
import oracle
import pytest
from convert_checks import move_table, routes, started
from convert_soft_cores import SOLUTE, base
from harness import REFERENCE, Target, assert_close
from openmm import app, unit
from systems import Sample

import fastnb
from fastnb import FastNonbondedForce as Fast


def function_of(page: str, name: str) -> Callable[..., None]:
    text = (Path(__file__).parents[3] / "docs" / page).read_text("utf-8")
    (code,) = re.findall(rf"```python\n(def {name}\(.*?)```", text, re.DOTALL)
    names = {"mm": mm, "unit": unit, "fastnb": fastnb}
    exec(code, names)
    return names[name]


def with_modifier(sample: Sample, power: int) -> Sample:
    """A copy whose FastNonbondedForce has the Custom force's table, and the built-in force switch."""
    system = mm.XmlSerializer.clone(sample.system)
    force = move_table(system, power)
    force.setLJModifier(Fast.CharmmForceSwitch)
    force.setUseSwitchingFunction(False)
    force.setSwitchingDistance(inputs.SWITCH)
    return Sample(system, sample.positions)


@pytest.mark.parametrize("source", ["force field", "psf"])
def test_force_switch(mixed: Target, source: str, tmp_path: Path) -> None:
    options = {"nonbondedMethod": app.CutoffPeriodic, "switchDistance": 1 * unit.nanometer}
    is_psf = source == "psf"
    sample = inputs.charmm_psf(tmp_path, **options) if is_psf else inputs.lipids("charmm36", **options)
    inputs.keep_pair_forces(sample.system)
    expected = oracle.evaluate(started(REFERENCE, with_modifier(sample, 2 if is_psf else 1)))
    fastnb.accelerate(sample.system)
    function_of("scripts.md", "use_force_switch")(sample.system, inputs.SWITCH)
    context = started(mixed, sample)
    assert_close(oracle.evaluate(context), expected, mixed.tolerance)
    assert routes(context) == ["absorbed" if mixed.is_gpu else "openmm"]


def test_derivatives_of_a_factorys_system(mixed: Target) -> None:
    alchemy = pytest.importorskip("openmmtools.alchemy")
    sample, region = base(), alchemy.AlchemicalRegion(alchemical_atoms=SOLUTE)
    sample.system = alchemy.AbsoluteAlchemicalFactory().create_alchemical_system(sample.system, region)
    stock, state = started(REFERENCE, sample), {"lambda_sterics": 0.6, "lambda_electrostatics": 0.3}
    for name in state:
        function_of("force.md", "add_derivative")(sample.system, name)
    context = started(mixed, sample)
    for each in (context, stock):
        for name, value in state.items():
            each.setParameter(name, value)
    slopes = context.getState(parameterDerivatives=True).getEnergyParameterDerivatives()
    for name, value in state.items():
        low, high = fastnb.state_energies(stock, [{name: value - 1e-3}, {name: value + 1e-3}])._value
        assert slopes[name] == pytest.approx((high - low) / 2e-3, rel=1e-3)
    assert fastnb.describe(context)[0].evaluations > 0
