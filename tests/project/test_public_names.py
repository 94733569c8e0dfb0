"""The public names are those of the lists beside this file. Released ones stay; a new one is a decision."""

import dataclasses
import re
import subprocess
from pathlib import Path

import fastnb
from fastnb._build import FOLDER

STRING = re.compile(r"std::__cxx11::basic_string<char, std::char_traits<char>, std::allocator<char> ?>")


def listed(name: str) -> set[str]:
    return set(Path(__file__).with_name(name).read_text().splitlines())


def exported(library: Path) -> set[str]:
    rows = subprocess.check_output(["nm", "--dynamic", "--defined-only", "--demangle", library], text=True)
    symbols = (row.split(maxsplit=2)[1:] for row in rows.splitlines())
    # Which inline functions have a weak symbol depends on the optimizer.
    return {STRING.sub("std::string", name) for kind, name in symbols if kind != "W"}


def python_names() -> set[str]:
    names = {name for name in vars(fastnb) if not name.startswith("_")}
    for name in fastnb.__all__:
        if isinstance(kind := getattr(fastnb, name), type):
            fields = dataclasses.fields(kind) if dataclasses.is_dataclass(kind) else ()
            inherited = vars(fastnb.Batch) if issubclass(kind, fastnb.Batch) else ()
            members = (*vars(kind), *inherited, *(field.name for field in fields))
            names |= {f"{name}.{member}" for member in members if not member.startswith("_")}
    return names


def test_the_library() -> None:
    assert exported(FOLDER / "libfastnb.so") == listed("exported_symbols.txt")


def test_the_plugins() -> None:
    symbols = {frozenset(exported(plugin)) for plugin in (FOLDER / "plugins").glob("*.so")}
    assert symbols == {frozenset({"registerPlatforms", "registerKernelFactories"})}


def test_the_library_exports_what_the_plugins_call() -> None:
    """The linker lets a plugin miss a function, and the loader ends the process at its first call."""
    command = ["nm", "--dynamic", "--undefined-only", "--demangle", *(FOLDER / "plugins").glob("*.so")]
    rows = STRING.sub("std::string", subprocess.check_output(command, text=True))
    needed = set(re.findall(r"^ +U (.*fastnb.*)$", rows, re.MULTILINE))
    assert needed
    assert needed - exported(FOLDER / "libfastnb.so") == set()


def test_the_python_package() -> None:
    names = python_names()
    assert names == listed("python_names.txt")
    assert {name for name in names if "." not in name} == set(fastnb.__all__)
