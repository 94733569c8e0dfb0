"""A Context's steps go as stock's do, after any mixture of queries, changes and failures.

FASTNB_TEST_HISTORIES=N makes it N seeds of longer histories. A failure prints the calls that led to it.
"""

import openmm as mm
import pytest
from computations import DRIFT, KICK, custom
from history import SEED_NUMBERS, run_histories
from step_history import StepHistory
from twins import verlet


def cold_langevin():
    return mm.LangevinMiddleIntegrator(0, 5, 0.002)


def velocity_verlet():
    return custom("addUpdateContextState", *KICK, *DRIFT, *DRIFT, *KICK)


@pytest.mark.parametrize("number", SEED_NUMBERS)
@pytest.mark.parametrize("make", [verlet, cold_langevin, velocity_verlet])
def test_step_history(gpu, make, number):
    run_histories(lambda: StepHistory(gpu, make), f"{make.__name__} {number}", count=5)
