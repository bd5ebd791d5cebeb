"""python -m situspace.jobs SNAPSHOT LOG JOB [ARGUMENT ...]: runs `run` in that job's module."""

import logging
import sys
import warnings
from importlib import import_module
from pathlib import Path

from situspace.errors import SituspaceError
from situspace.startup import collect_rarely


def main(snapshot: str, log_file: str, job: str, *arguments: str) -> int:
    collect_rarely()
    from situspace.study.study import Study

    log, console = logging.getLogger("situspace"), logging.StreamHandler()
    console.setLevel(logging.WARNING)
    log.setLevel(logging.INFO)
    log.addHandler(console)
    warnings.showwarning = lambda message, *_, **__: log.warning("%s", message)
    try:
        log.addHandler(logging.FileHandler(log_file, encoding="utf-8"))
        import_module(f"situspace.jobs.{job}").run(Study.from_snapshot(Path(snapshot)), *arguments)
    except (SituspaceError, OSError) as error:
        log.error("Error in %s: %s", " ".join([job, *arguments]), error)
        return 1
    except KeyboardInterrupt:
        return 130
    except Exception:
        log.exception("A fault in situspace itself; please report it with this log.")
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
