"""One Context lives through a long mixed history, and must always answer as a fresh one does.

FASTNB_TEST_HISTORIES=N makes it N seeds of longer histories. A failure prints the calls that led to it.
"""

import os

import pytest
from harness import Target
from history import History
from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis.stateful import run_state_machine_as_test

LONG = int(os.environ.get("FASTNB_TEST_HISTORIES", "0"))


@pytest.mark.parametrize("number", range(LONG or 1))
@pytest.mark.parametrize("way", ["accelerate", "enable"])
def test_history(mixed: Target, way: str, number: int) -> None:
    run_state_machine_as_test(
        seed(2 * number + (way == "enable"))(lambda: History(mixed, accelerates=way == "accelerate")),
        settings=settings(
            max_examples=3,
            stateful_step_count=50 if LONG else 25,
            phases=[Phase.generate],  # shrinking would make thousands of Contexts
            database=None,
            deadline=None,
            suppress_health_check=list(HealthCheck),
        ),
    )
