"""A run shows one line of progress, and then its result or the cause of its failure.

Snakemake's own lines still go to its log, and to the terminal with --verbose or --printshellcmds.
"""

import logging
import os
import re
import shutil
import sys
import threading
import time
from pathlib import Path

from snakemake.logging import LogEvent

from situspace.io.files import read_json
from situspace.report.table import aligned
from situspace.store.stamps import Record
from situspace.study.progress import describe_embedding, describe_progress
from situspace.study.stored_run import run_warnings
from situspace.workflow.plan import Plan
from situspace.workflow.snakemake_internals import EXITING, NOTHING_TO_DO
from situspace.workflow.steps import Activity

_HEADLINES = ("table_summary", "table_learning", "table_conditions")
_PIPED_SECONDS, _MOST_WARNINGS, _MOST_CAUSES, _MOST_ROWS = 60, 10, 5, 30
_MODELS_READ_PER_SECOND = 100  # so that following a large study takes little of a core


class _Attempt:
    """An attempt at a job can tell its log from one that an earlier attempt left behind."""

    def __init__(self, activity: Activity | None, logs: list[str]) -> None:
        self.activity, self._log = activity, logs[0] if logs else os.devnull
        # The log's two times are compared with each other, since a node's clock may differ.
        self._earlier_time, _ = self._read_log()

    def _read_log(self) -> tuple[int | None, str]:
        try:
            # Opening a file makes NFS fetch its time anew, which `stat` alone does not.
            with Path(self._log).open(encoding="utf-8", errors="replace") as file:
                return os.fstat(file.fileno()).st_mtime_ns, file.read()
        except OSError:
            return None, ""

    def progress(self) -> list[str]:
        """Return the last line of progress in this attempt's log, if it has one."""
        modified, text = self._read_log()
        return re.findall(r"(?m)^Progress: (.*)", text)[-1:] * (modified != self._earlier_time)

    def logged_error(self) -> str:
        """Return the last error that this attempt wrote into its log, or an empty string."""
        modified, text = self._read_log()
        start = max(text.rfind("Error in "), text.rfind("A fault in situspace"))
        return text[start:].strip() if start >= 0 and modified != self._earlier_time else ""


class Display(logging.Filter):
    """This follows Snakemake's log records, and keeps most of them off the terminal."""

    def __init__(self, plan: Plan, targets: list[str]) -> None:
        super().__init__()
        self._plan, self._targets = plan, targets
        self._activities = {str(p): s.activity for s in plan.steps.values() for p in s.writes}
        self._live, self._lock = sys.stderr.isatty(), threading.RLock()
        self._running: dict[int, _Attempt] = {}
        self._causes: dict[int, str] = {}  # by job, if its latest attempt failed
        self._steps, self._over = "", False

    def filter(self, record: logging.LogRecord) -> bool:
        facts, message = vars(record), record.getMessage()
        event = facts.get("event")
        with self._lock:
            if event == LogEvent.JOB_INFO:
                activity = next(map(self._activities.get, facts["output"]), None)
                self._running[facts["jobid"]] = _Attempt(activity, facts["log"])
                self._causes.pop(facts["jobid"], None)
            elif event == LogEvent.JOB_FINISHED:
                self._running.pop(facts.get("job_id", -1), None)
            elif event == LogEvent.PROGRESS:
                self._steps = f"{facts['done']} of {facts['total']} jobs"
            elif event == LogEvent.GROUP_ERROR:
                self._note_group_error(facts)
            elif event == LogEvent.JOB_ERROR:
                self._note_job_error(facts)
            elif message.startswith(NOTHING_TO_DO):
                self._say("Nothing to be done: everything is current.")
                self.finish()
            elif record.levelno >= logging.WARNING:
                # `fail` shows the causes in place of Snakemake's account of them.
                of_jobs = message == EXITING or facts.get("exception") == "RuleException"
                if not (of_jobs or (self._causes and self._over and event == LogEvent.ERROR)):
                    self._say("", end="")
                    return True
        return False

    def _note_job_error(self, facts: Record) -> None:
        unlogged = _unlogged_cause(facts["rule_name"], facts["rule_msg"], facts["log"])
        self._note_failure([facts["jobid"]], unlogged)

    def _note_group_error(self, facts: Record) -> None:
        name = f"the group {facts['groupid']}"
        unlogged = _unlogged_cause(name, facts.get("refusal"), facts["aux_logs"])
        self._note_failure([member["jobid"] for member in facts["job_error_info"]], unlogged)

    def _note_failure(self, jobs: list[int], unlogged: str) -> None:
        """Note the errors in the logs of jobs that ended together, or else `unlogged`, once."""
        # Snakemake repeats a failure for each member of a group, and some versions again at exit.
        if attempts := {job: self._running.pop(job) for job in jobs if job in self._running}:
            errors = {job: error for job in attempts if (error := attempts[job].logged_error())}
            self._causes |= errors or {jobs[0]: unlogged}

    def _say(self, text: str, end: str = "\n") -> None:
        with self._lock:
            if self._live:
                text = f"\r\033[K{text}"  # replaces the line of progress
            print(text, end=end, file=sys.stderr, flush=True)

    def start(self, local: bool) -> None:
        threading.Thread(target=self._follow, args=[local], daemon=True).start()

    def _follow(self, local: bool) -> None:
        to_train = {name: trial.identity for name, trial in self._plan.to_train.items()}
        printed, seen = 0.0, set[str]()
        while True:
            time.sleep(max(1, len(to_train) / _MODELS_READ_PER_SECOND))
            with self._lock:
                if self._over:
                    return
                running = [attempt.activity for attempt in self._running.values()]
                if not (stage := next((name for name in Activity if name in running), None)):
                    continue
                if stage == Activity.TRAINING and stage not in seen:  # while there is time to stop
                    self._warn()
                if not (self._live or stage not in seen or time.time() > printed + _PIPED_SECONDS):
                    continue
                line = f"{self._plan.settings.study}: {self._steps or 'starting'}"
                if stage == Activity.TRAINING:
                    jobs = len(running) if local else 0  # a cluster's may only be queued
                    line = describe_progress(self._plan.study, to_train, jobs).partition("\n")[0]
                elif stage == Activity.EMBEDDING:
                    line = describe_embedding(self._plan.paths) or "loading the model"
                elif stage == Activity.STATISTICS:
                    line = "; ".join(
                        [line, *(p for a in self._running.values() for p in a.progress())]
                    )
                line = f"[{stage}] {line}"
                if self._causes:
                    line += f"; {len(self._causes)} failed"
                width = shutil.get_terminal_size().columns - 1
                self._say(line[:width] if self._live else line, end="" if self._live else "\n")
                printed, seen = time.time(), seen | {stage}

    def _warn(self) -> None:
        warnings = run_warnings(self._plan.study, self._plan.record)
        for warning in warnings[:_MOST_WARNINGS]:
            self._say(f"Warning: {warning}")
        if more := len(warnings[_MOST_WARNINGS:]):
            self._say(f"The report has {more} more.")

    def finish(self) -> None:
        """Show the table that was asked for, or else the study's headline."""
        paths, items = self._plan.paths, self._plan.items
        asked = [items[name] for name in self._targets if name in items]
        whole = not self._targets or "all" in self._targets
        with self._lock:
            self._over = True
            for item in asked or [items[name] for name in _HEADLINES if whole]:
                if item.kind == "table" and not item.lacking:
                    part = read_json(paths.page_part(item.name))
                    lines = aligned(part["columns"], part["cells"], part["numeric"])
                    if len(lines) > _MOST_ROWS:
                        lines[_MOST_ROWS:] = ["…"]
                    self._say("\n".join(["", item.title, *lines, ""]))
            self._warn()
            for item in asked:
                self._say(f"Wrote {', '.join(map(str, paths.item_files(item.kind, item.name)))}")
            pages = {"explore": paths.explorer, "methods": paths.methods}
            for path in (written := [path for n, path in pages.items() if n in self._targets]):
                self._say(f"Wrote {path}")
            if whole:
                self._say(f"The report is {paths.page}")
            elif not (asked or written):
                folder = paths.archive if "archive" in self._targets else paths.run
                self._say(f"Done. The results are in {folder}")

    def fail(self) -> None:
        """Show the causes of the failed jobs."""
        self._over = True
        # For a job that left the queue unseen, Snakemake reports only that outputs are missing.
        for job, attempt in self._running.items():
            if error := attempt.logged_error():
                self._causes[job] = error
        shown = list(dict.fromkeys(self._causes.values()))[:_MOST_CAUSES]
        for cause in shown:
            self._say(cause)
        if more := sum(cause not in shown for cause in self._causes.values()):
            self._say(f"{more} more jobs failed; their logs are in {self._plan.paths.logs}")


def _unlogged_cause(name: str, message: str | None, logs: list[str | None]) -> str:
    """Describe a failure that left no error in a job's log. The cluster's log comes last."""
    cause = (message or "it ended without a message; was it killed, or out of memory?").strip()
    existing = [log for log in logs if log and Path(log).is_file()]
    return (
        f"Error in {name}: {cause} See {existing[-1]}" if existing else f"Error in {name}: {cause}"
    )
