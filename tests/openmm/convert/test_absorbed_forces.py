"""What becomes of the absorbed Custom forces, and of the note that the XML keeps of them."""

import copy
from pathlib import Path

import openmm as mm
import oracle
import pytest
from absorbed_forms import FORMS
from convert_forms import PLAIN, chains, charges_force, one_four_force, table_force
from harness import REFERENCE
from openmm import XmlSerializer

import fastnb

SAMPLE = (Path(__file__).parents[1] / "data" / "force-absorbed.xml").read_text()

EDITS = {
    "particle": lambda pairs, *_: pairs.setParticleParameters(3, [0, 0]),
    "table": lambda pairs, *_: pairs.getTabulatedFunction(0).setFunctionParameters(5, 5, [0] * 25),
    "exclusion": lambda pairs, *_: pairs.addExclusion(0, 20),
    "energy": lambda pairs, *_: pairs.setEnergyFunction("2*" + pairs.getEnergyFunction()),
    "method": lambda pairs, *_: pairs.setNonbondedMethod(pairs.NoCutoff),
    "cutoff": lambda pairs, *_: pairs.setCutoffDistance(0.9),
    "switch": lambda pairs, *_: pairs.setUseSwitchingFunction(True),
    "correction": lambda pairs, *_: pairs.setUseLongRangeCorrection(True),
    "interaction group": lambda pairs, *_: pairs.addInteractionGroup([0], [20]),
    "global": lambda pairs, *_: pairs.addGlobalParameter("scale", 1),
    "group": lambda pairs, *_: pairs.setForceGroup(4),
    "bond": lambda _, bonds, __: bonds.setBondParameters(0, 0, 3, [0, 0]),
    "periodic bonds": lambda _, bonds, __: bonds.setUsesPeriodicBoundaryConditions(True),
    "bond of a dropped force": lambda _, __, empty: empty.addBond(0, 20),
}


@pytest.mark.parametrize("name", EDITS)
def test_edit_of_an_absorbed_force_is_refused(name: str) -> None:
    customs = table_force(PLAIN), one_four_force(), mm.CustomBondForce("1e-6/r^12")
    sample = chains(charges_force(), *customs)
    assert len(fastnb.accelerate(sample.system).absorbed) == 3
    customs[0].setName("a name bears on no energy")
    REFERENCE.context(sample.system)
    EDITS[name](*customs)
    for use in (REFERENCE.context, copy.deepcopy):
        with pytest.raises(mm.OpenMMException, match=r"taken it out of the System.*before accelerate"):
            use(sample.system)


def test_force_outlives_what_it_absorbed() -> None:
    sample = FORMS["table"]()
    fastnb.accelerate(sample.system)
    before = XmlSerializer.serialize(sample.system)
    fastnb._library.library.fastnb_release_absorbed(int(sample.system.this))
    assert XmlSerializer.serialize(sample.system) == before


def test_sample_xml() -> None:
    force = XmlSerializer.deserialize(SAMPLE)
    assert XmlSerializer.serialize(force).split("<Absorbed")[1] == SAMPLE.split("<Absorbed")[1]
    force.setParticleParameters(0, 1, 1, 0)
    with pytest.raises(mm.OpenMMException, match="particle 0 was changed after accelerate"):
        XmlSerializer.serialize(force)


def test_the_note_changes_no_energy() -> None:
    sample = FORMS["soft"]()
    fastnb.accelerate(sample.system)
    lines = XmlSerializer.serialize(sample.system).splitlines()
    without = [line for line in lines if "<Absorbed " not in line]
    assert len(without) == len(lines) - 1
    energies = []
    for text in (lines, without):
        context = REFERENCE.context(XmlSerializer.deserialize("\n".join(text)))
        context.setPositions(sample.positions)
        energies.append(oracle.evaluate(context).energy)
    assert energies[0] == energies[1]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('particles="mmf"', 'particles="mm"'),
        ('exceptions="m"', 'exceptions="x"'),
        ('group="0"', 'group="32"'),
    ],
)
def test_damaged_note(old: str, new: str) -> None:
    assert old in SAMPLE
    with pytest.raises(mm.OpenMMException, match=r"inconsistent.*absorbed terms"):
        XmlSerializer.deserialize(SAMPLE.replace(old, new))
