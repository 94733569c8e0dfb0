"""The folders depend on each other in one direction, and the C core on the C library alone."""

from pathlib import Path

import pytest
from includes import Include, find_cycle, from_outside, read_includes

ROOT = Path(__file__).parents[2]
FOLDERS = ["plugin", "platforms", "serialization", "wrappers", "examples", "tests"]
CORE = ("plugin/", "platforms/reference/")
C_LIBRARY = """assert complex ctype errno fenv float inttypes limits locale math signal stdalign stdarg
    stdatomic stdbool stddef stdint stdio stdlib string threads time
    dirent fcntl pthread sched strings sys/stat sys/types unistd"""


def listing(includes: list[Include]) -> str:
    return "".join(f"\n{each.source} includes {each.name}" for each in includes)


def foreign_to_the_core(includes: list[Include]) -> list[Include]:
    sources = {each.source for each in includes if each.source.suffix in (".c", ".cl")}
    core = {source for source in sources if str(source).startswith(CORE)}
    allowed = {f"{name}.h" for name in C_LIBRARY.split()}
    return [each for each in from_outside(includes, core) if each.name not in allowed]


@pytest.fixture(scope="module")
def includes() -> list[Include]:
    found = read_includes(ROOT, FOLDERS)
    assert {each.source.parts[0] for each in found} == set(FOLDERS)
    return found


def test_folders_depend_one_way(includes: list[Include]) -> None:
    cycle = find_cycle(includes)
    assert not cycle, f"these folders depend on each other:{listing(cycle)}"


def test_the_core_has_no_header_of_openmm_or_a_vendor(includes: list[Include]) -> None:
    foreign = foreign_to_the_core(includes)
    assert not foreign, f"the C core reaches beyond the C library:{listing(foreign)}"


def tree(root: Path, **files: str) -> list[Include]:
    """Each argument's name is a path under plugin/, with underscores for the slashes and the dot."""
    for name, included in files.items():
        stem, _, suffix = name.rpartition("_")
        path = root / "plugin" / f"{stem.replace('_', '/')}.{suffix}"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("".join(f'#include "{each}"\n' for each in included.split()))
    return read_includes(root, ["plugin"])


@pytest.mark.parametrize(
    ("files", "length"),
    [
        ({"a_x_h": "b/y.h c/z.h", "b_y_h": "c/z.h", "c_z_h": "w.h", "c_w_h": "z.h"}, 0),
        ({"a_x_h": "b/y.h", "b_y_h": "", "b_k_cl": "../c/z.h", "c_z_h": "a/x.h"}, 3),
        ({"a_one_x_h": "b/y.h", "a_two_z_h": "", "b_y_h": "a/two/z.h"}, 2),
        ({"a_one_x_h": "a/two/y.h", "a_two_y_h": "", "a_two_z_cpp": "a/one/x.h"}, 2),
        ({"a_x_h": "a/room/y.h", "a_z_h": "", "a_room_y_h": "a/z.h"}, 2),
    ],
    ids=["none", "folders", "through rooms", "between rooms", "with its own room"],
)
def test_a_cycle_is_found(tmp_path: Path, files: dict[str, str], length: int) -> None:
    assert len(find_cycle(tree(tmp_path, **files))) == length


def test_a_foreign_header_is_found(tmp_path: Path) -> None:
    includes = tree(tmp_path, a_x_c="math.h b/y.h", b_y_h="cuda.h", b_z_cpp="OpenMM.h")
    assert [each.name for each in foreign_to_the_core(includes)] == ["cuda.h"]
