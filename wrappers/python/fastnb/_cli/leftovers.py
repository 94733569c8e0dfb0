"""Says in a few lines which parts of a job stayed with OpenMM."""

from collections.abc import Iterable

from .._explain import Explanation


def leftovers(explanations: Iterable[Explanation]) -> list[str]:
    """A line for each reason that costs much, and one for all that costs little."""
    costly: dict[tuple[str, str], dict[str, None]] = {}
    cheap: dict[str, None] = {}
    for explanation in explanations:
        for part in (*explanation.forces, explanation.integrator):
            if part.is_costly:
                costly.setdefault((part.reason, part.advice), {})[part.name] = None
            elif part.engine != "fastnb":
                cheap[part.name] = None
    lines = []
    for (reason, advice), names in costly.items():
        lines.append(f"Left to OpenMM, and costly: {', '.join(names)} ({reason})")
        if advice:
            lines.append(f"  To gain more: {advice}")
    if cheap:
        lines.append(f"Left to OpenMM, but cheap: {', '.join(cheap)}")
    return lines or ["Nothing was left to OpenMM"]
