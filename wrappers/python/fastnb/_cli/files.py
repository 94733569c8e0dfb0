"""Reads what XmlSerializer wrote."""

import fileinput
import zlib
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import openmm

from .errors import UsageError


def read_xml(path: Path, kind: str) -> Any:
    """The System, State or Integrator in a file, which may end in .gz or .bz2."""
    # OpenMM's own parser knows no encodings, and takes a truncated file for a whole one.
    try:
        with fileinput.hook_compressed(path, "rb") as file:
            root = ElementTree.parse(file).getroot()
    except OSError as error:
        raise UsageError(f"cannot read {path}: {error.strerror or error}") from None
    except (ElementTree.ParseError, LookupError, ValueError, EOFError, zlib.error) as error:
        raise UsageError(f"{path} is truncated or is not XML: {error}") from None
    if root.tag != kind or not root.get("type", "").endswith(kind):
        hint = "" if kind == "Integrator" else "; give the System's file, then the State's"
        raise UsageError(f"{path} holds <{root.tag}>, not a serialized {kind}{hint}")
    try:
        return openmm.XmlSerializer.deserialize(ElementTree.tostring(root, encoding="unicode"))
    except (openmm.OpenMMException, ValueError) as error:
        raise UsageError(f"{path} is not a valid {kind}: {error}") from None
