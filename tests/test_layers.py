"""Each package imports only those above it in docs/architecture.md."""

import re

from helpers import ROOT
from situspace.io.fingerprints import read_python


def test_imports_go_one_way():
    page = (ROOT / "docs/architecture.md").read_text(encoding="utf-8")
    order, source = re.findall(r"^\| `(\w+)/`", page, re.MULTILINE), ROOT / "src/situspace"
    assert set(order) == {path.parent.name for path in source.glob("*/__init__.py")}
    upward = [
        (str(path.relative_to(source)), name)
        for place, package in enumerate(order)
        for path in (source / package).rglob("*.py")
        for name in read_python(path.read_bytes())[1]
        if name.startswith("situspace.") and name.split(".")[1] in order[place + 1 :]
    ]
    assert upward == []
