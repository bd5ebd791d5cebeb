"""What a run shows of failures, given log records like Snakemake's."""

import logging
from types import SimpleNamespace
from unittest.mock import Mock

import pytest
from snakemake.logging import LogEvent

from situspace.workflow.display import Display
from situspace.workflow.slurm import report_refused_groups

MEMBERS = range(7)
COMMAND = "python -m situspace.workflow.jobs"


def job_facts(job, command=COMMAND):
    facts = {"jobid": job, "rule_name": "score", "rule_msg": None, "shellcmd": command}
    return facts | {"output": ["output"], "log": [f"{job}.log"]}


class Run:
    def __init__(self, capsys):
        self.capsys = capsys
        plan, options = (
            Mock(trials={}, to_train=[]),
            Mock(verbose=0, printshellcmds=0, quiet=0, dryrun=0),
        )
        self.display = Display(plan, {}, None, Mock(output_settings=options))
        self.display._follow = lambda local: None
        self.display.start(local=True)

    def shows(self, event, message="", **facts):
        record = {"msg": message, "levelno": logging.ERROR, "event": event, **facts}
        return self.display.filter(logging.makeLogRecord(record))

    def log(self, event, message="", **facts):
        assert not self.shows(event, message, **facts)

    def log_job(self, event, job):
        self.log(event, **job_facts(job))

    def start(self, *jobs):
        for job in jobs:
            self.log_job(LogEvent.JOB_INFO, job)

    def fail_group(self, **facts):
        members = [job_facts(job) for job in MEMBERS]
        facts = {"groupid": "score", "aux_logs": ["slurm.log"], **facts}
        self.log(LogEvent.GROUP_ERROR, job_error_info=members, **facts)
        for job in MEMBERS:
            self.log_job(LogEvent.JOB_ERROR, job)

    def end(self):
        """Returns the number of failed jobs, and the lines that are shown."""
        self.display.fail()
        message = "WorkflowError:\nAt least one job did not complete successfully."
        self.log(LogEvent.ERROR, message, exception="WorkflowError")
        return len(self.display._causes), self.capsys.readouterr().err.splitlines()


@pytest.fixture
def workflow(folder, capsys, monkeypatch):
    monkeypatch.setenv("SITUSPACE_QUIET", "")  # which the display sets
    folder.write("slurm.log", "")
    folder.write("2.log", "Error in score: of an earlier run")
    return Run(capsys)


def test_a_group_shows_only_the_member_that_failed(workflow, folder):
    workflow.start(*MEMBERS)
    folder.write("6.log", "Scoring.\nError in score: the disk is full\n")
    workflow.fail_group()
    assert workflow.end() == (1, ["Error in score: the disk is full"])


def test_a_killed_group_is_named_once_whatever_an_earlier_attempt_logged(workflow, folder):
    workflow.start(*MEMBERS)
    folder.write("6.log", "Error in score: of the first attempt")
    workflow.fail_group()
    workflow.start(*MEMBERS)
    workflow.fail_group()
    failed, (line,) = workflow.end()
    assert failed == 1 and line.startswith("Error in the group score: it ended without a message")
    assert line.endswith("See slurm.log")


def test_a_group_that_sbatch_refuses_shows_why(workflow):
    executor = SimpleNamespace(
        print_job_error=lambda _, msg, **facts: workflow.fail_group(aux_logs=[], **facts)
    )
    report_refused_groups(executor)
    workflow.start(*MEMBERS)
    executor.print_job_error(Mock(external_jobid=None), "invalid partition")
    assert workflow.end() == (1, ["Error in the group score: invalid partition"])


def test_a_job_that_succeeds_when_retried_has_not_failed(workflow, folder):
    workflow.start(1, 2)
    workflow.log_job(LogEvent.JOB_ERROR, 1)
    workflow.start(1)
    workflow.log(LogEvent.JOB_FINISHED, job_id=1, levelno=logging.INFO)
    workflow.log(LogEvent.ERROR, f"RuleException: {COMMAND} failed", exception="RuleException")
    workflow.log_job(LogEvent.JOB_ERROR, 2)
    failed, (line,) = workflow.end()
    assert failed == 1 and "was it killed" in line


def test_a_failure_that_snakemake_repeats_at_the_end_keeps_its_cause(workflow, folder):
    workflow.start(*MEMBERS, 9)
    folder.write("6.log", "Error in score: the disk is full")
    folder.write("9.log", "Error in train: the loss is not finite")
    for _ in range(2):
        workflow.fail_group()
        workflow.log_job(LogEvent.JOB_ERROR, 9)
    failed, lines = workflow.end()
    assert failed == 2 and lines == [(folder / f"{job}.log").read_text() for job in (6, 9)]


def test_a_job_that_left_the_queue_unseen_shows_its_error(workflow, folder):
    workflow.start(2)
    folder.write("2.log", "Error in score: the disk is full")
    assert workflow.end() == (1, ["Error in score: the disk is full"])


@pytest.mark.parametrize("command", ["sort scores.csv", None])
def test_all_that_snakemake_says_of_a_users_rule_is_shown(workflow, command):
    assert workflow.shows(LogEvent.JOB_INFO, **job_facts(1, command))
    assert workflow.shows(LogEvent.ERROR, "RuleException: sort failed", exception="RuleException")
    assert workflow.shows(LogEvent.JOB_ERROR, **job_facts(1, command))
