"""What a run shows: one line of progress, and then the result or the cause of a failure.

Snakemake's own lines still go to its log, and to the terminal with --verbose or --printshellcmds.
"""

import logging
import shutil
import sys
import threading
import time
from collections import Counter
from pathlib import Path

from situspace.report.table import aligned
from situspace.storage import read_json
from situspace.store.stamps import Record
from situspace.study.progress import describe_progress
from situspace.study.run_warnings import run_warnings
from situspace.workflow.plan import Plan
from situspace.workflow.report_plan import ReportPlan

_STAGES = {
    "training": ("train", "restore"),
    "building the space": ("constraints", "samples", "space", "given_space", "fidelity"),
    "generating sentences": ("corpus", "competitors"),
    "scoring": ("score", "measure", "released", "gather_scores", "leakage", "floors"),
    "fitting mixed models": ("cell", "shortfall_cell", "item_contrasts"),
    "making the report": ("make_table", "make_figure", "page"),
}
_BEFORE_TRAINING = ("samples", "space", "given_space", "corpus", "competitors", "fidelity")
_HEADLINES = ("table_summary", "table_learning", "table_conditions")
_AFTER_A_FAILURE = (
    *("RuleException", "WorkflowError:\nAt least one job", "Exiting because", "Shutting down"),
    *("Job failed, going on", "Removing output files", "Trying to restart", "Will exit after"),
)
_PIPED_SECONDS, _MOST_WARNINGS, _MOST_CAUSES, _MOST_ROWS = 60, 10, 5, 30


class Display(logging.Filter):
    """Learns what goes on from Snakemake's log records, and keeps most of them off the terminal."""

    def __init__(self, plan: Plan, report: ReportPlan, record: Record, targets: list[str]) -> None:
        super().__init__()
        self._plan, self._report, self._record, self._targets = plan, report, record, targets
        self._live, self._lock = sys.stderr.isatty(), threading.RLock()
        self._running: dict[int, str] = {}
        self._causes: Counter[str] = Counter()
        self._steps, self._over, self._warned = "", False, False

    def filter(self, record: logging.LogRecord) -> bool:
        facts, message = vars(record), record.getMessage()
        event = getattr(facts.get("event"), "value", facts.get("event"))
        with self._lock:
            if event == "job_info":
                self._running[facts["jobid"]] = facts["rule_name"]
            elif event == "job_finished":
                self._running.pop(facts.get("job_id", -1), None)
            elif event == "progress":
                self._steps = f"{facts['done']} of {facts['total']} jobs"
            elif event == "job_error":
                self._running.pop(facts["jobid"], None)
                self._causes[_cause(facts)] += 1
            elif message.startswith("Nothing to be done"):
                self._say("Nothing to be done: everything is current.")
                self.finish()
            elif self._causes and "At least one job" in message:
                self._fail()
            elif record.levelno >= logging.WARNING and event != "group_error":
                if shown := not message.lstrip().startswith(_AFTER_A_FAILURE):
                    self._say("", end="")
                return shown
        return False

    def _say(self, text: str, end: str = "\n") -> None:
        with self._lock:
            print("\r\033[K" * self._live + text, end=end, file=sys.stderr, flush=True)

    def start(self, local: bool) -> None:
        threading.Thread(target=self._follow, args=[local], daemon=True).start()

    def _follow(self, local: bool) -> None:
        to_train = {name: trial.identity for name, trial in self._plan.to_train.items()}
        printed, seen = 0.0, set[str]()
        while True:
            time.sleep(1)
            with self._lock:
                if self._over:
                    return
                rules = list(self._running.values())
                stages = (s for s, own in _STAGES.items() if any(r.startswith(own) for r in rules))
                stage = next(stages, "")
                if not stage:
                    continue
                if "train" in rules and not self._warned:  # while there is time to stop
                    self._warned = True
                    self._warn(run_warnings(self._plan.study, self._record, _BEFORE_TRAINING))
                if not (self._live or stage not in seen or time.time() > printed + _PIPED_SECONDS):
                    continue
                line = f"{self._plan.settings.study}: {self._steps or 'starting'}"
                if stage == "training":
                    jobs = len(rules) if local else 0  # a cluster's may only be queued
                    line = describe_progress(self._plan.study, to_train, jobs).partition("\n")[0]
                line = f"[{stage}] {line}" + f"; {self._causes.total()} failed" * bool(self._causes)
                width = shutil.get_terminal_size().columns - 1
                self._say(line[:width] if self._live else line, end="" if self._live else "\n")
                printed, seen = time.time(), seen | {stage}

    def _warn(self, warnings: list[str]) -> None:
        for warning in warnings[:_MOST_WARNINGS]:
            self._say(f"Warning: {warning}")
        if more := len(warnings[_MOST_WARNINGS:]):
            self._say(f"The report has {more} more.")

    def finish(self) -> None:
        """Shows the table that was asked for, or else the study's headline."""
        paths, items = self._plan.paths, self._report.items
        asked = [items[name] for name in self._targets if name in items]
        whole = not self._targets or "all" in self._targets
        with self._lock:
            self._over = True
            for item in asked or [items[name] for name in _HEADLINES if whole]:
                if item.kind == "table" and not item.lacking:
                    part = read_json(paths.page_part(item.name))
                    lines = aligned(part["columns"], part["cells"], part["numeric"])
                    lines[_MOST_ROWS:] = ["…"] * bool(lines[_MOST_ROWS:])
                    self._say("\n".join(["", item.title, *lines, ""]))
            self._warn(run_warnings(self._plan.study, self._record))
            for item in asked:
                self._say(f"Wrote {', '.join(map(str, self._report.files(item.kind, item.name)))}")
            if whole:
                self._say(f"The report is {paths.report / 'index.html'}")
            elif not asked:
                folder = paths.archive if "archive" in self._targets else paths.run
                self._say(f"Done. The results are in {folder}")

    def _fail(self) -> None:
        self._over = True
        for cause in list(self._causes)[:_MOST_CAUSES]:
            self._say(cause)
        if more := len(list(self._causes)[_MOST_CAUSES:]):
            self._say(f"{more} more jobs failed; their logs are in {self._plan.paths.run / 'logs'}")


def _cause(facts: Record) -> str:
    """What the job wrote last into its log."""
    logs = [Path(name) for name in facts["log"]]
    text = logs[0].read_text("utf-8", "replace") if logs and logs[0].is_file() else ""
    start = max(text.rfind("Error in "), text.rfind("A fault in situspace"))
    if start >= 0:
        return text[start:].strip()
    cause = (
        facts.get("rule_msg") or "it ended without a message; was it killed, or out of memory?"
    ).strip()
    return f"Error in {facts['rule_name']}: {cause}" + "".join(f" See {log}" for log in logs[:1])
