"""Faster forms of some methods of OpenMM's reporters. Each takes OpenMM's own function first.

That function still makes the checks and the headers, and gets all unusual input. Only the work that grows
with the number of atoms is done another way.
"""

import array
import ctypes
import io
import operator
import os
import threading
from dataclasses import dataclass
from functools import partial
from types import FunctionType, SimpleNamespace
from typing import Any

import numpy as np
import openmm
from openmm import unit

from ._library import address, library


def is_openmms(function: Any) -> bool:
    """False for a user's patch, even if that has taken on the original's name."""
    return isinstance(function, FunctionType) and function.__globals__.get("__name__", "").startswith(
        "openmm."
    )


def _with_globals(function: Any, **names: Any) -> Any:
    """A twin of the function in which these names mean something else. Its module is left as it is."""
    return FunctionType(function.__code__, function.__globals__ | names, None, function.__defaults__)


def _coordinates(positions: Any, length: Any) -> Any:
    """An array with a row for each atom, or None if the positions are anything unusual."""
    try:
        if unit.is_quantity(positions):
            # value_in_unit makes a deep copy even if there is nothing to convert.
            positions = positions._value if positions.unit is length else positions.value_in_unit(length)
        rows = np.asarray(positions)
    except (TypeError, ValueError):
        return None
    return rows if rows.shape[1:] == (3,) and rows.dtype in (np.float32, np.float64) else None


def write_dcd_frame(stock: Any, /, self: Any, positions: Any, *arguments: Any, **keywords: Any) -> None:
    rows = _coordinates(positions, unit.nanometers)
    if rows is None:
        stock(self, positions, *arguments, **keywords)
        return
    columns = iter(rows.T)

    def next_column(code: str, _loop: Any) -> Any:
        with np.errstate(over="ignore"):
            return array.array(code, (10 * next(columns)).astype(np.float32).tobytes())

    # OpenMM fills an array for x, y and z in turn, each from a loop that this never runs.
    _with_globals(stock, array=SimpleNamespace(array=next_column))(self, rows, *arguments, **keywords)


def report_subset(attribute: str, stock: Any, /, self: Any, simulation: Any, state: Any) -> None:
    """OpenMM writes the first frame, for which it makes the writer and keeps it in that attribute."""
    writer, subset = getattr(self, attribute), self._atomSubset
    is_usual = isinstance(subset, list | tuple | range | np.ndarray) and isinstance(state, openmm.State)
    # A user's own writer may count on getting a list.
    module = getattr(getattr(writer, "writeModel", None), "__globals__", {}).get("__name__", "")
    if (
        module.startswith(("openmm.", "fastnb."))
        and is_usual
        and (atoms := np.asarray(subset)).dtype.kind in "iu"
    ):
        writer.writeModel(
            state.getPositions(asNumpy=True)[atoms], periodicBoxVectors=state.getPeriodicBoxVectors()
        )
    else:
        stock(self, simulation, state)


_OF_A_RESIDUE = operator.attrgetter("name", "insertionCode")
_OF_AN_ATOM = operator.attrgetter("name", "element", "formalCharge")


def _pdb_labels(topology: Any) -> list[Any]:
    """All that decides a model's text but the coordinates. A script may edit it between two frames."""
    labels: list[Any] = []
    for chain in topology.chains():
        labels.append(None)
        for residue in chain.residues():
            labels += _OF_A_RESIDUE(residue)
            for atom in residue.atoms():
                labels += _OF_AN_ATOM(atom)
            labels.append(len(labels))
    return labels


@dataclass(frozen=True)
class _PdbForm:
    """A model that OpenMM wrote, as a format that takes the model's number and then the coordinates."""

    labels: list[Any]
    atoms: int
    text: str


def _blanked(line: str) -> str:
    if line.startswith(("ATOM  ", "HETATM")):
        return line[:30].replace("%", "%%") + "%8.3f%8.3f%8.3f" + line[54:].replace("%", "%%")
    return "MODEL     %4d" if line.startswith("MODEL") else line.replace("%", "%%")


def _write_pdb_model(pdb: Any, reporter: Any, topology: Any, positions: Any, file: Any, number: int) -> None:
    rows = _coordinates(positions, unit.angstroms)
    # Beyond these a coordinate overflows its field. NaN fails the test too.
    if rows is None or not ((rows > -999) & (rows < 9999)).all():
        pdb.writeModel(topology, positions, file, number)
        return
    labels = _pdb_labels(topology) + pdb._standardResidues
    form = getattr(reporter, "_fastnb_form", None)
    if form and form.atoms == len(rows) and form.labels == labels:
        file.write(form.text % (number, *rows.ravel().tolist()))
        return
    model = io.StringIO()
    try:
        pdb.writeModel(topology, rows, model, number)
    finally:
        file.write(model.getvalue())
    reporter._fastnb_form = _PdbForm(
        labels, len(rows), "\n".join(map(_blanked, model.getvalue().split("\n")))
    )


def report_pdb(stock: Any, /, self: Any, simulation: Any, state: Any) -> None:
    pdb = stock.__globals__["PDBFile"]
    if is_openmms(pdb.writeModel) and is_openmms(pdb.writeModel.__globals__["_format_83"]):
        writer = SimpleNamespace(writeHeader=pdb.writeHeader, writeModel=partial(_write_pdb_model, pdb, self))
        stock = _with_globals(stock, PDBFile=writer)
    stock(self, simulation, state)


def create_checkpoint(stock: Any, /, self: Any) -> bytes:
    """OpenMM grows a buffer and copies it twice. The last checkpoint tells what room this one needs."""
    room = getattr(self, "_fastnb_checkpoint_size", 0)
    if room:
        checkpoint, size = bytes(room), ctypes.c_size_t()  # filled before anything else sees it
        library.fastnb_context_create_checkpoint(address(self, openmm.Context), checkpoint, room, size)
        if size.value == room:
            return checkpoint
    checkpoint = bytes(stock(self))
    self._fastnb_checkpoint_size = len(checkpoint)
    return checkpoint


def save_checkpoint(stock: Any, /, self: Any, file: Any) -> None:
    """Freeing the file that the new one replaces takes longer than all the rest, so a thread does that."""
    try:
        replaced = os.open(file, os.O_PATH)
    except (OSError, TypeError, ValueError):  # there is none
        replaced = None
    try:
        stock(self, file)
    finally:
        if replaced is not None:
            _close_aside(replaced)


def _close_aside(descriptor: int) -> None:
    try:
        threading.Thread(target=os.close, args=(descriptor,)).start()
    except RuntimeError:  # Python starts none while it exits
        os.close(descriptor)


def count_and_weigh(stock: Any, /, self: Any, simulation: Any) -> None:
    """Finds the degrees of freedom and the total mass without units, which take most of the time."""
    system = simulation.system
    if not is_openmms(getattr(system.getParticleMass, "__func__", None)):
        stock(self, simulation)
        return
    bare = SimpleNamespace(
        getNumParticles=system.getNumParticles,
        getNumConstraints=system.getNumConstraints,
        getNumForces=system.getNumForces,
        getForce=system.getForce,
        getParticleMass=partial(openmm._openmm.System_getParticleMass, system),
        getConstraintParameters=partial(openmm._openmm.System_getConstraintParameters, system),
    )
    no_units = SimpleNamespace(dalton=1, is_quantity=unit.is_quantity)
    _with_globals(stock, unit=no_units)(self, SimpleNamespace(system=bare))
    if self._density and not unit.is_quantity(self._totalMass):
        self._totalMass = self._totalMass * unit.dalton
