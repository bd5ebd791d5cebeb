"""Stored files are written atomically, and carry a format version and checksums."""

import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from situspace.errors import SituspaceError

FORMAT_VERSION = 4
_MAKE_AGAIN = "Restore it; or, if the workflow wrote it, delete it and repeat the command."
_METADATA_KEY = b"situspace"


class NewerFormatError(SituspaceError):
    """The file is intact but has a newer format, so this program must not replace it."""


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yield a scratch path that replaces `path` only once it is whole and on disk."""
    scratch = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        yield scratch
        for part in filter(Path.is_file, scratch.rglob("*")) if scratch.is_dir() else [scratch]:
            with part.open("rb+") as file:
                os.fsync(file.fileno())
        scratch.replace(path)
    except OSError as error:
        raise SituspaceError(
            f"{path}: cannot be written ({error.strerror or error}). Earlier work is intact: "
            "mend the cause and repeat the command."
        ) from None
    finally:
        with suppress(FileNotFoundError, NotADirectoryError):
            remove(scratch)


@contextmanager
def atomic_folder(path: Path) -> Iterator[Path]:
    """Yield a scratch folder that becomes `path` only once it is whole. It replaces no files."""
    with atomic(path) as scratch:
        scratch.mkdir(exist_ok=True)
        yield scratch


def copy_file(source: Path, target: Path) -> None:
    with atomic(target) as scratch:
        shutil.copy2(source, scratch)


def write_text(path: Path, text: str) -> None:
    with atomic(path) as scratch:
        scratch.write_text(text, encoding="utf-8", newline="\n")


def spreadsheet_safe(value: Any) -> Any:
    """Return a CSV cell that a spreadsheet will not run as a formula."""
    if isinstance(value, str) and value.lstrip(" ").startswith(("=", "+", "-", "@", "\t", "\r")):
        return f"'{value}"
    return "" if pd.isna(value) else value


def write_json(path: Path, content: dict[str, Any]) -> None:
    versioned = {"format_version": FORMAT_VERSION, **content}
    write_text(path, json.dumps(versioned, indent=1, ensure_ascii=False) + "\n")


def write_table(path: Path, frame: pd.DataFrame, **metadata: object) -> None:
    """Write a Parquet file with page checksums, and store the metadata in its schema."""
    table = pa.Table.from_pandas(frame, preserve_index=False)
    record = json.dumps({"format_version": FORMAT_VERSION, **metadata}, sort_keys=True)
    table = table.replace_schema_metadata({_METADATA_KEY: record})
    discrete_columns = [
        field.name for field in table.schema if not pa.types.is_floating(field.type)
    ]
    with atomic(path) as scratch:
        pq.write_table(
            table,
            scratch,
            compression="zstd",
            use_dictionary=discrete_columns,
            write_page_checksum=True,
        )


@contextmanager
def reading(path: Path, advice: str = _MAKE_AGAIN) -> Iterator[None]:
    """Turn any failure to decode `path` into a message that names it."""
    if not path.is_file():
        raise SituspaceError(f"{path}: no such file")
    try:
        yield
    except SituspaceError:
        raise
    except Exception as error:  # decoders of damaged bytes raise nearly anything
        cause = (str(error).splitlines() or [type(error).__name__])[0][:120]
        raise SituspaceError(
            f"{path}: damaged, or not a file of this kind ({cause}). {advice}"
        ) from None


def check_version(path: Path, record: dict[str, Any]) -> dict[str, Any]:
    """Return the record, or raise an error if its format is too new to be read."""
    if record["format_version"] > FORMAT_VERSION:
        raise NewerFormatError(
            f"{path}: format version {record['format_version']} is newer than this situspace "
            f"reads ({FORMAT_VERSION}); upgrade situspace"
        )
    return record


def read_json(path: Path) -> dict[str, Any]:
    with reading(path):
        return check_version(path, json.loads(path.read_text(encoding="utf-8")))


def read_metadata(path: Path) -> dict[str, Any]:
    with reading(path):
        return check_version(path, json.loads(pq.read_schema(path).metadata[_METADATA_KEY]))


def read_table(path: Path) -> pd.DataFrame:
    read_metadata(path)  # checks the format version
    with reading(path), pq.ParquetFile(path, page_checksum_verification=True) as file:
        return file.read(use_threads=False).to_pandas(use_threads=False)


def remove(path: Path) -> None:
    """Delete a file or a folder, if it is there."""
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)
