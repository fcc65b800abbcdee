"""The bar that a call shows once it has run for a second."""

import sys
from typing import Any


def _someone_is_watching() -> bool:
    ipython = sys.modules.get("IPython")
    if ipython is not None and hasattr(ipython.get_ipython(), "kernel"):
        return True
    return sys.stderr is not None and not sys.stderr.closed and sys.stderr.isatty()


class ProgressBar:
    """Shows an operation's progress in a terminal or a notebook, and nowhere else."""

    def __init__(self, operation: str) -> None:
        self._bar: Any = None
        if _someone_is_watching():
            import warnings

            with warnings.catch_warnings():  # tqdm warns when it falls back to text
                warnings.simplefilter("ignore")
                from tqdm.auto import tqdm

            self._bar = tqdm(desc=operation.rpartition(".")[2], leave=False, miniters=0)

    def show(self, done: int, total: int) -> None:
        if self._bar is None:
            return
        if (total or None) != self._bar.total or done < self._bar.n:
            self._bar.reset(total)
            self._bar.total = total or None
        self._bar.update(done - self._bar.n)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()
