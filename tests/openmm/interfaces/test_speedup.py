"""benchmarks/speedup.py makes its table and its plot from saved figures."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

SCRIPT = Path(__file__).parents[3] / "benchmarks" / "speedup.py"


def row(job: str, stock: list[float], fast: list[float]) -> dict[str, object]:
    return {
        "job": job,
        "title": job.upper(),
        "settings": "some settings",
        "particles": 1234,
        "step_fs": 4,
        "device": "a GPU",
        "stock": {"us_per_step": stock, "force_error": 0.6, "energy_error": 2e-5},
        "fastnb": {"us_per_step": fast, "force_error": 0.25, "energy_error": 3e-6},
    }


@pytest.mark.parametrize("draws", [False, True])
def test_show(tmp_path: Path, draws: bool) -> None:
    if draws:
        pytest.importorskip("matplotlib")
    figures, plot = tmp_path / "figures.json", tmp_path / "plot.svg"
    rows = [row("plain", [100], [50]), row("opc", [100, 200, 300], [30, 50, 40])]
    about = {"fastnb": "1", "openmm": "8", "platform": "CUDA", "precision": "mixed"}
    figures.write_text(json.dumps(about | {"failed": ["drude"], "rows": rows}))
    command = [sys.executable, SCRIPT, "show", figures, *draws * ["--plot", plot]]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", check=False)
    assert (done.returncode, done.stdout.splitlines()[-1]) == (1, "These jobs failed: drude")
    assert "| OPC | 200.0 | 40.0 | **5.00** | 8,640 | 0.60, 0.25 | 2.0e-5, 3.0e-6 |\n| PLAIN |" in done.stdout
    assert not draws or all(text in plot.read_text("utf-8") for text in ("OPC (1,234)", "5.0×", "a GPU"))
