"""The NetworkX backend, which NetworkX imports on the first call that asks for it.

Each function has the name, the arguments and the meaning of NetworkX's. One that cannot honour
its arguments raises `NotImplementedError`, which tells NetworkX to use another backend.
"""

from typing import Any

from macrame._interop.backend.components import *  # noqa: F403
from macrame._interop.backend.converted import convert_from_nx, convert_to_nx  # noqa: F401
from macrame._interop.backend.paths import *  # noqa: F403
from macrame._interop.backend.structure import *  # noqa: F403

_TIED_TO_ITS_SHUFFLE = {
    ("test_leiden.py", "test_expected_stable_across_code_changes_qmod"),
    ("test_louvain.py", "test_karate_club_partition"),
    ("test_louvain.py", "test_none_weight_param"),
    ("test_louvain.py", "test_petersen"),
    ("test_louvain.py", "test_undirected_selfloops"),
}


def on_start_tests(items: list[Any]) -> None:
    """Mark those of NetworkX's tests that expect the very partition of one of its random orders."""
    for item in items:
        if (item.path.name, item.name) in _TIED_TO_ITS_SHUFFLE:
            item.add_marker("xfail")
