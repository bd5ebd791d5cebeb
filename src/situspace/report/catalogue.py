"""The catalogue lists every table and figure, and says which ones a study cannot have."""

import pkgutil
from collections.abc import Iterator
from dataclasses import replace
from functools import cache, partial
from importlib import import_module

import jinja2

from situspace.report import general, paper2026
from situspace.report.contents import MAIN_RESULTS, NUMBERED, ORDER, PAPERS_ONLY
from situspace.report.report_item import ENTRIES, Entry, ReportItem
from situspace.report.requirements import PAPER_ARCHITECTURES, Requirements, needs_of, requirements
from situspace.report.results import Results
from situspace.report.style import styled
from situspace.study.definition import StudyDefinition

# Importing a module of either package registers its entries.
for _package in (general, paper2026):
    for _module in pkgutil.iter_modules(_package.__path__, f"{_package.__name__}."):
        import_module(_module.name)

_template = cache(partial(jinja2.Template, undefined=jinja2.StrictUndefined))


def catalogue(study: StudyDefinition) -> dict[str, ReportItem]:
    """Return the items by name, in the order of the page.

    The paper's world shows an item under its number, and any other world under its name. Both
    are targets in every world.
    """
    results = Results(study, {})
    found, items = requirements(results), {}
    numbers = {name: number for number, name in NUMBERED.items()}
    for name in dict.fromkeys([*ORDER, *ENTRIES]):
        for entry, number in _expanded(ENTRIES[name][0], numbers.get(name), results):
            item = _item(name, entry, results, found)
            shown = not number if results.is_papers_world else name not in PAPERS_ONLY
            if number:
                items[number] = replace(item, name=number, shown=results.is_papers_world)
            items[item.name] = replace(item, shown=shown)
    return items


def _expanded(
    entry: Entry, number: str | None, results: Results
) -> Iterator[tuple[Entry, str | None]]:
    """Yield the entry with its number, or one for each of the paper's and the study's networks."""
    if not entry.each_network:
        yield entry, number
        return
    first = int(number.rpartition("_")[2]) if number else 0
    numbers = {name: f"figure_{n:02}" for n, name in enumerate(PAPER_ARCHITECTURES, first) if first}
    for network in dict.fromkeys([*numbers, *results.settings.architectures]):
        arguments = entry.arguments | {"architecture": network}
        own = replace(entry, name=f"{entry.name}_{network}", arguments=arguments)
        yield own, numbers.get(network)


def _item(name: str, entry: Entry, results: Results, found: Requirements) -> ReportItem:
    """Fill in an entry for one study. `name` is the one under which its maker is registered."""
    paths, maker = results.study.paths, ENTRIES[name][1]
    tables = entry.reads(results) if callable(entry.reads) else entry.reads
    needs = needs_of(entry, tables)
    response = entry.arguments.get("response", results.headline.column)
    fits = [paths.fit(response, group, phase) for phase in entry.fits for group in results.groups]
    title, caption = (
        _template(text).render(vars(results) | entry.arguments) if "{" in text else text
        for text in (entry.title, entry.caption)
    )
    return ReportItem(
        entry.name,
        title,
        caption,
        partial(styled(maker) if name.startswith("figure") else maker, **entry.arguments),
        [*map(paths.table, tables), *fits],
        lacking=next((reason for met, reason in map(found.__getitem__, needs) if not met), ""),
        any_split="held out" not in needs,
        first=name in MAIN_RESULTS,
    )
