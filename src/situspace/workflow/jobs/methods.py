"""This job writes the methods paragraph, for the page and as a file of its own."""

from pathlib import Path

from situspace.analysis.item_contrasts import BY_LME4
from situspace.io.files import read_json, read_metadata, read_table, write_text
from situspace.report.formats import markdown
from situspace.report.methods import RunFacts, methods
from situspace.store.stamps import Record, Stamp
from situspace.study.definition import StudyDefinition
from situspace.world.model import build_world


def run(
    study: StudyDefinition,
    record: Record,
    archived: int,
    corpus: Path,
    spaces: list[Path],
    part: Path,
    text: Path,
    stamp: Stamp,
    groups: Path | None = None,
    contrasts: Path | None = None,
    trials: Path | None = None,
    r_versions: Path | None = None,
) -> None:
    fits = {"groups": groups, "contrasts": contrasts, "trials": trials}
    analyses = {n for n, path in fits.items() if path and (read_table(path)["reason"] == "").any()}
    if contrasts and any(BY_LME4 in text for text in read_table(contrasts)["remarks"]):
        analyses.add("unbalanced contrasts")
    versions = read_metadata(trials)["versions"] if trials else {}
    versions = read_json(r_versions) if r_versions else versions
    facts = RunFacts(
        build_world(study.files),
        read_table(corpus),
        [len(read_table(path)) for path in spaces],
        record["versions"],
        archived,
        analyses,
        versions,
    )
    paragraph, references = methods(study, facts)
    lines = ["# Methods", markdown(paragraph), "## References", *map(markdown, references)]
    write_text(text, "\n\n".join(lines) + "\n")
    stamp.write_json(part, {"paragraph": paragraph, "references": references}, [text])
