import os
import signal
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

import macrame as mc

settings.register_profile(
    "quick",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=50,
    suppress_health_check=list(HealthCheck),
)
settings.register_profile(
    "long", settings.get_profile("quick"), derandomize=False, max_examples=3000
)
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "quick"))

# A job that a shell starts in the background inherits SIGINT as ignored.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def data():
    """The folder of public data sets with known answers."""
    folder = os.environ.get("MACRAME_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("MACRAME_DATA does not name the folder of public data")
    return Path(folder).resolve()


@pytest.fixture(autouse=True)
def default_threads():
    yield
    mc.set_threads(None)
