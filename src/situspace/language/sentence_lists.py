"""This module reads the lists of sentences that the patterns of tests.yaml name."""

from pathlib import Path

from situspace.errors import SituspaceError, raise_all
from situspace.io.spreadsheets import parse_sheet
from situspace.language.sentences import Language
from situspace.world.files import list_key


def listed_sentences(name: str, language: Language) -> frozenset[str]:
    """Return the sentences of a list, as the language spells them.

    A .csv or .tsv file has them in its column `sentence`. Any other file has one on each line, and
    may have comments that begin with #.
    """
    ((path, text),) = language.files.layers[list_key(name)]
    if Path(path).suffix.lower() in (".csv", ".tsv"):
        rows = parse_sheet(Path(path), text, ["sentence"], (), language.files.notes).rows
        lines = {number: row["sentence"] for number, row in rows.items()}
    else:
        numbered = enumerate(map(str.strip, text.split("\n")), 1)
        lines = {number: line for number, line in numbered if line and not line.startswith("#")}
    sentences, faults = set(), [] if lines else [f"{path}: lists no sentence"]
    for number, line in lines.items():
        try:
            sentences.add(language.interpret(line)[0])
        except SituspaceError as error:
            faults.append(f"{path}:{number}: {error}")
    raise_all(faults)
    return frozenset(sentences)
