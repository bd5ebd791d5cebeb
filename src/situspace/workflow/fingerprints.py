"""Digests of what code does. Comments, docstrings, layout and file times do not count."""

import ast
import re
from functools import cache
from pathlib import Path

from situspace.digests import digest
from situspace.networks.custom import source_file
from situspace.networks.spec import Structure
from situspace.resources import PACKAGE, ROOT

# These carry settings, files and messages. What they deliver is in the recipes.
_PLUMBING = ("documents", "errors", "limits", "resources", "storage", "study", "workflow")
_TOKEN = r""""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|\w+|\S"""


@cache
def _python(path: Path) -> tuple[str, frozenset[str]]:
    """The normalised source, and every name that it imports."""
    tree, imports = ast.parse(path.read_bytes(), path), set()
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom):
            imports |= {node.module or "", *(f"{node.module}.{a.name}" for a in node.names)}
        elif isinstance(node, ast.Import):
            imports |= {alias.name for alias in node.names}
        if isinstance(body := getattr(node, "body", None), list):
            body[:] = [s for s in body if not _is_docstring(s)]
    return digest(ast.unparse(tree)), frozenset(imports)


def _is_docstring(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)


def _tokens(paths: list[Path], comment: str) -> str:
    pattern = re.compile(f"{comment}|({_TOKEN})")
    texts = (path.read_text(encoding="utf-8") for path in sorted(paths))
    return digest([[token for token in pattern.findall(text) if token] for text in texts])


@cache
def fingerprint(module: str) -> str:
    """Of a module of this package, such as `jobs.train`, and of all that it imports from it."""
    found: dict[str, str] = {}
    pending = [module]
    while pending:
        name = pending.pop()
        path = PACKAGE.joinpath(*name.split(".")).with_suffix(".py")
        if name not in found and path.is_file() and name.split(".")[0] not in _PLUMBING:
            found[name], imports = _python(path)
            pending += [i.removeprefix("situspace.") for i in imports if i.startswith("situspace.")]
    if "training.compiler" in found:
        found["kernels"] = _tokens(list(PACKAGE.glob("training/kernels/*.?pp")), r"//.*")
    if "analysis.r_bridge" in found:
        found["R"] = _tokens(list(ROOT.glob("R/*.R")), r"#.*")
    return digest(found)


def training_fingerprint(network: Structure) -> str:
    own = network.module and _python(source_file(network.module).resolve())[0]
    return digest(fingerprint("jobs.train"), own)
