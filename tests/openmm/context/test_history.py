"""One Context lives through a long mixed history, and must always answer as a fresh one does.

FASTNB_TEST_HISTORIES=N makes it N seeds of longer histories. A failure prints the calls that led to it.
"""

import pytest
from harness import Target
from history import SEED_NUMBERS, History, run_histories


@pytest.mark.parametrize("number", SEED_NUMBERS)
@pytest.mark.parametrize("way", ["accelerate", "enable"])
def test_history(mixed: Target, way: str, number: int) -> None:
    run_histories(lambda: History(mixed, accelerates=way == "accelerate"), 2 * number + (way == "enable"))
