"""The code that other GPUs get takes the same steps as this device's own code under OpenMM's integrator."""

import molecules
import pytest
from systems import seeded_barostat
from twins import FUSED, assert_same_state, langevin, start

import fastnb

AMD_AND_INTEL = "sums=0,warp_primitives=0,fused_phases=0,overlap=0"


def run(target, whole_step):
    sample = molecules.with_restraints(molecules.solution())
    sample.system.addForce(seeded_barostat(1, 4))
    context = start(target, sample, langevin(), whole_step)
    context.getIntegrator().step(12)
    assert (FUSED in fastnb.explain(context).integrator.reason) == whole_step
    return context


def assert_same_steps(target, tuning):
    expected = run(target, whole_step=False)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("FASTNB_WHOLE_STEP", "stock-noise")
        patch.setenv("FASTNB_TUNING", tuning)
        assert_same_state(target, run(target, whole_step=True), expected, slack=10)


@pytest.mark.parametrize("transform", ["", ",fused_size=0"], ids=["fused transform", "OpenMM's transform"])
def test_all_stages_on_one_stream(gpu, transform):
    assert_same_steps(gpu, AMD_AND_INTEL + transform)


@pytest.mark.parametrize("tuning", ["sums=1", "sums=1,group_teams=2", "sums=1,relays_sums=0"])
def test_three_float_atomics_for_each_force(cuda, tuning):
    assert_same_steps(cuda, tuning)
