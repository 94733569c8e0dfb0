"""Loads the C library and its plugins, and turns its statuses into exceptions."""

import ctypes
import functools
import operator
import warnings
from ctypes import POINTER, c_char_p, c_double, c_int, c_size_t, c_void_p
from typing import Any

import openmm

from ._build import FOLDER, plugin_path

Tensor = c_double * 3 * 3

# The library finds OpenMM's among those that `import openmm` has loaded.
library = ctypes.CDLL(str(FOLDER / "libfastnb.so"))


def _raise_on_failure(status: Any, *_: Any) -> Any:
    if status != 0:
        raise openmm.OpenMMException(library.fastnb_error_message().decode(errors="replace"))


def _declare(name: str, result: Any, *arguments: Any, prefix: str = "fastnb") -> Any:
    function = getattr(library, f"{prefix}_{name}")
    function.restype, function.argtypes = result, arguments
    return function


def _declare_checked(name: str, *arguments: Any) -> None:
    _declare(name, c_int, *arguments).errcheck = _raise_on_failure


_declare("error_message", c_char_p)
VERSION: str = _declare("version", c_char_p)().decode()
_declare("force_is_fast", c_int, c_void_p)
_declare("report_count", c_int, c_void_p)
_declare("report_text", c_char_p, c_void_p, c_int, c_char_p)
_declare("report_number", c_double, c_void_p, c_int, c_char_p)
_declare("report_destroy", None, c_void_p)
_declare_checked("force_convert", c_void_p)
for _setting, _kind in {
    "mesh_method": c_int,
    "mixing_rule": c_int,
    "num_types": c_int,
    "lj_modifier": c_int,
    "lj_cutoff_distance": c_double,
    "relative_dielectric": c_double,
    "use_full_reaction_field": c_int,
}.items():
    _declare_checked(f"force_get_{_setting}", c_void_p, POINTER(_kind))
    _declare_checked(f"force_set_{_setting}", c_void_p, _kind)
# The settings of one particle, exception or coupling.
_COUPLING = (c_int, c_int, c_char_p, c_char_p, c_int)
_INDEXED: dict[str, tuple[Any, ...]] = {
    "particle_type": (c_int,),
    "particle_subset": (c_int,),
    "coupling_parameters": _COUPLING,
    "soft_core": (c_int, *4 * [c_double]),
    "soft_core_globals": 4 * (c_char_p,),
    "coupling_force_group": (c_int,),
    "coupling_uses_dispersion_correction": (c_int,),
    "particle_end_state": (c_double, c_double),
    "exception_end_state": (c_double, c_double),
}
for _setting, _kinds in _INDEXED.items():
    _declare_checked(f"force_get_{_setting}", c_void_p, c_int, *map(POINTER, _kinds))
    _declare_checked(f"force_set_{_setting}", c_void_p, c_int, *_kinds)
_declare_checked("force_get_num_couplings", c_void_p, POINTER(c_int))
_declare_checked("force_add_coupling", c_void_p, *_COUPLING, POINTER(c_int))
_declare_checked("force_get_num_energy_parameter_derivatives", c_void_p, POINTER(c_int))
_declare_checked("force_add_energy_parameter_derivative", c_void_p, c_char_p)
_declare_checked("force_get_energy_parameter_derivative_name", c_void_p, c_int, POINTER(c_char_p))
_declare_checked("force_get_type_pair_parameters", c_void_p, c_int, c_int, *3 * [POINTER(c_double)])
_declare_checked("force_set_type_pair_parameters", c_void_p, c_int, c_int, *3 * [c_double])
_declare_checked("force_get_energy_terms", c_void_p, c_void_p, *2 * [POINTER(c_double)])
_declare_checked("force_get_virial", c_void_p, c_void_p, POINTER(Tensor))
_declare_checked("accelerate", c_void_p, POINTER(c_void_p))
_declare_checked("enable_with", c_int)
_declare_checked("disable")
_declare_checked("describe", c_void_p, POINTER(c_void_p))
_declare_checked("explain", c_void_p, POINTER(c_void_p))
_declare_checked("context_create_checkpoint", c_void_p, c_char_p, c_size_t, POINTER(c_size_t))
_declare_checked("compile_seconds", POINTER(c_double))
_declare_checked("time_stages", c_void_p, c_int)
_declare_checked("pressure_tensor", c_void_p, POINTER(Tensor))
_declare_checked("state_energies", c_void_p, c_int, c_void_p, c_int, c_void_p, c_int, c_void_p)
_declare_checked("replicas_create", c_void_p, c_void_p, c_int, c_void_p, c_void_p, POINTER(c_void_p))
_declare_checked("batch_create", c_int, c_void_p, c_void_p, c_void_p, c_void_p, POINTER(c_void_p))
_declare_checked("batch_get", c_void_p, c_int, POINTER(c_void_p))
_declare_checked("batch_step", c_void_p, c_int, POINTER(c_int))
_declare_checked("batch_minimize", c_void_p, c_double, c_int, POINTER(c_int))
_declare_checked("batch_energies", c_void_p, c_int, c_void_p, c_int, c_void_p, c_int, c_void_p)
_declare("batch_destroy", None, c_void_p)
# From OpenMM's own C API.
_declare("Context_getIntegrator", c_void_p, c_void_p, prefix="OpenMM")
_declare("Context_destroy", None, c_void_p, prefix="OpenMM")
_declare("Integrator_destroy", None, c_void_p, prefix="OpenMM")


def address(wrapper: Any, kind: type) -> int:
    """Where the C++ object behind one of OpenMM's wrappers is. The caller keeps the wrapper alive."""
    if not isinstance(wrapper, kind):
        raise TypeError(f"expected an openmm.{kind.__name__}, not {type(wrapper).__name__}")
    return int(getattr(wrapper, "this"))  # noqa: B009


def as_int(value: int) -> int:
    """ctypes would cut off the high bits."""
    number = operator.index(value)
    if c_int(number).value != number:
        raise OverflowError(f"{number} does not fit a C int")
    return number


def c_name(name: str) -> bytes:
    """A global parameter's name as C takes it."""
    if not isinstance(name, str):
        raise TypeError(f"a parameter's name must be a str, not {type(name).__name__}")
    if "\0" in name:
        raise ValueError(f"a parameter's name can't hold a null character: {name!r}")
    return name.encode()


def _load_plugins() -> None:
    names = {openmm.Platform.getPlatform(i).getName() for i in range(openmm.Platform.getNumPlatforms())}
    for name in sorted(names):
        plugin = plugin_path(name)
        if plugin.exists():
            try:
                _load_plugin_library(str(plugin))
            except openmm.OpenMMException as error:
                warnings.warn(f"fastnb is not available on the {name} platform: {error}", stacklevel=2)


def _followed_by_ours(load: Any) -> Any:
    """Loading a plugin again registers another copy of its platform, which needs fastnb too."""

    @functools.wraps(load)
    def load_all(*arguments: Any, **keywords: Any) -> Any:
        result = load(*arguments, **keywords)
        _load_plugins()
        return result

    return staticmethod(load_all)


_load_plugin_library = openmm.Platform.loadPluginLibrary
_load_plugins()
openmm.Platform.loadPluginLibrary = _followed_by_ours(_load_plugin_library)
openmm.Platform.loadPluginsFromDirectory = _followed_by_ours(openmm.Platform.loadPluginsFromDirectory)
