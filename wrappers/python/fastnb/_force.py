"""The force."""

import builtins
from ctypes import byref, c_double, c_int
from typing import Any, Final, NamedTuple

import numpy as np
import openmm
from openmm import unit

from ._library import Tensor, address, as_int, c_name, library

_C12, _C6, _C4 = (unit.kilojoule_per_mole * unit.nanometer**power for power in (12, 6, 4))


class EnergyTerms(NamedTuple):
    """The energy of a force in two parts, each with its exceptions, mesh and long-range terms."""

    coulomb: unit.Quantity
    lennard_jones: unit.Quantity


def _float(value: float | unit.Quantity, expected: unit.Unit) -> float:
    return c_double(value.value_in_unit(expected) if isinstance(value, unit.Quantity) else value).value


def _coupling(subset1: int, subset2: int, scale: str, interpolation: str, reversed: bool) -> tuple[Any, ...]:
    return as_int(subset1), as_int(subset2), c_name(scale), c_name(interpolation), bool(reversed)


def _end_state(sigma: float | unit.Quantity, epsilon: float | unit.Quantity) -> tuple[float, float]:
    return _float(sigma, unit.nanometer), _float(epsilon, unit.kilojoule_per_mole)


class FastNonbondedForce(openmm.NonbondedForce):
    """A NonbondedForce that runs on fastnb's engine.

    Settings take effect in Contexts that are made or reinitialized afterwards. `updateParametersInContext`
    also carries the particles' types, the pair table, the values of end states and the constants of soft
    cores.
    """

    Auto: Final = 0
    BSpline: Final = 1
    Prolate: Final = 2

    LorentzBerthelot: Final = 0
    Geometric: Final = 1
    PairTable: Final = 2

    NoModifier: Final = 0
    PotentialShift: Final = 1
    PotentialSwitch: Final = 2
    CharmmForceSwitch: Final = 3
    GromacsForceSwitch: Final = 4

    Beutler: Final = 0
    Gapsys: Final = 1

    def __init__(self, force: openmm.NonbondedForce | None = None) -> None:
        """An empty force, or a copy of `force`."""
        if force is None:
            super().__init__()
            self.setName("FastNonbondedForce")
        elif self.isinstance(force):
            self.this = openmm.XmlSerializer.clone(force).this
        elif builtins.isinstance(force, openmm.NonbondedForce):
            super().__init__(force)
        else:
            raise TypeError(f"expected an openmm.NonbondedForce, not {type(force).__name__}")
        library.fastnb_force_convert(self._address())

    @staticmethod
    def isinstance(force: object) -> bool:
        """Whether a force that OpenMM returned is one of this class."""
        return builtins.isinstance(force, openmm.Force) and bool(
            library.fastnb_force_is_fast(address(force, openmm.Force))
        )

    @staticmethod
    def cast(force: openmm.Force) -> "FastNonbondedForce":
        """The same force, not a copy, with this class's methods."""
        if not FastNonbondedForce.isinstance(force):
            raise TypeError(f"this {type(force).__name__} is not a FastNonbondedForce")
        view: FastNonbondedForce = FastNonbondedForce.__new__(FastNonbondedForce)
        view.this = force.this
        return view

    def getMeshMethod(self) -> int:
        """Auto, BSpline or Prolate."""
        return self._get_int(library.fastnb_force_get_mesh_method)

    def setMeshMethod(self, method: int) -> None:
        """Chooses how PME's reciprocal part is summed."""
        library.fastnb_force_set_mesh_method(self._address(), as_int(method))

    def getMixingRule(self) -> int:
        """LorentzBerthelot, Geometric or PairTable."""
        return self._get_int(library.fastnb_force_get_mixing_rule)

    def setMixingRule(self, rule: int) -> None:
        """Chooses where a pair's Lennard-Jones parameters come from. PairTable ignores sigma and epsilon."""
        library.fastnb_force_set_mixing_rule(self._address(), as_int(rule))

    def getNumTypes(self) -> int:
        """The number of types in the pair table."""
        return self._get_int(library.fastnb_force_get_num_types)

    def setNumTypes(self, count: int) -> None:
        """Resizes the pair table. The types that remain keep their pairs; new pairs are zero."""
        library.fastnb_force_set_num_types(self._address(), as_int(count))

    def getParticleType(self, particle: int) -> int:
        """Zero until it is set."""
        return self._get_int(library.fastnb_force_get_particle_type, as_int(particle))

    def setParticleType(self, particle: int, type: int) -> None:
        """Gives a particle one of the pair table's types."""
        library.fastnb_force_set_particle_type(self._address(), as_int(particle), as_int(type))

    def getTypePairParameters(self, type1: int, type2: int) -> list[unit.Quantity]:
        """c12, c6 and c4."""
        c12, c6, c4 = c_double(), c_double(), c_double()
        library.fastnb_force_get_type_pair_parameters(
            self._address(), as_int(type1), as_int(type2), c12, c6, c4
        )
        return [unit.Quantity(c12.value, _C12), unit.Quantity(c6.value, _C6), unit.Quantity(c4.value, _C4)]

    def setTypePairParameters(
        self,
        type1: int,
        type2: int,
        c12: float | unit.Quantity,
        c6: float | unit.Quantity,
        c4: float | unit.Quantity = 0.0,
    ) -> None:
        """Gives two types, in either order, the energy c12 / r^12 - c6 / r^6 - c4 / r^4."""
        library.fastnb_force_set_type_pair_parameters(
            self._address(), as_int(type1), as_int(type2), _float(c12, _C12), _float(c6, _C6), _float(c4, _C4)
        )

    def getLJModifier(self) -> int:
        """NoModifier, PotentialShift, PotentialSwitch, CharmmForceSwitch or GromacsForceSwitch."""
        return self._get_int(library.fastnb_force_get_lj_modifier)

    def setLJModifier(self, modifier: int) -> None:
        """The switches start at the switching distance. NoModifier leaves it to the switching function."""
        library.fastnb_force_set_lj_modifier(self._address(), as_int(modifier))

    def getLJCutoffDistance(self) -> unit.Quantity:
        """Zero stands for the cutoff distance."""
        return unit.Quantity(self._get_float(library.fastnb_force_get_lj_cutoff_distance), unit.nanometer)

    def setLJCutoffDistance(self, distance: float | unit.Quantity) -> None:
        """Ends Lennard-Jones before the cutoff distance, or there if this is zero."""
        library.fastnb_force_set_lj_cutoff_distance(self._address(), _float(distance, unit.nanometer))

    def getRelativeDielectric(self) -> float:
        """One unless it is set."""
        return self._get_float(library.fastnb_force_get_relative_dielectric)

    def setRelativeDielectric(self, dielectric: float) -> None:
        """Divides all of the Coulomb energy, that of exceptions too."""
        library.fastnb_force_set_relative_dielectric(self._address(), _float(dielectric, unit.dimensionless))

    def getUseFullReactionField(self) -> bool:
        """False unless it is set."""
        return bool(self._get_int(library.fastnb_force_get_use_full_reaction_field))

    def setUseFullReactionField(self, use: bool) -> None:
        """Lets the reaction field act on excluded pairs and on each particle itself, as GROMACS does."""
        library.fastnb_force_set_use_full_reaction_field(self._address(), bool(use))

    def getParticleSubset(self, particle: int) -> int:
        """Zero until it is set."""
        return self._get_int(library.fastnb_force_get_particle_subset, as_int(particle))

    def setParticleSubset(self, particle: int, subset: int) -> None:
        """Puts a particle in one of the subsets 0 to 63, which couplings refer to."""
        library.fastnb_force_set_particle_subset(self._address(), as_int(particle), as_int(subset))

    def getNumCouplings(self) -> int:
        """The number of couplings between subsets."""
        return self._get_int(library.fastnb_force_get_num_couplings)

    def addCoupling(
        self, subset1: int, subset2: int, scale: str, interpolation: str = "", reversed: bool = False
    ) -> int:
        """Lets global parameters change the Lennard-Jones terms between two subsets, and returns the index.

        `scale` turns them off at 0 and on at 1 through a soft core, or the other way round if `reversed`.
        `interpolation` takes their sigma and epsilon to the end states at 1. Either name may be empty.
        """
        return self._get_int(
            library.fastnb_force_add_coupling, *_coupling(subset1, subset2, scale, interpolation, reversed)
        )

    def getCouplingParameters(self, index: int) -> list[Any]:
        """subset1, subset2, scale, interpolation and reversed."""
        *others, is_reversed = self._get_all(library.fastnb_force_get_coupling_parameters, index)
        return [*others, bool(is_reversed)]

    def setCouplingParameters(
        self,
        index: int,
        subset1: int,
        subset2: int,
        scale: str,
        interpolation: str = "",
        reversed: bool = False,
    ) -> None:
        """Changes what `addCoupling` set. The coupling keeps its other settings."""
        library.fastnb_force_set_coupling_parameters(
            self._address(), as_int(index), *_coupling(subset1, subset2, scale, interpolation, reversed)
        )

    def getSoftCore(self, index: int) -> list[Any]:
        """A coupling's function, alpha, a, b and c: Beutler, 0.5, 1, 1 and 6 until they are set."""
        return self._get_all(library.fastnb_force_get_soft_core, index)

    def setSoftCore(
        self, index: int, function: int, alpha: float, a: float = 1.0, b: float = 1.0, c: float = 6.0
    ) -> None:
        """The energy goes as lambda^a and the softness as (1 - lambda)^b; c is Beutler's power of r."""
        numbers = (_float(number, unit.dimensionless) for number in (alpha, a, b, c))
        library.fastnb_force_set_soft_core(self._address(), as_int(index), as_int(function), *numbers)

    def getSoftCoreGlobals(self, index: int) -> list[str]:
        """The names for alpha, a, b and c; empty until they are set."""
        return self._get_all(library.fastnb_force_get_soft_core_globals, index)

    def setSoftCoreGlobals(self, index: int, alpha: str, a: str, b: str, c: str) -> None:
        """Names global parameters that stand in for a soft core's numbers. An empty name leaves one."""
        names = map(c_name, (alpha, a, b, c))
        library.fastnb_force_set_soft_core_globals(self._address(), as_int(index), *names)

    def getCouplingForceGroup(self, index: int) -> int:
        """-1, the default, stands for the force's own group."""
        return self._get_int(library.fastnb_force_get_coupling_force_group, as_int(index))

    def setCouplingForceGroup(self, index: int, group: int) -> None:
        """Puts a coupling's terms in a force group of their own, or with -1 in the force's."""
        library.fastnb_force_set_coupling_force_group(self._address(), as_int(index), as_int(group))

    def getCouplingUsesDispersionCorrection(self, index: int) -> bool:
        """True unless it is set."""
        return bool(
            self._get_int(library.fastnb_force_get_coupling_uses_dispersion_correction, as_int(index))
        )

    def setCouplingUsesDispersionCorrection(self, index: int, use: bool) -> None:
        """False leaves a coupling's pairs out of the force's dispersion correction."""
        library.fastnb_force_set_coupling_uses_dispersion_correction(
            self._address(), as_int(index), bool(use)
        )

    def getParticleEndState(self, particle: int) -> list[unit.Quantity]:
        """Sigma and epsilon. Until they are set, they follow the particle's own."""
        return self._get_end_state(library.fastnb_force_get_particle_end_state, particle)

    def setParticleEndState(
        self, particle: int, sigma: float | unit.Quantity, epsilon: float | unit.Quantity
    ) -> None:
        """What a particle has where a coupling's interpolation parameter is 1."""
        library.fastnb_force_set_particle_end_state(
            self._address(), as_int(particle), *_end_state(sigma, epsilon)
        )

    def getExceptionEndState(self, exception: int) -> list[unit.Quantity]:
        """Sigma and epsilon. Until they are set, they follow the exception's own."""
        return self._get_end_state(library.fastnb_force_get_exception_end_state, exception)

    def setExceptionEndState(
        self, exception: int, sigma: float | unit.Quantity, epsilon: float | unit.Quantity
    ) -> None:
        """What an exception has where its coupling's interpolation parameter is 1."""
        library.fastnb_force_set_exception_end_state(
            self._address(), as_int(exception), *_end_state(sigma, epsilon)
        )

    def getNumEnergyParameterDerivatives(self) -> int:
        """The number of global parameters that the energy is differentiated by."""
        return self._get_int(library.fastnb_force_get_num_energy_parameter_derivatives)

    def addEnergyParameterDerivative(self, name: str) -> None:
        """A State then has the energy's derivative by this global parameter of the force."""
        library.fastnb_force_add_energy_parameter_derivative(self._address(), c_name(name))

    def getEnergyParameterDerivativeName(self, index: int) -> str:
        """In the order in which they were added."""
        return str(self._get_all(library.fastnb_force_get_energy_parameter_derivative_name, index)[0])

    def getEnergyTerms(self, context: openmm.Context) -> EnergyTerms:
        """Evaluates this force's Coulomb and Lennard-Jones energies."""
        terms = c_double(), c_double()
        library.fastnb_force_get_energy_terms(self._address(), address(context, openmm.Context), *terms)
        return EnergyTerms(*(unit.Quantity(term.value, unit.kilojoule_per_mole) for term in terms))

    def getVirial(self, context: openmm.Context) -> unit.Quantity:
        """Evaluates minus the energy's derivative by a strain of the box and all positions, 3 by 3."""
        virial = Tensor()
        library.fastnb_force_get_virial(self._address(), address(context, openmm.Context), virial)
        return unit.Quantity(np.array(virial), unit.kilojoule_per_mole)

    def _get_int(self, getter: Any, *arguments: Any) -> int:
        result = c_int()
        getter(self._address(), *arguments, byref(result))
        return result.value

    def _get_float(self, getter: Any) -> float:
        result = c_double()
        getter(self._address(), byref(result))
        return result.value

    def _get_all(self, getter: Any, index: int) -> list[Any]:
        """What a getter leaves in the pointers that follow its force and index."""
        results = [pointer._type_() for pointer in getter.argtypes[2:]]
        getter(self._address(), as_int(index), *results)
        values = (result.value for result in results)
        return [value.decode() if builtins.isinstance(value, bytes) else value for value in values]

    def _get_end_state(self, getter: Any, index: int) -> list[unit.Quantity]:
        sigma, epsilon = self._get_all(getter, index)
        return [unit.Quantity(sigma, unit.nanometer), unit.Quantity(epsilon, unit.kilojoule_per_mole)]

    def _address(self) -> int:
        return address(self, openmm.NonbondedForce)
