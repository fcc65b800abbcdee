"""The progress bar shows in a terminal, and never in a log. `test_interrupts` has the notebook."""

import io

import ipykernel  # noqa: F401  (imported, as plotting libraries do, but not running)
import pytest

from macrame._progress import ProgressBar


@pytest.mark.parametrize("terminal", [True, False])
def test_only_a_terminal_gets_a_bar(monkeypatch, terminal):
    stream = io.StringIO()
    stream.isatty = lambda: terminal
    monkeypatch.setattr("sys.stderr", stream)
    bar = ProgressBar("centrality.betweenness")
    bar.show(1, 4)
    bar.close()
    assert ("betweenness" in stream.getvalue(), "/4" in stream.getvalue()) == (terminal, terminal)
