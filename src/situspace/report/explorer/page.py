"""This module chooses the explorer's models, and packs its code and data into one HTML file."""

import base64
import gzip
import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import jinja2
import numpy as np

from situspace.study.settings import Settings
from situspace.training.trial import Trial

SOURCES = [Path(__file__).with_name(f"explorer.{suffix}") for suffix in ("html.j2", "css", "js")]
NO_MODELS = (
    "it needs the checkpoint of a network that is not pretrained, which neither an archive nor a "
    "file of outputs has"
)
_MOST_MODELS = 4


def usual_models(trials: Iterable[Trial]) -> list[Trial]:
    """Return the first model of each network, for a few networks, with unlike families first.

    A pretrained network is left out, because it would take minutes to embed every prefix.
    """
    networks: dict[str, Trial] = {}
    for trial in (t for t in trials if not (t.structure.outputs or t.structure.model)):
        networks.setdefault(trial.key.architecture, trial)
    families = [trial.structure.family for trial in networks.values()]
    places = sorted(range(len(families)), key=lambda n: families[:n].count(families[n]))
    return [list(networks.values())[place] for place in sorted(places[:_MOST_MODELS])]


def _packed(data: bytes) -> str:
    return base64.b64encode(gzip.compress(data, 6, mtime=0)).decode()


def render_explorer(settings: Settings, content: dict[str, Any], beliefs: np.ndarray) -> str:
    environment = jinja2.Environment(autoescape=True)
    template, style, script = (path.read_text(encoding="utf-8") for path in SOURCES)
    return environment.from_string(template).render(
        settings=settings,
        style=style,
        script=script,
        content=_packed(json.dumps(content, separators=(",", ":")).encode()),
        beliefs=_packed(beliefs.tobytes()),
    )
