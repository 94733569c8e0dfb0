"""Which CustomGBForces are taken. Making a Context decides that, so these tests compile no kernel."""

import copy
import re
from collections.abc import Callable

import openmm as mm
import pytest
from harness import Target
from openmm import app
from openmm.app.internal import customgbforces
from solvated import CUTOFF, peptide, solvated, solvent_of

import fastnb

Edit = Callable[[mm.CustomGBForce], object]


def verdict(target: Target, force: mm.Force) -> tuple[str, str]:
    system = mm.System()
    for _ in peptide().positions:
        system.addParticle(1)
    system.addForce(copy.deepcopy(force))
    fastnb.enable()
    found = fastnb.explain(target.context(system)).forces[0]
    return found.engine, found.reason


def rewritten(old: str, new: str, only: str = "") -> Edit:
    """Replaces a regular expression in those expressions that contain `only`."""

    def edit(force: mm.CustomGBForce) -> None:
        changes = 0
        for index in range(force.getNumComputedValues()):
            name, text, kind = force.getComputedValueParameters(index)
            text, count = re.subn(old, new, text) if only in text else (text, 0)
            force.setComputedValueParameters(index, name, text, kind)
            changes += count
        for index in range(force.getNumEnergyTerms()):
            text, kind = force.getEnergyTermParameters(index)
            text, count = re.subn(old, new, text) if only in text else (text, 0)
            force.setEnergyTermParameters(index, text, kind)
            changes += count
        assert changes > 0

    return edit


def renamed(force: mm.CustomGBForce) -> None:
    force.setPerParticleParameterName(0, "z0")
    rewritten("charge", "z0")(force)


@pytest.mark.parametrize("name", ["HCT", "OBC1", "OBC2", "GBn", "GBn2"])
def test_what_the_builders_make_is_taken(gpu: Target, name: str) -> None:
    """The readers of prmtop and PSF files use these classes too."""
    kind = getattr(customgbforces, f"GBSA{name}Force")
    for options in ({}, {"SA": "ACE", "kappa": 1.0, "cutoff": CUTOFF, "soluteDielectric": 4}):
        force = kind(**options)
        for parameters in kind.getStandardParameters(peptide().topology):
            force.addParticle([0.1, *parameters])
        force.finalize()
        assert verdict(gpu, force)[0] == "fastnb"


@pytest.mark.parametrize(
    "edit",
    [renamed, rewritten(r"psi=I\*or", "psi = or * I"), rewritten(r"0\.3\*1000000", "3e5")],
    ids=["name", "order", "constant"],
)
def test_another_spelling_is_taken(gpu: Target, edit: Edit) -> None:
    sample = solvated("gbn2")
    edit(solvent_of(sample.system))
    assert verdict(gpu, solvent_of(sample.system))[0] == "fastnb"


UNKNOWN = "none of OpenMM's models"
LOOK_ALIKES = {
    "integral": (rewritten(r"0\.25\*", "0.26*"), UNKNOWN),
    "sphere's owner": (rewritten("U=r\\+sr2", "U=r+sr1"), UNKNOWN),
    "self term": (rewritten(r"-0\.5\*", "-0.4*"), UNKNOWN),
    "dielectric of one term": (rewritten("soluteDielectric=1", "soluteDielectric=2", "charge1"), UNKNOWN),
    "further term": (lambda force: force.addEnergyTerm("B", force.SingleParticle), UNKNOWN),
    "term twice": (lambda force: force.addEnergyTerm(*force.getEnergyTermParameters(0)), UNKNOWN),
    "global": (lambda force: force.addGlobalParameter("scale", 1), "global parameters"),
    "exclusion": (lambda force: force.addExclusion(0, 1), "exclusions"),
}


@pytest.mark.parametrize(("edit", "words"), LOOK_ALIKES.values(), ids=LOOK_ALIKES)
def test_a_look_alike_stays_with_openmm(gpu: Target, edit: Edit, words: str) -> None:
    sample = solvated("obc2", app.NoCutoff)
    edit(solvent_of(sample.system))
    engine, reason = verdict(gpu, solvent_of(sample.system))
    assert engine == "openmm"
    assert words in reason


def test_an_invalid_force_raises_openmms_error(gpu: Target) -> None:
    sample = solvated("obc2")
    solvent_of(sample.system).setParticleParameters(5, [0.1])
    fastnb.enable()
    with pytest.raises(mm.OpenMMException, match="Wrong number of parameters"):
        gpu.context(sample.system)
