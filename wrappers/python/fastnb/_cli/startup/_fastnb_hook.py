"""Imports fastnb straight after OpenMM, in each Python of a job. FASTNB_ENABLE does the rest.

It imports nothing slow, since many of those never use OpenMM.
"""

import atexit
import os
import sys
import time

START = time.perf_counter()  # for the summary

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from importlib.machinery import ModuleSpec
    from types import ModuleType


def _import_fastnb() -> None:
    try:
        __import__("fastnb")
    except (ImportError, OSError) as error:  # as in an environment without fastnb, or with another OpenMM
        print(f"fastnb: left {sys.executable} to OpenMM: {error}", file=sys.stderr)


class AfterImport:
    """Finds a module as the other finders do, and acts once it has been run. A search alone does nothing."""

    def __init__(self, name: str, action: "Callable[[], None]") -> None:
        self._name, self._action = name, action

    def find_spec(
        self, name: str, path: "Sequence[str] | None" = None, target: "ModuleType | None" = None
    ) -> "ModuleSpec | None":
        if name != self._name:
            return None
        later = [f for f in sys.meta_path[sys.meta_path.index(self) + 1 :] if hasattr(f, "find_spec")]
        spec = next(filter(None, (finder.find_spec(name, path, target) for finder in later)), None)
        if spec is None or (loader := spec.loader) is None:
            return spec
        execute = loader.exec_module

        def execute_then_act(module: "ModuleType") -> None:
            execute(module)
            if module.__name__ == name:  # a loader may serve other modules too
                self._action()

        loader.exec_module = execute_then_act  # type: ignore[method-assign]
        return spec


def _say_if_nothing_ran(log: str) -> None:
    """Only the job's first process owns the log. After a traceback there is nothing to add."""
    if not log.startswith(f"/proc/{os.getpid()}/") or hasattr(sys, "last_value"):
        return
    if os.path.isfile(log) and os.path.getsize(log) == 0:
        print("fastnb: accelerated nothing: this process ran no NonbondedForce", file=sys.stderr)


def install() -> None:
    if "openmm" in sys.modules:  # by a .pth file
        _import_fastnb()
    sys.meta_path.insert(0, AfterImport("openmm", _import_fastnb))
    atexit.register(_say_if_nothing_ran, os.environ.get("_FASTNB_RUN_LOG", ""))
