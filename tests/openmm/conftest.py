"""Runs each test on the platforms and precisions that it asks for, by the name of its fixture."""

import os
from collections.abc import Iterator

import pytest
from harness import TARGETS, Target
from subsets import SUBSETS, is_in, names_of, stale_entries

import fastnb

NO_DEVICE = 77  # CTest reports it as skipped

FIXTURE_TARGETS = {
    "target": TARGETS,
    # On the CPU platform, OpenMM's code computes whatever stock can.
    "own": [target for target in TARGETS if target.platform != "CPU"],
    # Each new kernel takes seconds to compile, so what does not depend on the precision runs in one.
    "mixed": [target for target in TARGETS if target.name == "Reference" or target.precision == "mixed"],
    "gpu": [target for target in TARGETS if target.precision == "mixed"],
    "device": [target for target in TARGETS if target.is_gpu],
    "host": [target for target in TARGETS if not target.is_gpu],
    "opencl": [target for target in TARGETS if target.name == "OpenCL-mixed"],
    "cuda": [target for target in TARGETS if target.name == "CUDA-mixed"],
}


# These start first, so that none of them is left running alone on one of several workers.
LONG_FILES = {
    "context/test_history.py",
    "interfaces/test_cli.py",
    "interfaces/test_docs.py",
    "step/test_step_history.py",
}


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption(
        "--target",
        action="append",
        default=[],
        choices=[target.name for target in TARGETS],
        help="run only these targets' tests, in this order; those that need no platform go with Reference",
    )
    parser.addoption(
        "--subset", choices=list(SUBSETS), help="run only the tests that support/subsets.py lists"
    )


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "large: needs a GPU and gigabytes; runs only under -m large")


def pytest_sessionstart(session: pytest.Session) -> None:
    required = set(filter(None, os.environ.get("FASTNB_TEST_REQUIRE", "").split(",")))
    if unknown := required - {target.platform for target in TARGETS}:
        raise pytest.UsageError(f"FASTNB_TEST_REQUIRE names an unknown platform: {', '.join(unknown)}")
    names = session.config.getoption("target")
    wanted = [target for target in TARGETS if not names or target.name in names]
    missing = [target.platform for target in wanted if not target.available]
    for platform in required.intersection(missing):
        pytest.exit(f"FASTNB_TEST_REQUIRE names {platform}, which has no device or plugin", 1)
    if len(missing) == len(wanted):
        pytest.exit(f"skipped: no {missing[0]} device or plugin", NO_DEVICE)


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    for fixture, targets in FIXTURE_TARGETS.items():
        if fixture in metafunc.fixturenames:
            metafunc.parametrize(fixture, targets, ids=[target.name for target in targets])


def target_of(item: pytest.Item) -> Target:
    values = item.callspec.params.values() if hasattr(item, "callspec") else ()
    return next((value for value in values if isinstance(value, Target)), Target("Reference"))


def pytest_collection_modifyitems(config: pytest.Config, items: list[pytest.Item]) -> None:
    subset, targets = config.getoption("subset"), config.getoption("target")
    is_partial = config.getoption("lf", False) or any("::" in argument for argument in config.args)
    if stale := stale_entries([(item, target_of(item)) for item in items], is_partial):
        raise pytest.UsageError(f"support/subsets.py has entries that match no test: {', '.join(stale)}")

    def is_wanted(item: pytest.Item) -> bool:
        if item.get_closest_marker("large") and "large" not in config.getoption("markexpr"):
            return False
        if subset and not is_in(subset, item, target_of(item)):
            return False
        return not targets or target_of(item).name in targets

    def turn(item: pytest.Item) -> tuple[int, bool]:
        return targets.index(target_of(item).name) if targets else 0, LONG_FILES.isdisjoint(names_of(item))

    config.hook.pytest_deselected(items=[item for item in items if not is_wanted(item)])
    items[:] = sorted(filter(is_wanted, items), key=turn)
    for item in items:
        if not target_of(item).available:
            item.add_marker(pytest.mark.skip(f"no {target_of(item).platform} device or plugin"))


@pytest.fixture(autouse=True)
def _stock_forces_stay_stock() -> Iterator[None]:
    """Stock is the oracle, whatever the environment says."""
    fastnb.disable()
    yield
    fastnb.disable()
