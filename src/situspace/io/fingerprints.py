"""Digests of what code does. Comments, docstrings, layout and file times do not count."""

import ast
import re
from functools import cache
from pathlib import Path

from situspace.io.digests import digest, file_checksum
from situspace.io.locations import PACKAGE, ROOT

# These carry settings, files and messages. What they deliver is in the identities.
_PLUMBING = ("errors", "io", "store", "report.catalogue")
_TOKEN = r""""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|\w+|\S"""


@cache
def read_python(source: bytes) -> tuple[str, frozenset[str]]:
    """A digest of the source, and every name that it imports. Relative names keep their dots."""
    tree, imports = ast.parse(source), set()
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom):
            module = "." * node.level + (node.module or "")
            imports |= {module, *(module + "." * bool(node.module) + a.name for a in node.names)}
        elif isinstance(node, ast.Import):
            imports |= {alias.name for alias in node.names}
        elif isinstance(node, ast.Call):
            imports |= _imported_by_call(node)
        if isinstance(body := getattr(node, "body", None), list):
            body[:] = [s for s in body if not is_docstring(s)]
    return digest(_outline(tree)), frozenset(imports)


def _imported_by_call(call: ast.Call) -> set[str]:
    """Return the literal name in `import_module("helper")` or `__import__("helper")`."""
    function = getattr(call.func, "attr", None) or getattr(call.func, "id", None)
    named = [*call.args[:1], *(keyword.value for keyword in call.keywords if keyword.arg == "name")]
    if function not in ("import_module", "__import__"):
        return set()
    return {str(name.value) for name in named if isinstance(name, ast.Constant)}


def is_docstring(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)


def _outline(node: object) -> object:
    """The syntax tree without its empty fields, which each version of Python adds to."""
    if isinstance(node, ast.Constant):
        return ascii(node.value)
    if isinstance(node, ast.AST):
        return type(node).__name__, {k: _outline(v) for k, v in ast.iter_fields(node) if v}
    return [_outline(item) for item in node] if isinstance(node, list) else node


def contents(path: str | Path) -> str:
    """A digest of a user's file: of what it does if it is Python, and else of its bytes."""
    path = Path(path)
    return read_python(path.read_bytes())[0] if path.suffix == ".py" else file_checksum(path)[:16]


def _tokens(paths: list[Path], comment: str) -> str:
    pattern = re.compile(f"{comment}|({_TOKEN})")
    texts = (path.read_text(encoding="utf-8") for path in sorted(paths))
    return digest([[token for token in pattern.findall(text) if token] for text in texts])


@cache
def _module(name: str) -> tuple[str, frozenset[str]] | None:
    stem = PACKAGE.joinpath(*name.split("."))
    path = stem / "__init__.py" if stem.is_dir() else stem.with_suffix(".py")
    return read_python(path.read_bytes()) if path.is_file() else None


@cache
def fingerprint(module: str) -> str:
    """Of a module of this package, such as `training.fit`, and of all that it imports from it."""
    found: dict[str, str] = {}
    pending = [module]
    while pending:
        name = pending.pop()
        package = name.split(".")[0]
        if name in found or {name, package} & {*_PLUMBING} or not (read := _module(name)):
            continue
        found[name], imports = read
        if package != "study":  # which imports every stage, for the shape of its settings
            pending += [i.removeprefix("situspace.") for i in imports if i.startswith("situspace.")]
    if "training.engines.compiler" in found:
        found["kernels"] = _tokens(list(PACKAGE.glob("training/engines/kernels/*.?pp")), r"//.*")
    if "analysis.r_bridge" in found:
        found["R"] = _tokens(list(ROOT.glob("R/*.R")), r"#.*")
    return digest(found)
