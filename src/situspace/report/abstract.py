"""This module fills the templates that say what a study did, and how far to trust it."""

from collections import Counter
from pathlib import Path
from typing import Any

import jinja2

from situspace.report.claim_scope import deciding_network
from situspace.report.paper_method import PaperMethod
from situspace.report.scores import IN_PLACE_OF_MCC, SHOWN
from situspace.report.verdicts import JUDGED, Tables, by_verdict, judgements
from situspace.report.wording import counted, listed, size_of, span_of
from situspace.study.claims import has_fuzzy_space
from situspace.study.definition import StudyDefinition

TEMPLATES = Path(__file__).with_name("templates")


def fill(
    template: str, study: StudyDefinition, tables: Tables, strict: bool = False, **values: Any
) -> str:
    """Fill a template with a study, its tables and its claims. Only HTML is escaped.

    With `strict`, a name that has no value is an error, and does not count as false.
    """
    settings, claims = study.settings, judgements(tables)
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(TEMPLATES),
        autoescape=jinja2.select_autoescape(["html.j2"]),
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined if strict else jinja2.Undefined,
    )
    environment.filters |= {
        "counted": counted,
        "listed": listed,
        "span": span_of,
        "plain": "{:g}".format,
        "quoted": lambda texts: listed(f"“{text}”" for text in texts),
        "by_verdict": by_verdict,
        "labels": lambda names: listed(map(settings.label, names)),
        "signed": lambda value, style="z.2f": format(value, style).replace("-", "−"),
    }
    return environment.get_template(template).render(
        study=study,
        settings=settings,
        tables=tables,
        claims=claims,
        judged=[claim for claim in claims.values() if claim.verdict in JUDGED],
        deciding=deciding_network(settings),
        scores=SHOWN[study.headline],
        networks={name: settings.networks[name] for name in settings.architectures},
        regimes={name: settings.training_config(name) for name in settings.trained_architectures},
        **values,
    )


def _paragraphs(text: str) -> list[str]:
    return [" ".join(part.split()) for part in text.split("\n\n") if part.strip()]


def asked(study: StudyDefinition) -> list[str]:
    """Say what the networks were taught, how they were tested and how large the study is."""
    return _paragraphs(fill("asked.txt.j2", study, {}, size=size_of(study.settings)))


def trust(study: StudyDefinition, tables: Tables) -> list[str]:
    """Say what limits the conclusions that can be drawn from a study, the gravest first."""
    paper = PaperMethod(study)
    departures: dict[str, list[str]] = {}
    for name, keys in paper.keys.items():
        if differing := [*paper.settings, *keys]:
            departures.setdefault(listed(f"`{key}`" for key in differing), []).append(name)
    items = Counter((item.experiment, item.condition) for item in study.items)
    text = fill(
        "limits.txt.j2",
        study,
        tables,
        fuzzy=has_fuzzy_space(study),
        items=items and span_of([*items.values()]),
        departures=departures,
        in_place_of_mcc=IN_PLACE_OF_MCC,
    )
    return _paragraphs(text)
