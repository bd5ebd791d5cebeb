"""These tests start Snakemake itself, and hold tests/in_process.py to it."""

import ast
import inspect
import re
import shutil
import subprocess
import threading
import zipfile

import pandas as pd
import pytest

from helpers import ROOT, TINY, copy_checkout, job_counts
from situspace.workflow import snakemake_internals
from situspace.workflow.arguments import command_line_config

MODEL = "gru_entities_split1_seed0"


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
    assert re.match(r"Error in cell .*: The statistics need R", output.splitlines()[-1])
    assert "WorkflowError" not in output and "Exiting" not in output
    assert (folder.run / "scores.parquet").exists()
    assert len(data_files(folder)) == 6 and data_files(folder) == data_files(finished)
    assert pd.read_csv(folder.run / f"benchmarks/{MODEL}.tsv", sep="\t")["s"].item() > 0


@pytest.mark.long
def test_a_run_restores_its_models_and_ends_with_its_result(scored):
    scores, trained = scored.table("scores"), scored.trained()
    shutil.rmtree(scored.run / "models")
    (scored.run / "scores.parquet").unlink()
    expected = scored.jobs("table_summary")
    assert scored.planned("table_summary")["restore"] == 2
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


def test_snakemake_plans_the_same_jobs_after_edits_losses_and_forcing(project):
    project.edit("data/worlds/template/tests.yaml", "[action, place]", "[action]")
    project.write("items.csv", "condition,sentence\na,ann *reads*\nb,ann *rests*")
    shutil.rmtree(project.run / "models" / MODEL)
    project.write("more.yaml", "items: items.csv")
    flags = "--configfile", "more.yaml", "--config", "seeds=3", "--config", "training={device: cpu}"
    arguments = "all", "archive", "--forcerun", "leakage", *flags
    output, steps = project.launch(*arguments, "--dry-run"), project.planned(*arguments)
    assert job_counts(output) == project.jobs(*arguments) and "Models to train: 4" in output
    assert [steps[rule] for rule in ("train", "restore", "measure", "leakage")] == [4, 1, 12, 1]


def test_names_stay_as_typed(small):
    for name in ("007", "2026_01"):
        words = ["--config", f"study={name}"]
        assert command_line_config([], {"study": int(name)}, words)[1] == {"study": name}


def test_a_fault_ends_in_one_message(small):
    output = small.launch("--config", "training={epocs: 3}", fails=True)
    expected = "Error: --config: training.epocs: unknown key; did you mean 'epochs'?"
    assert output.splitlines()[-1] == expected


def attributes_used():
    """Return every chain of attributes that snakemake_internals.py takes from the workflow."""
    nodes = ast.walk(ast.parse(inspect.getsource(snakemake_internals)))
    texts = (ast.unparse(node) for node in nodes if isinstance(node, ast.Attribute | ast.Call))
    replaced = (re.sub(r"_replace\((\S+), '(\w+)'.*", r"\1.\2", text) for text in texts)
    return sorted({m[1] for t in replaced if (m := re.fullmatch(r"self\._workflow\.([\w.]+)", t))})


def test_each_internal_attribute_exists_and_the_targets_are_listed(small):
    assert {"dag_settings.rerun_triggers", "scheduler._executor"} < set(attributes_used())
    copy_checkout(small.path)
    check = f"import operator; operator.attrgetter(*{attributes_used()})(workflow); print('Found.')"
    small.edit("Snakefile", "    launch.start()", f"    {check}\n    launch.start()")
    output = small.launch("targets")
    assert "Found." in output and "table_19 " in output


def test_a_timer_that_is_set_again_fires_once_and_can_be_set_afterwards():
    fired = threading.Semaphore(0)
    timer = snakemake_internals.SingleTimer(fired.release)
    before = set(threading.enumerate())
    for seconds in (60, 60, 0):
        timer.set(seconds)
    for thread in set(threading.enumerate()) - before:
        thread.join(10)
        assert not thread.is_alive()
    assert fired.acquire(blocking=False) and not fired.acquire(blocking=False)
    timer.set(0)
    assert fired.acquire(timeout=10)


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
    assert asking == ["train"] * 2


@pytest.mark.long
def test_one_models_file_as_a_target(scored):
    checkpoint = f"data/runs/tiny/models/{MODEL.replace('entities', 'truth')}/checkpoint.pt"
    (scored.run / "scores.parquet").unlink()
    assert "everything is current" in scored.launch(checkpoint)
    longer = "--config", "training={epochs: 4}"
    for more in ([], ["scores", "-p"]):
        output = scored.launch(checkpoint, *more, *longer)
        assert "not present" not in output and len(scored.trained()) == 3 + bool(more)
    before = scored.trained()
    scored.launch(checkpoint, "--force", *longer)
    assert len(scored.trained().items() - before.items()) == 2  # the new one, and the one put aside
    assert job_counts(scored.launch("scores", "-n", "--forcerun", "train", *longer))["train"] == 2


@pytest.mark.long
def test_a_gpu_takes_only_so_many_jobs(checkout):
    checkout.write("src/situspace/workflow/jobs/batch.py", "def run(models: dict, **_): exit(1)")
    settings = "--config", "training={device: cuda, jobs_per_gpu: 3}"
    assert "Execute 3 jobs" in checkout.launch(
        "scores", "-p", "--cores", "8", *settings, fails=True
    )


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
    assert output.splitlines()[-1].startswith("Error in space space: space.units is 2")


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
def test_as_a_module_of_another_workflow(small):
    small.write(
        "Snakefile",
        f"module situspace:\n    snakefile: {str(ROOT / 'Snakefile')!r}\n    config: config\n"
        "use rule * from situspace as situspace_*\n"
        "rule mine:\n    input: 'data/runs/tiny/scores.parquet'\n    output: 'copy.parquet'\n"
        "    shell: 'cp {input} {output}'\n",
    )
    for seeds in (1, 2):
        small.launch("mine", "--config", "study=tiny", f"seeds={seeds}")
        assert pd.read_parquet("copy.parquet")["seed"].nunique() == seeds
    again = small.launch("mine", "--dry-run", "--config", "study=tiny", "seeds=2")
    assert job_counts(again) == {}
