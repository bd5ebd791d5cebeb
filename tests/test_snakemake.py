"""The workflow behaves as Snakemake's manual says, for its own rules and for a user's."""

import inspect
import os
import re
import shutil
import subprocess
import zipfile

import pytest

from helpers import ROOT, TINY, copy_checkout, job_counts
from situspace import SituspaceError
from situspace.workflow.arguments import command_line_config
from situspace.workflow.job import put_in_force

MODEL = "gru_entities_split1_seed0"
PROFILE = ROOT / "slurm/config.yaml"


def data_files(folder):
    patterns = ("samples.parquet", "space.parquet", "sentences.parquet", f"models/{MODEL}/*")
    return {p.relative_to(folder.run): p.read_bytes() for g in patterns for p in folder.run.glob(g)}


def test_another_process_folder_and_locale_give_the_same_bits_and_scores_need_no_r(
    finished, folder
):
    folder.write("tiny.yaml", TINY)
    folder.write("no_r/rpy2/__init__.py", "raise ImportError")
    environment = {"LC_ALL": "C", "PYTHONHASHSEED": "7", "PYTHONPATH": "no_r"}
    fewer = "--cores", "2", "--config", "architectures=gru", "seeds=1", "entities=yes"
    output = folder.launch("table_19", *fewer, fails=True, **environment)
    assert re.match(r"Error in mixed_model .*: The statistics need R", output.splitlines()[-1])
    assert "WorkflowError" not in output and "Exiting" not in output
    assert (folder.run / "scores.parquet").exists()
    assert len(data_files(folder)) == 6 and data_files(folder) == data_files(finished)


@pytest.mark.long
def test_a_run_restores_its_models_and_ends_with_its_result(scored):
    scores, trained = scored.table("scores"), scored.trained()
    shutil.rmtree(scored.run / "models")
    (scored.run / "scores.parquet").unlink()
    expected = scored.jobs("table_summary")
    lines = scored.launch("table_summary").splitlines()
    assert len(lines) < 50 and not any("jobid" in line for line in lines)
    assert any(line.startswith("Perfect interpreter") for line in lines)
    assert any(line.startswith("Warning: The vectors match the samples poorly") for line in lines)
    assert lines[-1].startswith("Wrote reports/tiny/tables/table_summary.csv")
    log = next(scored.path.glob(".snakemake/log/*")).read_text()
    assert "jobid" in log and job_counts(log) == expected and "train" not in expected
    assert scored.table("scores").equals(scores) and scored.trained() == trained


def test_snakemake_reruns_nothing_that_is_current(project):
    (project.run / "samples.parquet").touch()
    assert "everything is current" in project.launch()


def test_a_dry_run_counts_the_models_and_leaves_the_run_alone(project):
    project.edit("data/worlds/template/tests.yaml", "[action, place]", "[action]")
    project.write("items.csv", "condition,sentence\na,ann *reads*\nb,ann *rests*")
    shutil.rmtree(project.run / "models" / MODEL)
    project.write("more.yaml", "items: items.csv")
    before = {path: path.stat().st_mtime_ns for path in project.run.rglob("*")}
    flags = "--configfile", "more.yaml", "--config", "seeds=3", "--config", "training={device: cpu}"
    jobs = project.planned("all", "archive", "--forcerun", "leakage", *flags)
    assert (jobs["train"], jobs["leakage"]) == (4, 1) and jobs["measure"] == jobs["score"] > 1
    assert {path: path.stat().st_mtime_ns for path in project.run.rglob("*")} == before


@pytest.mark.parametrize("later", [0, 10**6])
def test_a_file_target_is_current_without_snakemakes_records_whatever_its_time(scored, later):
    for seeds in (1, 2):
        shutil.rmtree(scored / ".snakemake", ignore_errors=True)
        when = (file := scored.run / "scores.parquet").stat().st_mtime + later
        os.utime(file, (when, when))
        scored.make("data/runs/tiny/scores.parquet", "--config", f"seeds={seeds}")
        assert scored.table("scores")["seed"].nunique() == seeds
    assert "everything is current" in scored.make("data/runs/tiny/scores.parquet")


def test_an_edited_rule_and_a_setting_that_is_put_back_leave_nothing_stale(scored):
    copy_checkout(scored.path)
    shutil.copy(ROOT / "tests/cases/workflow/tiny.yaml", scored.path)
    scores = scored.table("scores")
    scored.make("scores", "--config", "seeds=1")
    scored.edit("rules/models.smk", 'job("gather.scores")', 'job("gather.scores") + " && true"')
    scored.make("scores")
    assert scored.table("scores").equals(scores)


OWN_RULE = """
rule mine:
    input: "data/runs/tiny/scores.parquet"
    output: "mine.txt"
    params: word="first"
    shell: "cksum < {input} > {output}; test {params.word} != wrong; echo {params.word} >> {output}"
"""
AS_MODULE = """
module situspace:
    snakefile: {!r}
    config: config | {{"study": "tiny"}}
use rule * from situspace as situspace_*
onstart:
    situspace.launch.start()
"""


@pytest.mark.parametrize("start", ["include: {!r}", AS_MODULE], ids=["included", "module"])
def test_a_users_rule_reruns_exactly_when_its_params_or_its_input_change(scored, start):
    def made(*arguments):
        scored.make("mine", *arguments)
        return *(file := scored / "mine.txt").read_text().splitlines(), file.stat().st_mtime_ns

    scored.write("Snakefile", start.format(str(ROOT / "Snakefile")) + OWN_RULE)
    first = made()
    assert first[1] == "first" and made("--config", "question=Why?") == first
    scored.edit("Snakefile", "first", "second")
    assert made()[:2] == (first[0], "second")
    assert made("--config", "seeds=1")[0] != first[0]
    scored.edit("Snakefile", "second", "wrong")
    assert "Error in rule mine" in scored.make("mine", "--config", "seeds=1", fails=True)


def test_a_file_of_the_run_is_never_taken_as_it_lies(scored):
    fewer, models = ("--config", "seeds=1", "training={epochs: 2}"), "data/runs/tiny/models"
    scored.make("data/runs/tiny/config.yaml", *fewer)
    assert "seeds: 1" in (scored.run / "config.yaml").read_text()
    left_out = f"{models}/gru_truth_split1_seed1/history.parquet"
    assert f"does not make {left_out}" in scored.make(left_out, *fewer, fails=True)


def test_a_users_own_hooks_default_target_and_configfile_are_kept(small):
    own = "rule first:\n    run: raise ValueError('mine')\n"
    small.write("Snakefile", own + AS_MODULE.format(str(ROOT / "Snakefile")))
    assert small.jobs() == {"first": 1}
    start = f"configfile: 'tiny.yaml'\ninclude: {str(ROOT / 'Snakefile')!r}\n"
    small.write("Snakefile", f"{start}{own}onerror:\n    print('A mail was sent.')\n")
    small.config = None
    assert small.planned("scores")["train"] == 2
    said = small.make("first", "--force-use-threads", fails=True)
    assert "ValueError" in said and "Error in rule first" in said and "killed" not in said
    said = small.make("fidelity", "--config", "space={kind: situations, units: 2}", fails=True)
    assert "A mail was sent." in said and said.count("Error in space: space.units is 2") == 2


def test_repeated_files_count_in_another_directory(small):
    small.write("more.yaml", "seeds: 3")
    assert small.planned("scores", "-d", "other", "--configfile", "more.yaml")["train"] == 3


def test_a_job_of_an_earlier_run_does_not_undo_a_later_one(scored):
    scored.make("fidelity", "--config", "seeds=1")
    scored.make("fidelity", "--config", "seeds=3")
    earlier, _ = sorted(scored.path.glob(".snakemake/situspace/*.json"), key=os.path.getmtime)
    with pytest.raises(SituspaceError, match="a later one has replaced"):
        put_in_force(earlier)
    assert "seeds: 3" in (scored.run / "config.yaml").read_text()


def test_the_profiles_example_for_gpus_plans_its_jobs(small):
    profile = re.sub(r"(?m)^( *)# (slurm_partition|set-resources| )", r"\1\2", PROFILE.read_text())
    small.write("slurm/config.yaml", profile)
    pytest.importorskip("snakemake_executor_plugin_slurm")
    said = small.make("scores", "-n", "--profile", "slurm", "--config", "training={device: cuda}")
    assert said.count("slurm_partition=my_gpu_partition") == 1


def graph(project):
    """Return the inputs of each output that a rule would write into a stage's folder."""
    jobs = re.findall(
        r"rule (\w+):\n +input: (.*)\n +output: (.*)", project.make("-n", "--forceall")
    )
    return {outputs: (rule, inputs) for rule, inputs, outputs in jobs if "/stages/" in outputs}


def test_a_result_gets_another_folder_whenever_an_input_does(project):
    # These read only a part of some input, and their identities cover that part.
    partial = {"copy_everything", "space", "train", "gather_histories"}
    project.write("items.csv", "condition,sentence\na,ann *reads*\nb,ann *rests*")
    project.edit("tiny.yaml", "seeds: 2", "seeds: 2\nitems: items.csv")
    edits = [
        ("data/worlds/template/tests.yaml", "[action, place]", "[action]"),
        ("data/worlds/template/world.yaml", "cooking): 2", "cooking): 3"),
        ("items.csv", "rests", "cooks"),
        ("tiny.yaml", "units: 60", "units: 61"),
        ("tiny.yaml", "width: 32", "width: 33"),
        ("tiny.yaml", "selection: false", "selection: true"),
    ]
    before = graph(project)
    for edit in edits:
        project.edit(*edit)
        after = graph(project)
        assert len(after) > 40 and after != before
        assert {
            after[key][0] for key in after.keys() & before if after[key] != before[key]
        } <= partial
        before = after


def test_names_stay_as_typed(small):
    for name in ("007", "2026_01"):
        words = ["--config", f"study={name}"]
        assert command_line_config([], {"study": int(name)}, words)[1] == {"study": name}


def test_a_fault_ends_in_one_message(small):
    output = small.launch("--config", "training={epocs: 3}", fails=True)
    expected = "Error: --config: training.epocs: unknown key; did you mean 'epochs'?"
    assert output.splitlines()[-1] == expected


def test_the_targets_are_listed(small):
    assert "table_19 " in small.launch("targets") and not small.run.exists()


def test_the_slurm_plugin_has_what_is_patched():
    plugin = pytest.importorskip("snakemake_executor_plugin_slurm")
    assert callable(plugin.query_job_status) and callable(plugin.query_job_status_squeue)
    assert callable(plugin.Executor.print_job_error)
    assert "status_command" in plugin.ExecutorSettings.__dataclass_fields__
    for attribute in ("run_uuid", "_submitted_job_clusters"):
        assert f"self.{attribute} = " in inspect.getsource(plugin.Executor)


@pytest.mark.long
def test_only_training_asks_for_a_gpu(scored):
    output = scored.launch("scores", "-n", "--config", "training={device: cuda}")
    asking = [job.split(":")[0] for job in output.split("\nrule ") if "gpu_jobs=1" in job]
    assert asking == ["train"]


@pytest.mark.long
def test_one_models_file_as_a_target(scored):
    checkpoint = f"data/runs/tiny/models/{MODEL.replace('entities', 'truth')}/checkpoint.pt"
    (scored.run / "scores.parquet").unlink()
    assert scored.planned(checkpoint) == {}
    longer = "--config", "training={epochs: 4}"
    for more in ([], ["scores", "-p"]):
        output = scored.launch(checkpoint, *more, *longer)
        assert "not present" not in output and len(scored.trained()) == 3 + bool(more)


@pytest.mark.long
def test_a_gpu_takes_only_so_many_jobs(checkout):
    checkout.edit("rules/models.smk", '"train.train")', '"train.train") and "false"')
    checkout.edit("tiny.yaml", "epochs: 40", "epochs: 4000")  # so that each model has a job
    settings = "--config", "training={device: cuda, jobs_per_gpu: 3}"
    said = checkout.launch("scores", "-p", "--cores", "8", *settings, fails=True)
    assert len(re.findall(r"(?m)^localrule train:", said)) == 3


@pytest.mark.long
def test_a_whole_study_gives_the_same_report(finished, tmp_path):
    folder = copy_checkout(tmp_path / "étude 2")
    folder.launch("--cores", "2")
    tables = sorted(finished.path.glob("reports/tiny/tables/*"))
    for path in [*tables, finished / "reports/tiny/index.html"]:
        both = (file.read_bytes() for file in (path, folder / path.relative_to(finished.path)))
        ours, theirs = (re.sub(rb"with situspace \S+", b"", text) for text in both)  # has no commit
        assert ours == theirs
    output = folder.launch("scores", "--config", "space={kind: situations, units: 2}", fails=True)
    assert output.splitlines()[-1].startswith("Error in space: space.units is 2")


@pytest.mark.long
def test_the_lint_has_only_the_documented_exceptions(small):
    output = subprocess.run(small.command("--lint"), capture_output=True, text=True).stderr
    lints = {
        (place.split(" (")[0], title)
        for place in output.split("Lints for ")[1:]
        for title in re.findall(r"^    \* (.*?)\.?:$", place, re.MULTILINE)
        if not title.startswith("Specify a conda environment")
    }
    assert lints == {("rule targets", "No log directive defined")}


@pytest.mark.long
def test_snakemakes_own_report(project):
    project.launch("table_summary", "figure_summary", "--report", "report.zip")
    names = " ".join(zipfile.ZipFile(project / "report.zip").namelist())
    assert "table_summary.csv" in names and "figure_summary.png" in names


@pytest.mark.long
def test_as_a_module_it_makes_the_whole_report_and_shows_its_warnings(small):
    small.write("Snakefile", AS_MODULE.format(str(ROOT / "Snakefile")))
    assert "The vectors match the samples poorly" in small.launch("situspace_all")
    assert (small / "reports/tiny/index.html").exists() and (small.run / "config.yaml").exists()
    assert job_counts(small.launch("situspace_all", "--dry-run")) == {}
