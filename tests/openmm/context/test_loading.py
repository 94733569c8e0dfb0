"""Platforms that appear after fastnb was imported."""

import subprocess
import sys

from harness import Target

LOADS_PLUGINS_AGAIN = """
import os, sys, openmm as mm, fastnb
fastnb.enable(always=True)
mm.Platform.loadPluginsFromDirectory(os.path.join(mm.version.openmm_library_path, "plugins"))
system = mm.System()
system.addParticle(1)
system.addForce(mm.NonbondedForce())
system.getForce(0).addParticle(0, 1, 0)
for platform in map(mm.Platform.getPlatform, range(mm.Platform.getNumPlatforms())):
    if platform.getName() == sys.argv[1]:
        print(fastnb.describe(mm.Context(system, mm.VerletIntegrator(1), platform))[0].engine)
"""


def test_platforms_that_are_registered_again(gpu: Target) -> None:
    output = subprocess.check_output([sys.executable, "-c", LOADS_PLUGINS_AGAIN, gpu.platform], text=True)
    assert output.split().count("fastnb") == 2
