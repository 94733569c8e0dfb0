"""The `run` command. It replaces this process by the job, in an environment that enables fastnb."""

import os
import shutil
import signal
import sys
import sysconfig
import tempfile
from pathlib import Path

from .errors import UsageError
from .script import execute_as_main
from .summary import start_summary

_STARTUP = Path(__file__).parent / "startup"
_PACKAGE_PARENT = Path(__file__).parents[2]


def _open_log() -> str:
    """Where takeover/announcement.cpp notes what it has said. It vanishes however the job ends."""
    descriptor, path = tempfile.mkstemp(prefix="fastnb-run-log-")
    os.unlink(path)
    os.set_inheritable(descriptor, True)
    return f"/proc/{os.getpid()}/fd/{descriptor}"


def _enable_in_environment(always: bool, left_out: list[str], has_summary: bool) -> None:
    os.environ["FASTNB_ENABLE"] = "always" if always else "1"
    for part in left_out:
        os.environ["FASTNB_" + part.upper().replace("-", "_")] = "0"
    os.environ["_FASTNB_RUN_LOG"] = _open_log()
    os.environ["_FASTNB_RUN_SUMMARY"] = str(int(has_summary))
    folders = [str(_STARTUP), os.environ.get("PYTHONPATH")]
    if Path.cwd() == _PACKAGE_PARENT:  # `-m` looks there, but a script does not
        folders.append(str(_PACKAGE_PARENT))
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, folders))


def _python() -> list[str]:
    """What stood before `-m fastnb`: the interpreter, its options, and a launcher such as `-m cProfile`."""
    words = sys.orig_argv[1 : 1 - len(sys.argv)]
    if words[-1:] == sys.argv[:1]:  # the `fastnb` command
        return [sys.executable, *words[:-1]]
    if words[-1:] == ["fastnb"]:
        words.pop()
    # What is left of -m, -mfastnb or -um.
    options = words.pop().removesuffix("fastnb").removesuffix("m") if words else "-"
    return [sys.executable, *words, *([] if options == "-" else [options])]


def _is_program(path: Path) -> bool:
    """Whether this is something other than Python source, which needs the system to start it."""
    if not (path.is_file() and os.access(path, os.X_OK)) or path.suffix == ".py":
        return False
    with path.open("rb") as file:
        line = file.readline(256)
    return line.startswith(b"\x7fELF") or (line.startswith(b"#!") and b"python" not in line)


def _find_program(name: str) -> str | None:
    """None for a script. A file of that name comes first, then this Python's commands, then PATH's."""
    path = Path(name)
    if path.exists() and not path.is_dir():
        if not os.access(path, os.R_OK):
            raise UsageError(f"cannot read {name}: Permission denied")
        return str(path.absolute()) if _is_program(path) else None
    if program := shutil.which(name, path=sysconfig.get_path("scripts")) or shutil.which(name):
        return program
    cause = "Is a directory" if path.is_dir() else "No such file or directory"
    raise UsageError(f"cannot read {name}: {cause}, and there is no such command")


def _replace_process(command: list[str]) -> None:
    for number in (signal.SIGPIPE, signal.SIGXFSZ):  # Python ignores these, which a program would inherit
        signal.signal(number, signal.SIG_DFL)
    try:
        os.execve(command[0], command, os.environ)
    except OSError as error:
        raise UsageError(f"cannot start {command[0]}: {error.strerror}") from None


def run(argv: list[str], is_module: bool, always: bool, left_out: list[str], has_summary: bool) -> None:
    argv = argv[1:] if argv[:1] == ["--"] else argv
    if not argv:
        raise UsageError("run -m needs a module" if is_module else "run needs a script or a command")
    program = None if is_module else _find_program(argv[0])
    _enable_in_environment(always, left_out, has_summary)
    if program:
        _replace_process([program, *argv[1:]])
    elif sys.flags.ignore_environment or sys.flags.no_site:
        if has_summary:
            start_summary()
        execute_as_main(argv, is_module)  # a new Python with these options would not start the hook
    else:
        _replace_process([*_python(), *(["-m"] if is_module else []), *argv])
