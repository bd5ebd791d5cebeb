"""A fingerprint is a digest of code that ignores comments, docstrings, layout and file times."""

import ast
import re
from functools import cache
from pathlib import Path

from situspace.io.digests import digest, file_checksum
from situspace.io.locations import PACKAGE, ROOT

_PLUMBING = ("workflow.plan", "workflow.job", "workflow.each_model")
# Fingerprints leave out these modules. They only pass on settings, files and messages, and the
# identities of results already cover what they pass on.
_EXCLUDED_MODULES = ("errors", "io", "store", *_PLUMBING)
_PARSERS = ("io.numbers", "io.spreadsheets")  # These count, as jobs read users' data with them.
_TOKEN = r""""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|\w+|\S"""


@cache
def read_python(source: bytes) -> tuple[str, frozenset[str]]:
    """Return a digest of the source and the names it imports. Relative names keep their dots."""
    tree = ast.parse(source)
    imports = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom):
            module = "." * node.level + (node.module or "")
            prefix = f"{module}." if node.module else module
            imports |= {module, *(prefix + alias.name for alias in node.names)}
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
    """Return the syntax tree without its empty fields, which vary between versions of Python."""
    if isinstance(node, ast.Constant):
        return ascii(node.value)
    if isinstance(node, ast.AST):
        return type(node).__name__, {k: _outline(v) for k, v in ast.iter_fields(node) if v}
    return [_outline(item) for item in node] if isinstance(node, list) else node


def contents(path: str | Path) -> str:
    """Return a digest of a user's file: of its syntax tree if it is Python, else of its bytes."""
    path = Path(path)
    return read_python(path.read_bytes())[0] if path.suffix == ".py" else file_checksum(path)[:16]


def _token_digest(paths: list[Path], comment: str) -> str:
    """Return a digest of the files' tokens, leaving out whatever matches `comment`."""
    pattern = re.compile(f"{comment}|({_TOKEN})")
    texts = (path.read_text(encoding="utf-8") for path in sorted(paths))
    return digest([[token for token in pattern.findall(text) if token] for text in texts])


@cache
def _read_module(name: str) -> tuple[str, frozenset[str]] | None:
    """Apply `read_python` to a module of situspace, or return None if there is no such module."""
    stem = PACKAGE.joinpath(*name.split("."))
    path = stem / "__init__.py" if stem.is_dir() else stem.with_suffix(".py")
    return read_python(path.read_bytes()) if path.is_file() else None


@cache
def fingerprint(*modules: str) -> str:
    """Return a digest of modules, such as `training.fit`, and their imports within situspace."""
    digests: dict[str, str] = {}
    pending = [*modules]
    while pending:
        name = pending.pop()
        package = name.split(".")[0]
        if (
            name in digests
            or ({name, package} & {*_EXCLUDED_MODULES} and name not in _PARSERS)
            or not (parsed := _read_module(name))
        ):
            continue
        digests[name], imports = parsed
        # `study` imports every stage for the schema of its settings, so its imports are skipped.
        # Only `study.stages` calls what it imports.
        if package != "study" or name == "study.stages":
            pending += [i.removeprefix("situspace.") for i in imports if i.startswith("situspace.")]
    if "training.engines.compiler" in digests:
        digests["kernels"] = _token_digest(
            list(PACKAGE.glob("training/engines/kernels/*.?pp")), r"//.*"
        )
    if "analysis.r_bridge" in digests:
        digests["R"] = _token_digest(list(ROOT.glob("R/*.R")), r"#.*")
    return digest(digests)
