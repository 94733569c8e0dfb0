"""Every file that names the release names the same one."""

import re
from pathlib import Path

import pytest

from fastnb._version import VERSION


@pytest.mark.parametrize(
    ("name", "pattern"),
    [
        ("pyproject.toml", r'^version = "(.*)"'),
        ("CMakeLists.txt", r"^project\(fastnb VERSION (\S+)"),
        ("release/conda/recipe.yaml", r"^  version: (.*)"),
        ("CITATION.cff", r"^version: (.*)"),
    ],
)
def test_version(name: str, pattern: str) -> None:
    assert re.findall(pattern, (Path(__file__).parents[2] / name).read_text(), re.MULTILINE) == [VERSION]
