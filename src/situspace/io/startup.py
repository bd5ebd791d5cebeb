"""A study starts many short processes, which spend much of their time importing."""

import atexit
import gc
import sys
from importlib import import_module


def collect_rarely() -> None:
    """Imports make many objects and little garbage, so searching them for cycles is wasted."""
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)  # which spares the last collection, at exit


def import_nltk_quickly() -> None:
    """NLTK imports scipy.stats, if it can, for collocation measures. That is most of its import."""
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
