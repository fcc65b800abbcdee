"""A pytest plugin for NetworkX's tests: it records which of the backend's functions answered."""

import functools
import os
from pathlib import Path

from macrame._interop import backend

answered = set()


def counted(name, function):
    @functools.wraps(function)
    def wrapper(*args, **kwargs):
        result = function(*args, **kwargs)
        answered.add(name)
        return result

    return wrapper


def pytest_configure():
    for module in (backend.components, backend.paths, backend.structure):
        for name in module.__all__:
            setattr(backend, name, counted(name, getattr(backend, name)))


def pytest_unconfigure():
    Path(os.environ["MACRAME_ANSWERED"]).write_text(" ".join(answered))
