"""Parses the arguments and starts a command."""

import argparse
import math
import sys
from pathlib import Path

import openmm

from .._library import VERSION
from .check import check
from .errors import UsageError, one_line
from .run import run
from .samples import BUILT_IN, DEFAULT_BENCHMARKS

# `run --no-whole-step` sets FASTNB_WHOLE_STEP=0, and so on.
_OPTIONAL_PARTS = {
    "absorb": "CustomNonbondedForce",
    "whole-step": "the integrator, the barostat and the bonded forces",
    "reporters": "the writing of trajectories and logs",
}


def _seconds(text: str) -> float:
    if not 0 < float(text) < math.inf:
        raise argparse.ArgumentTypeError(f"{text} is not a positive number")
    return float(text)


def _count(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text} is not a positive number")
    return int(text)


def _add_comparison_arguments(parser: argparse.ArgumentParser, systems: str, platform: str) -> None:
    parser.add_argument(
        "systems",
        nargs="*",
        metavar="SYSTEM",
        help=f"built-in systems ({', '.join(BUILT_IN)}), or system.xml and state.xml; default: {systems}",
    )
    parser.add_argument("--platform", help=f"an OpenMM platform; default: {platform}")
    parser.add_argument(
        "--precision",
        choices=("single", "mixed", "double"),
        default="mixed",
        help="on CUDA and OpenCL; default: mixed",
    )


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python -m fastnb", allow_abbrev=False)
    parser.add_argument(
        "--version", action="version", version=f"fastnb {VERSION}, OpenMM {openmm.__version__}"
    )
    commands = parser.add_subparsers(dest="command", required=True)

    def add_command(name: str, summary: str) -> argparse.ArgumentParser:
        return commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)

    command = add_command("check", "Compare fastnb's forces with stock OpenMM's on this machine.")
    _add_comparison_arguments(command, "villin", "OpenMM's own choice, or all with --verbose")
    command.add_argument("--verbose", action="store_true", help="list the platforms, and explain each force")

    command = add_command("bench", "Time stock OpenMM against fastnb.")
    _add_comparison_arguments(command, " ".join(DEFAULT_BENCHMARKS), "OpenMM's own choice")
    command.add_argument(
        "--integrator", type=Path, metavar="FILE", help="a serialized Integrator; default: Langevin at 300 K"
    )
    command.add_argument(
        "--seconds", type=_seconds, default=6, help="roughly how long to time each engine; default: 6"
    )
    command.add_argument(
        "--replicas", type=_count, default=0, metavar="N", help="also time 1, 2, 4 and so on up to N replicas"
    )
    command.add_argument("--json", type=Path, metavar="FILE", help="also write the figures here")
    command.add_argument("--plot", type=Path, metavar="FILE", help="draw them in a .png, .svg or .pdf file")

    command = add_command("run", "Run an unmodified script, module or command on fastnb.")
    switches = " ".join(f"[--no-{part}]" for part in _OPTIONAL_PARTS)
    command.usage = (
        f"%(prog)s [-h] [--always] {switches} [--no-summary] (script.py | -m MODULE | COMMAND) [ARG ...]"
    )
    command.add_argument("--always", action="store_true", help="even where stock is expected to be faster")
    for part, what in _OPTIONAL_PARTS.items():
        command.add_argument(
            f"--no-{part}", dest="left_out", action="append_const", const=part, help=f"leave {what} to OpenMM"
        )
    command.add_argument("--no-summary", action="store_true", help="don't say where the time went")
    command.add_argument("-m", dest="is_module", action="store_true", help="run a module, as python -m does")
    # One list, since argparse would drop a "--" between the script and its arguments.
    command.add_argument("argv", nargs=argparse.REMAINDER, metavar="script.py", help="and its arguments")
    return parser


def _refuse(error: Exception) -> int:
    print(f"fastnb: {one_line(error)}", file=sys.stderr)
    return 2


def main() -> int:
    options = _parser().parse_args()
    if options.command == "run":
        try:
            run(
                options.argv,
                options.is_module,
                options.always,
                options.left_out or [],
                not options.no_summary,
            )
        except UsageError as error:  # any other is the script's own
            return _refuse(error)
        return 0
    try:
        if options.command == "check":
            return check(options.systems or ["villin"], options.platform, options.precision, options.verbose)
        from .bench import bench  # only this command needs tqdm

        return bench(
            options.systems or DEFAULT_BENCHMARKS,
            options.platform,
            options.precision,
            options.integrator,
            options.seconds,
            options.replicas,
            options.json,
            options.plot,
        )
    except (UsageError, OSError, openmm.OpenMMException) as error:
        return _refuse(error)
    except KeyboardInterrupt:
        return 130
