"""Rules for the source of every kernel."""

import re
from pathlib import Path

PRODUCT = Path(__file__).parents[2] / "plugin"
# The name, and the first statement.
KERNEL = re.compile(r"\b(?:SIZED_KERNEL\(.*\)|KERNEL)[\s\\]+void (\w+)\([^{]*\{[\s\\]*([^;]*);")


def test_each_kernel_first_awaits_its_inputs():
    """One that does not would read them before the launch before it has ended, on a GPU alone."""
    sources = [path.read_text() for path in PRODUCT.rglob("*") if path.suffix in {".cl", ".c", ".cpp"}]
    kernels = [match.groups() for source in sources for match in KERNEL.finditer(source)]
    assert (
        len(kernels)
        == sum(len(re.findall(r"\b(?:SIZED_KERNEL\(|KERNEL void)", text)) for text in sources)
        > 0
    )
    assert [name for name, first in kernels if first != "AWAIT_INPUTS()"] == []
