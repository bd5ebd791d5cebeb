"""A run shows one line of progress, and then its result or the cause of its failure.

Snakemake's own lines still go to its log, and to the terminal with --verbose or --printshellcmds.
Those about a user's own rules always do.
"""

import atexit
import logging
import os
import re
import threading
import time
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.live import Live
from rich.text import Text
from snakemake.logging import LogEvent, logger

from situspace.io.files import read_json
from situspace.report.report_item import ReportItem
from situspace.report.table import aligned
from situspace.store.stamps import Record
from situspace.study.progress import describe_progress
from situspace.study.stored_run import StoredRun, run_warnings
from situspace.workflow.plan import Plan
from situspace.workflow.server import QUIET

_HEADLINES = ("table_summary", "table_learning", "table_conditions")
_PIPED_SECONDS, _MOST_WARNINGS, _MOST_CAUSES, _MOST_ROWS = 60, 10, 5, 30
_MODELS_READ_PER_SECOND = 100  # so that following a large study takes little of a core
_OUR_COMMAND = "situspace.workflow.jobs"


def _is_ours(job: Record) -> bool:
    """Tell a job of situspace, or a mere target, from one of a user's own rules."""
    if command := job.get("shellcmd"):
        return _OUR_COMMAND in command or job["rule_name"] == "targets"
    return not job.get("output") and job.get("event") != LogEvent.JOB_ERROR


def _logged(job: Record, pattern: str) -> list[str]:
    """Search the log of a job's latest attempt."""
    logs = [path for path in map(Path, job["log"][:1]) if path.is_file()]
    return re.findall(pattern, "".join(path.read_text("utf-8", "replace") for path in logs))


def _error_of(job: Record) -> str:
    found = _logged(job, r"(?ms).*^((?:Error in |A fault in situspace).*)")
    return "".join(found).strip()


class Display(logging.Filter):
    """This follows Snakemake's log records, and keeps most of them off the terminal."""

    def __init__(
        self, plan: Plan, items: dict[str, ReportItem], last: StoredRun | None, workflow: Any
    ) -> None:
        super().__init__()
        self._plan, self._items, self._last, self._workflow = plan, items, last, workflow
        self._console = Console(stderr=True, markup=False, highlight=False, emoji=False)
        self._live = Live(console=self._console, transient=True, auto_refresh=False)
        self._running: dict[int, Record] = {}
        self._causes: dict[int, str] = {}  # by job, if its latest attempt failed
        self._steps, self._over = "starting", threading.Event()
        output = workflow.output_settings
        asked = output.verbose or output.printshellcmds or output.quiet or output.dryrun
        self._shows = workflow.modifier.is_main_snakefile() and not asked
        self._started = False
        for handler in logger.handlers:
            if handler.name == "DefaultStreamHandler" and (self._shows or output.dryrun):
                handler.addFilter(self)
        if output.dryrun:
            atexit.register(self._count_models)

    def filter(self, record: logging.LogRecord) -> bool:
        facts, message = vars(record), record.getMessage()
        event, ours = facts.get("event"), _is_ours(facts)
        if event == LogEvent.JOB_INFO and ours:
            self._running[facts["jobid"]] = facts
            self._causes.pop(facts["jobid"], None)
            for log in facts["log"] if self._started else ():
                Path(log).unlink(missing_ok=True)  # A group may fail before this job does so.
        elif event == LogEvent.JOB_FINISHED:
            self._running.pop(facts.get("job_id", -1), None)
        elif event == LogEvent.PROGRESS:
            self._steps = f"{facts['done']} of {facts['total']} jobs"
        elif event == LogEvent.GROUP_ERROR:
            name, members = f"the group {facts['groupid']}", facts["job_error_info"]
            self._note_failure(members, name, facts.get("refusal"), facts["aux_logs"])
        elif event == LogEvent.JOB_ERROR and ours:
            self._note_failure([facts], facts["rule_name"], facts["rule_msg"], facts["log"])
        elif self._shows and message.startswith("Nothing to be done"):
            self._say("Nothing to be done: everything is current.")
            self.finish()
            return False
        if not self._started:
            return not (self._shows and event in (LogEvent.RUN_INFO, LogEvent.RESOURCES_INFO))
        if event in (LogEvent.JOB_INFO, LogEvent.JOB_ERROR, LogEvent.GROUP_ERROR):
            return not ours
        # `fail` shows the causes in place of Snakemake's account of them.
        is_summary = self._causes and self._over.is_set() and "job" in message
        is_told = is_summary or _OUR_COMMAND in message or message.startswith("Exiting because")
        return record.levelno >= logging.WARNING and not is_told

    def _note_failure(self, jobs: list[Record], name: str, cause: str | None, logs: list) -> None:
        """Note the errors in the logs of jobs that ended together, or else the one `cause`."""
        # Snakemake repeats a failure for each member of a group, and some versions again at exit.
        if ended := [job for job in jobs if self._running.pop(job["jobid"], None)]:
            cause = cause or "it ended without a message; was it killed, or out of memory?"
            # The cluster's own log comes last.
            see = [f" See {log}" for log in logs if log and Path(log).is_file()][-1:]
            unlogged = {ended[0]["jobid"]: "".join([f"Error in {name}: {cause.strip()}", *see])}
            self._causes |= {j["jobid"]: e for j in ended if (e := _error_of(j))} or unlogged

    def _say(self, text: str) -> None:
        self._console.print(text, soft_wrap=True)

    def _untrained(self, models: list[str]) -> list[str]:
        last, wanted = self._last, set(self._plan.to_train).intersection(models)
        if last and not self._plan.study.settings.retrain:  # The first job will stamp these.
            unstamped = {last.identities.get(path) for path in last.unstamped}
            wanted = {model for model in wanted if self._plan.models[model] not in unstamped}
        return [model for model in wanted if not self._plan.has_weights(model)]

    def _count_models(self) -> None:
        """End a dry run with the number of models, which its table of jobs does not give."""
        batches = [job["wildcards"]["batch"] for job in self._running.values() if _trains(job)]
        models = [str(trial) for batch in batches for trial in self._plan.batch(batch)]
        if untrained := self._untrained(models):
            self._say(f"Models to train: {len(untrained):,}")

    def start(self, local: bool) -> None:
        before = self._last.record.get("trials", {}) if self._last else {}
        now = {name: trial.versions for name, trial in self._plan.trials.items()}
        changed = [m for m in now if before.get(m, {}).get("versions", now[m]) != now[m]]
        if untrained := self._untrained(changed):
            self._say(
                f"Note: {len(untrained)} of the models were trained with another version of their "
                "network, objective or training, so they are trained again. The earlier ones stay "
                "in the store."
            )
        if self._shows:
            os.environ[QUIET], self._started = "1", True
            self._live.start()
            self._console.show_cursor()  # which would stay hidden after `kill -9`
            atexit.register(self.fail)  # in case a user's own `onerror` has replaced ours
            threading.Thread(target=self._follow, args=[local], daemon=True).start()

    def _follow(self, local: bool) -> None:
        study, to_train = self._plan.study, self._plan.to_train
        printed, has_warned, seen = 0.0, False, set[str]()
        while not self._over.wait(max(1, len(to_train) / _MODELS_READ_PER_SECOND)):
            if not (running := list(self._running.values())):
                continue
            if training := sum(map(_trains, running)):
                if not has_warned:  # while there is time to stop
                    self._warn()
                    has_warned = True
                jobs = training if local else 0  # a cluster's may only be queued
                parts = [describe_progress(study, to_train, jobs).partition("\n")[0]]
            else:
                parts = [f"{study.settings.study}: {self._steps}"]
                parts += [p for job in running for p in _logged(job, r"(?m)^Progress: (.*)")[-1:]]
            parts += [f"{len(self._causes)} failed"] if self._causes else []
            rules = sorted({job["rule_name"] for job in running})
            text = f"[{', '.join(rules)}] {'; '.join(parts)}"
            if self._console.is_terminal:
                self._live.update(Text(text, no_wrap=True, overflow="ellipsis"), refresh=True)
            elif time.time() > printed + _PIPED_SECONDS or not seen.issuperset(rules):
                self._say(text)
                printed, seen = time.time(), seen.union(rules)

    def _warn(self) -> None:
        warnings = run_warnings(self._plan.study, self._plan.stamped)
        for warning in warnings[:_MOST_WARNINGS]:
            self._say(f"Warning: {warning}")
        if more := len(warnings[_MOST_WARNINGS:]):
            self._say(f"The report has {more} more.")

    def finish(self) -> None:
        """Show the table that was asked for, or else the study's headline."""
        self._over.set()
        self._live.stop()
        paths, targets = self._plan.study.paths, self._workflow.dag_settings.targets
        asked = [item for name, item in self._items.items() if name in targets]
        made = self._plan.folders["report"]
        whole = (not targets or "all" in targets) and (made / "report/index.html").exists()
        for item in asked or [self._items[name] for name in _HEADLINES if whole]:
            if item.kind == "table" and not item.lacking:
                table = read_json(made / "page" / f"{item.name}.json")
                lines = aligned(table["columns"], table["cells"], table["numeric"])
                lines[_MOST_ROWS:] = ["…"] if lines[_MOST_ROWS:] else []
                self._say("\n".join(["", item.title, *lines, ""]))
        self._warn()
        written = [paths.item_files(item.kind, item.name) for item in asked]
        pages = {"explore": paths.explorer, "methods": paths.methods}
        for files in (written := written + [[pages[name]] for name in pages if name in targets]):
            self._say(f"Wrote {', '.join(map(str, files))}")
        if whole:
            self._say(f"The report is {paths.page}")
        elif not written:
            folder = paths.archive if "archive" in targets else paths.run
            self._say(f"Done. The results are in {folder}")

    def fail(self) -> None:
        """Show the causes of the failed jobs."""
        if self._over.is_set():
            return
        self._over.set()
        self._live.stop()
        # For a job that left the queue unseen, Snakemake reports only that outputs are missing.
        self._causes |= {n: error for n, job in self._running.items() if (error := _error_of(job))}
        causes = list(dict.fromkeys(self._causes.values())) if self._started else []
        for cause in causes[:_MOST_CAUSES]:
            self._say(cause)
        if more := len(causes[_MOST_CAUSES:]):
            self._say(f"{more} more jobs failed; their logs are in {self._plan.study.paths.logs}")


def _trains(job: Record) -> bool:
    return " train.train " in (job["shellcmd"] or "")
