"""What a Snakemake user expects of a workflow."""

import re
import subprocess
import zipfile

import pandas as pd

from helpers import ROOT
from situspace import open_run


def test_the_lint_has_only_the_documented_exceptions(small):
    output = subprocess.run(small.command("--lint"), capture_output=True, text=True).stderr
    lints = {
        (place.split(" (")[0], title)
        for place in output.split("Lints for ")[1:]
        for title in re.findall(r"^    \* (.*?)\.?:$", place, re.MULTILINE)
        if not title.startswith("Specify a conda environment")
    }
    assert lints == {("rule targets", "No log directive defined")}


def test_benchmarks_and_snakemakes_own_report(project):
    seconds = pd.read_csv(project.run / "benchmarks/gru_truth_split1_seed0.tsv", sep="\t")["s"]
    assert seconds.item() > 0
    project.snakemake("table_01", "figure_01", "--report", "report.zip")
    names = " ".join(zipfile.ZipFile(project / "report.zip").namelist())
    assert "table_01.csv" in names and "figure_01.png" in names


def test_as_a_module_of_another_workflow(small):
    small.write(
        "Snakefile",
        f"module situspace:\n    snakefile: {str(ROOT / 'Snakefile')!r}\n    config: config\n"
        "use rule * from situspace as situspace_*\n"
        "rule mine:\n    input: 'data/runs/tiny/scores.parquet'\n    output: 'copy.parquet'\n"
        "    shell: 'cp {input} {output}'\n",
    )
    for seeds in (1, 2):
        small.snakemake("mine", "--config", f"seeds={seeds}")
        assert pd.read_parquet("copy.parquet")["seed"].nunique() == seeds
    assert small.planned("mine", "--config", "seeds=2") == {}


def test_repeated_flags_all_count_and_names_stay_as_typed(small):
    small.write("other.yaml", "architectures: [srn, gru]")
    flags = "--configfile", "other.yaml", "--config", "study=007", "--config", "seeds=3"
    output = small.snakemake("scores", "--dry-run", *flags)
    assert re.search(r"^train +6$", output, re.MULTILINE) and "data/runs/007/" in output
    assert "runs/2026_01/" in small.snakemake("scores", "-n", "--config", "study=2026_01")


def test_table_3_counts_the_units_of_a_given_space(project):
    open_run(project.run).export(project / "out")
    project.write(
        "ten.txt", "".join((project / "out/vectors.txt").read_text().splitlines(True)[:11])
    )
    project.snakemake("table_03", "--config", "space={source: ten.txt}", "architectures=gru")
    words = len((project / "out/words.txt").read_text().split())
    expected = (words + 1) * 32 + 3 * (64 * 32 + 32) + 10 * 33
    assert f",{expected}," in (project / "reports/tiny/tables/table_03.csv").read_text()
