"""Tools that read a NonbondedForce back after accelerate."""

import copy

import openmm as mm
import oracle
import pytest
from absorbed_forms import FORMS
from convert_inputs import CHAIN, TYPES
from harness import REFERENCE
from openmm import app

import fastnb


def alchemical(system: mm.System, atoms: range) -> mm.System:
    alchemy = pytest.importorskip("openmmtools.alchemy")
    region = alchemy.AlchemicalRegion(alchemical_atoms=atoms)
    return alchemy.AbsoluteAlchemicalFactory().create_alchemical_system(system, region)


def energy(system: mm.System, positions, **parameters: float) -> float:
    context = REFERENCE.context(system)
    context.setPositions(positions)
    for name, value in parameters.items():
        context.setParameter(name, value)
    return oracle.evaluate(context).energy


@pytest.mark.parametrize(
    "form", ["table", "12-6-4", "geometric", "force-switch", "short", "soft", "own-group"]
)
def test_factory_is_refused_where_it_would_miss_terms(form: str) -> None:
    sample = FORMS[form]()
    fastnb.accelerate(sample.system)
    system = alchemical(sample.system, range(15, 20))
    for use in (REFERENCE.context, fastnb.accelerate):
        with pytest.raises(mm.OpenMMException, match=r"made alchemical after accelerate.*before accelerate"):
            use(system)


@pytest.mark.parametrize("form", ["mixed", "summed", "bonds"])
def test_factory_takes_absorbed_terms_that_it_can_see(form: str) -> None:
    sample = FORMS[form]()
    whole = energy(sample.system, sample.positions)
    fastnb.accelerate(sample.system)
    plain = copy.deepcopy(sample.system)
    plain.addForce(mm.NonbondedForce(plain.getForce(0)))
    plain.removeForce(0)
    system, expected = alchemical(sample.system, range(5)), alchemical(plain, range(5))
    assert energy(system, sample.positions) == pytest.approx(whole, abs=1e-4)
    state = {"lambda_electrostatics": 0, "lambda_sterics": 0.3}
    wanted = energy(expected, sample.positions, **state)
    assert energy(system, sample.positions, **state) == pytest.approx(wanted, abs=1e-4)
    if form != "bonds":
        assert fastnb.accelerate(system).absorbed
        assert energy(system, sample.positions, **state) == pytest.approx(wanted, abs=1e-4)


def test_factory_before_a_table_is_absorbed() -> None:
    sample = FORMS["table"]()
    system = alchemical(sample.system, range(5))
    expected = energy(system, sample.positions, lambda_electrostatics=0.5)
    assert fastnb.accelerate(system).absorbed
    found = energy(copy.deepcopy(system), sample.positions, lambda_electrostatics=0.5)
    assert found == pytest.approx(expected, abs=1e-4)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("form", ["mixed", "table", "12-6-4"])
def test_parmed_reads_absorbed_values_or_those_of_stock(form: str) -> None:
    parmed = pytest.importorskip("parmed")
    sample, topology = FORMS[form](), app.Topology()
    residue = topology.addResidue("CHN", topology.addChain())
    for _ in range(sample.system.getNumParticles()):
        topology.addAtom("C", app.element.carbon, residue)

    def epsilons() -> list[float]:
        return [4.184 * atom.epsilon for atom in parmed.openmm.load_topology(topology, sample.system)[:5]]

    expected = [TYPES[name][1] for name in CHAIN] if form == "mixed" else epsilons()
    fastnb.accelerate(sample.system)
    assert epsilons() == pytest.approx(expected)
