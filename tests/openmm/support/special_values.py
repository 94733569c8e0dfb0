"""Numbers at which arithmetic goes wrong, and expressions of `a` and `b` to try them in."""

from math import inf, nan

ORDINARY = (0.0, 1.0, -1.0, 3.0, 49.0, 0.1, -2.5)
SPECIAL = (nan, inf, -inf)
EXTREMES = (1e200, -1e-200, 1e-310)

JUMPS = ("step({})", "delta({})", "floor({})", "ceil({})", "select({}, 2, 3)")
FUNCTIONS = (
    *(jump.format("a - b") for jump in JUMPS),
    *("a/b", "a*b", "0*a", "a - a", "a/a", "abs(a)", "select(0, a, b)", "select(a, b, b)"),
    *("a^b", "a^0", "a^5", "a^-3", "a^1.5", "a^-0.5", "sqrt(a)", "log(a)", "exp(a)"),
)
