"""Decides whether fastnb's results are right. Each test is written so that a NaN fails it."""

import numpy as np

from .accuracy import Result, rms
from .platforms import Target

# Rounding, relative to the RMS force.
DOUBLE_ROUNDING = 1e-6
SINGLE_ROUNDING = 5e-5
# In its place where stock misses pairs. In a small dodecahedron of water, those make about 4e-5.
MISSED_PAIRS = 2e-4
# In kJ/mol/nm: two unit charges 1 nm apart. Rounding remains where the forces cancel.
_LEAST_FORCE_SCALE = 139.0
# Of the force errors. In a liquid it is about a third; ordered charges can come near this.
_MOST_ERROR_RATIO = 1.2


def rounding_between(*targets: Target) -> float:
    return DOUBLE_ROUNDING if all(target.is_double for target in targets) else SINGLE_ROUNDING


def _scales(result: Result) -> tuple[float, float]:
    """Of the forces, and of the energy, whose total may be a small difference of large terms."""
    force = max(rms(result.forces), _LEAST_FORCE_SCALE)
    return force, max(abs(result.energy), 0.01 * force * len(result.forces))


def inequality(fast: Result, stock: Result, rounding: float) -> str | None:
    """How two evaluations of the same sum differ by more than rounding."""
    force_scale, energy_scale = _scales(stock)
    difference = fast.forces - stock.forces
    if not rms(difference) <= rounding * force_scale:
        return f"the forces differ from stock's by {rms(difference):.3g} kJ/mol/nm RMS"
    # The mean hides one wrong particle among many. The bound admits a pair that rounds across the cutoff.
    distances = np.linalg.norm(difference, axis=1)
    allowed = rounding * (100 * force_scale + np.linalg.norm(stock.forces, axis=1))
    worst = int((distances / allowed).argmax())
    if not distances[worst] <= allowed[worst]:
        return f"the force on particle {worst} differs from stock's by {distances[worst]:.3g} kJ/mol/nm"
    if not abs(fast.energy - stock.energy) <= rounding * energy_scale:
        return f"the energy is {fast.energy:.9g} kJ/mol, and stock's is {stock.energy:.9g}"
    return None


def inaccuracy(fast: Result, stock: Result, truth: Result, rounding: float) -> str | None:
    """How fastnb is further from the converged sum than stock is."""
    force_scale, energy_scale = _scales(truth)
    error, stock_error = rms(fast.forces - truth.forces), rms(stock.forces - truth.forces)
    if not error <= _MOST_ERROR_RATIO * stock_error + rounding * force_scale / 2:
        return f"the force error is {error:.3g} kJ/mol/nm RMS, and stock's is {stock_error:.3g}"
    # Stock's energy error is one number, which may be near zero by chance.
    error, stock_error = abs(fast.energy - truth.energy), abs(stock.energy - truth.energy)
    if not error <= 1.5 * stock_error + SINGLE_ROUNDING * energy_scale:
        return f"the energy error is {error:.3g} kJ/mol, and stock's is {stock_error:.3g}"
    return None
