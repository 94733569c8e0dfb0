"""Rules for the source of every kernel."""

import re
from pathlib import Path

PRODUCT = Path(__file__).parents[2] / "plugin"
# The name, and the body up to a brace at the start of a line or the end of a macro.
KERNEL = re.compile(
    r"\b(?:SIZED_KERNEL\([^\n]*\)|KERNEL)[\s\\]+void (\w+)\([^{]*\{[\s\\]*(.*?)\}\n(?:\n|\Z)(?! )", re.DOTALL
)


def awaits_its_inputs(body):
    if body.startswith("START_TRAILING_IF("):
        return "READ_AHEAD_IF(trails)" in body and body.rstrip(" \\\n").endswith("END_TRAILING();")
    if body.startswith("READ_AHEAD_IF("):
        return "AWAIT_INPUTS();" in body
    return body.startswith("AWAIT_INPUTS();")


def test_each_kernel_awaits_its_inputs():
    """One that does not would read them before the launch before it has ended, on a GPU alone."""
    sources = [path.read_text() for path in PRODUCT.rglob("*") if path.suffix in {".cl", ".c", ".cpp"}]
    kernels = [match.groups() for source in sources for match in KERNEL.finditer(source)]
    assert (
        len(kernels)
        == sum(len(re.findall(r"\b(?:SIZED_KERNEL\(|KERNEL void)", text)) for text in sources)
        > 0
    )
    assert [name for name, body in kernels if not awaits_its_inputs(body)] == []
