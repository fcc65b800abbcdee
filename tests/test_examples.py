"""The demo and the notebooks run, and reach the results that they describe."""

import subprocess
import sys
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

EXAMPLES = Path(__file__).parent.parent / "examples"
CONCLUSIONS = {
    "fraud_rings": "len(suspects) == 6 and (accounts.flagged == accounts.planted).mean() > 0.998",
    "route_closure": "worst == 'Market Bridge' and detour.cost > before[home] + 5",
    "what_was_known": "audit.fillna(0).loc['Owner S'].round(2).tolist() == [0, 0.56, 0]",
}


def demo(*arguments):
    command = [sys.executable, EXAMPLES / "demo.py", *arguments]
    return subprocess.run(command, capture_output=True, text=True)


def test_demo():
    run = demo()
    assert "284,170 linked, 2,512 without a tail number, 50,094 with" in run.stdout, run.stderr
    assert "paths from Valjean" in run.stdout
    assert run.returncode == 0


def test_demo_on_a_file_of_ones_own(tmp_path):
    (tmp_path / "mine.csv").write_text("From;To;Weight\na;b;1,5\nb;c;-2\n")
    run = demo(tmp_path / "mine.csv")
    assert (run.returncode, "3 nodes, 2 edges" in run.stdout) == (0, True), run.stderr


@pytest.mark.parametrize("path", sorted(EXAMPLES.glob("*.ipynb")), ids=lambda path: path.stem)
def test_notebook(path, tmp_path):
    notebook = nbformat.read(path, 4)
    assert not any(cell.get("outputs") for cell in notebook.cells)
    notebook.cells.append(nbformat.v4.new_code_cell(f"assert {CONCLUSIONS[path.stem]}"))
    NotebookClient(notebook, timeout=120, resources={"metadata": {"path": tmp_path}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert any("image/png" in output.get("data", {}) for output in outputs)
