"""A study starts hundreds of short processes, which spend much of their time importing."""

import atexit
import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager


def collect_rarely() -> None:
    """Imports make many objects and little garbage, so searching them for cycles is wasted."""
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)


@contextmanager
def without_scipy_stats() -> Iterator[None]:
    """NLTK imports scipy.stats, if it can, for collocation measures. That is most of its import."""
    hide = "scipy.stats" not in sys.modules
    if hide:
        sys.modules["scipy.stats"] = None  # type: ignore[assignment]
    try:
        yield
    finally:
        if hide:
            del sys.modules["scipy.stats"]
