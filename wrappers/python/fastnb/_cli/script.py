"""Executes a file or a module in this process, as `python FILE` or `python -m MODULE` does."""

import builtins
import runpy
import sys
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import ModuleType


def _execute_file(argv: list[str]) -> None:
    # Not runpy, which takes the module away again while threads and exit handlers still use it.
    path = Path(argv[0]).absolute()
    module = ModuleType("__main__")
    vars(module).update(
        __file__=str(path),
        __cached__=None,
        __builtins__=builtins,
        __loader__=SourceFileLoader("__main__", str(path)),
    )
    sys.modules["__main__"] = module
    sys.argv = argv
    if not (sys.flags.isolated or getattr(sys.flags, "safe_path", False)):
        sys.path[0] = str(path.resolve().parent)
    try:
        exec(compile(path.read_bytes(), str(path), "exec", dont_inherit=True), vars(module))
    except SystemExit:
        raise
    except BaseException as error:
        script_frames = error.__traceback__.tb_next if error.__traceback__ else None
        sys.excepthook(type(error), error.with_traceback(script_frames), script_frames)
        # The interpreter chooses the exit status, or dies of SIGINT, without printing this again.
        sys.excepthook = lambda *_: None
        raise


def execute_as_main(argv: list[str], is_module: bool) -> None:
    if is_module:
        sys.argv = argv
        runpy.run_module(argv[0], run_name="__main__", alter_sys=True)
    else:
        _execute_file(argv)
