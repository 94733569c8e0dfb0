"""The code that other GPUs get takes the same steps as this device's own code under OpenMM's integrator."""

import os
import subprocess
import sys
from pathlib import Path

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


@pytest.mark.parametrize("transform", ["", ",transform=0"], ids=["own transform", "OpenMM's transform"])
def test_all_stages_on_one_stream(gpu, transform):
    assert_same_steps(gpu, AMD_AND_INTEL + transform)


@pytest.mark.parametrize("tuning", ["sums=1", "sums=1,block_warps=2", "sums=1,relays_sums=0"])
def test_three_float_atomics_for_each_force(cuda, tuning):
    assert_same_steps(cuda, tuning)


HIDING_ATOMICS = """
#include <dlfcn.h>
#include <string.h>
typedef int Query(void *, unsigned, size_t, void *, size_t *);
int clGetDeviceInfo(void *device, unsigned what, size_t size, void *answer, size_t *length) {
    Query *real = (Query *)dlsym(dlopen("libOpenCL.so.1", RTLD_LAZY), "clGetDeviceInfo");
    const int status = real(device, what, size, answer, length);
    const unsigned extensions = 0x1030;
    char *name = status == 0 && answer && what == extensions ? strstr(answer, "int64_base_atomics") : 0;
    if (name)
        *name = 'x';
    return status;
}
"""
WITHOUT_ATOMICS = """
import fastnb, molecules, twins
from harness import Target
context = twins.start(Target("OpenCL", "mixed"), molecules.solution(), twins.verlet())
context.getIntegrator().step(1)
print(fastnb.explain(context))
"""


@pytest.mark.skipif("LD_PRELOAD" in os.environ, reason="the sanitizer must be loaded first")
def test_a_device_without_64_bit_atomics_is_left_to_openmm(opencl, tmp_path):
    library = tmp_path / "hiding.so"
    subprocess.run(
        ["cc", "-shared", "-fPIC", "-xc", "-", "-o", library], input=HIDING_ATOMICS, text=True, check=True
    )
    changes = {
        "LD_PRELOAD": str(library),
        "PYTHONPATH": os.pathsep.join([str(Path(molecules.__file__).parent), *sys.path]),
    }
    report = subprocess.check_output(
        [sys.executable, "-c", WITHOUT_ATOMICS], env=os.environ | changes, text=True
    )
    assert "runs on fastnb" not in report
    assert "VerletIntegrator runs on openmm" in report
    assert "has no 64-bit atomics" in report
