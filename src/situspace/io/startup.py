"""A study starts many short processes, so this module cuts the time they spend on imports."""

import atexit
import gc
import sys
from importlib import import_module


def collect_rarely() -> None:
    """Run the garbage collector rarely, because imports make many objects but little garbage."""
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)  # skips the final collection at exit


def import_nltk_quickly() -> None:
    """Import NLTK without scipy.stats, which takes most of the time of that import.

    NLTK treats scipy.stats as optional, and uses it for collocation measures.
    """
    if not {"nltk", "scipy.stats"} & sys.modules.keys():
        sys.modules["scipy.stats"] = None  # type: ignore[assignment]
        try:
            import_module("nltk")
        finally:
            del sys.modules["scipy.stats"]


def start_quickly() -> None:
    """Call this before any other import, in a process that will read a grammar."""
    collect_rarely()
    import_nltk_quickly()
