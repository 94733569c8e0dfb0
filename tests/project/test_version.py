"""Every file that names the release names the same one."""

import re
from pathlib import Path

import pytest

import fastnb


@pytest.mark.parametrize(
    ("name", "pattern"),
    [
        ("pyproject.toml", r'^version = "(.*)"'),
        ("CHANGELOG.md", r"\A[^#]*# [^#]*## (\S+)"),
        ("release/conda/recipe.yaml", r"^  version: (.*)"),
        ("CITATION.cff", r"^version: (.*)"),
    ],
)
def test_version(name: str, pattern: str) -> None:
    assert re.findall(pattern, (Path(__file__).parents[2] / name).read_text(), re.MULTILINE) == [
        fastnb.__version__
    ]
