"""The docs' commands and examples run: long ones scaled down, or as dry runs."""

import re
import shlex
import shutil

import numpy as np
import pandas as pd
import pytest

from helpers import ROOT, SHARED, Folder, copy_checkout
from situspace import open_run, open_world
from situspace.cli import main
from situspace.cli.bench.word_by_word import word_by_word_line

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("reports/*/README.md")])
BLOCK = re.compile(r"(?:<!-- (?:file|add to): (\S+) -->\n)?```(\w*)\n(.*?)```", re.DOTALL)
SMALL = ("seeds=1", "splits=1", "entities=false", "sampling={exact: true, chains: 2}")
ONE_TABLE = ("table_01", "--config", *SMALL)


def blocks(page):
    return BLOCK.findall((ROOT / page).read_text(encoding="utf-8"))


def commands(text):
    lines = (shlex.split(line, comments=True) for line in text.splitlines())
    return [words[1:] if words[0] == "./run" else words for words in lines if words]


def follow(page, folder, *scale_down):
    """Writes the page's files and runs its commands and examples, in order."""
    written = {}
    for name, language, text in blocks(page):
        if name:
            written[name] = written.get(name, "") + text
            folder.write(name, written[name])
        elif language == "python":
            exec(text, {})
        for words in commands(text) if language == "sh" else ():
            if words[:2] == ["situspace", "run"]:
                first, *more = words[words.index("--configfile") + 1 :]
                Folder(folder.path, first).make(*scale_down, *(f"--configfile={m}" for m in more))
            elif words[0] == "situspace":
                assert main(words[1:]) == 0, words


def held_out_mcc(study):
    return open_run(study).scores().query("phase == 'test'").groupby("architecture")["mcc"].mean()


def test_the_tutorial(folder, capsys):
    follow("docs/tutorial.md", folder, *ONE_TABLE, "architectures=gru", "training={epochs: 25}")
    printed = capsys.readouterr().out
    assert all(count in printed for count in ("63 atoms", "48,171 situations", "2,280 sentences"))
    assert open_world("bazaar").sentences == open_world("market").sentences
    assert held_out_mcc("bazaar")["gru"] > 0.3


@pytest.mark.long
def test_a_module_of_ones_own(folder):
    follow("docs/networks.md", folder, *ONE_TABLE, "architectures=cnn", "training={epochs: 20}")
    assert held_out_mcc("convolution")["cnn"] > 0.3
    folder.config = "convolution.yaml"
    scaled = ("scores", "--config", *SMALL, "architectures=cnn", "training={epochs: 20}")
    folder.edit("convolution.py", "import torch", "# A note\nimport torch")
    assert "train" not in folder.planned(*scaled)
    folder.edit("convolution.py", ".relu()", ".abs()")
    assert folder.planned(*scaled)["train"] == 1


@pytest.mark.long
def test_a_reader_learns_its_world(folder):
    follow("docs/readers.md", folder, "table_world", "--config", *SMALL)
    assert open_run("reader").scores().query("phase == 'train'")["world_mcc"].mean() > 0.99


@pytest.mark.long
def test_from_an_export_to_a_score(folder, capsys):
    example = next(text for _, kind, text in blocks("docs/benchmark.md") if kind == "python")
    assert example.count("\n") < 20
    follow("docs/benchmark.md", folder, "scores", "--config", "architectures=pairs")
    printed = " ".join(capsys.readouterr().out.split())
    scores = open_run("fair").scores().query("phase == 'test' and group == 'random'")
    mean = scores.groupby("seed")["mcc"].mean().mean()
    assert mean > 0.5 and f"held out Random {mean:.2f} " in printed
    assert all(
        part in printed for part in ("Equivalent", "parser.csv parser", "csv answers all 25")
    )


def test_from_reading_times_to_the_plot(folder):
    shutil.copytree(ROOT / "data/studies", folder / "data/studies")
    for name, _, text in blocks("docs/word_by_word.md")[::-1]:  # the first text of each file stays
        if name:
            folder.write(name, text)
    smaller = "--config", "seeds=2", "sampling={chains: 2}", "training={epochs: 40}"
    fewer = "human={measures: [exact_surprisal, p600]}"
    follow("docs/people.md", folder, "table_human_slopes", "figure_human_slopes", *smaller, fewer)
    slopes = pd.read_csv(folder / "reports/cafe/tables/table_human_slopes.csv")
    exact = slopes.query("Measure == 'exact surprisal'").set_index("Region")
    for region, planted in {"before": 0, "drink": 0.05, "after": 0.15}.items():
        assert exact.loc[region, "Slope"] == pytest.approx(planted / np.log(8), abs=0.015)
    assert "P600" in {*slopes["Measure"]} and exact.loc["after", "p (Holm)"] < 0.05
    assert (folder / "reports/cafe/figures/figure_human_slopes.png").exists()


@pytest.mark.long
def test_from_a_world_to_a_surprisal_plot(folder, capsys):
    shutil.copytree(ROOT / "data/studies", folder / "data/studies")
    for name, _, text in blocks("docs/word_by_word.md"):
        if name.endswith(".claims.yaml"):  # the page comes to them after its run
            folder.write(name, text)
    smaller = "--config", "seeds=3", "sampling={chains: 2}", "training={epochs: 300}"
    follow("docs/word_by_word.md", folder, *smaller)
    printed = capsys.readouterr().out
    assert "enter(ida,pub) & pay(ida)" in printed and "Z3:       entailed" in printed
    tea = open_run("cafe").measures().query("critical and condition == 'usual'")
    assert tea["exact_surprisal"].tolist() == pytest.approx([-np.log(0.8 / 0.9)] * 12)
    tables = folder / "reports/cafe/tables"
    (effect,) = pd.read_csv(tables / "table_effects.csv").to_dict("records")
    assert effect["Models that show it"] == 1 and effect["Ours"] > 0.5
    contrast = pd.read_csv(tables / "table_contrasts.csv").iloc[0]
    assert contrast["Estimate"] == pytest.approx(-effect["Ours"])
    assert (folder / "reports/cafe/figures/figure_words.png").exists()
    grammar = folder / "data/worlds/cafe/grammar.fcfg"
    grammar.write_text("".join(grammar.read_text().splitlines(True)[:-1]))  # as it was for the run
    folder.config, smaller = "data/studies/word_by_word.yaml", (*smaller, "--configfile=cafe.yaml")
    folder.edit("cafe_items.csv", "usual drink", "drink")
    assert set(folder.planned("measures", *smaller)) == {"measure", "gather_measures"}


def extend_as_shown(project, wanted=""):
    """Write the files of the page on architecture, and return its commands by their programs."""
    copy_checkout(project.path)
    shown = {}
    for name, language, text in blocks("docs/architecture.md"):
        if name and re.search(wanted, name):
            before = (project / name).read_text() if (project / name).exists() else ""
            assert not before or text.count("\n") == 1
            project.write(name, before + text)
        elif language == "sh":
            shown |= {words[0]: words for words in commands(text)}
    return shown


def test_a_stage_is_an_ordinary_rule(project):
    target = extend_as_shown(project, "hardest|Snakefile")["snakemake"][1]
    held_out = project.table("scores").query("phase == 'test'")
    expected = held_out.groupby("sentence")["described"].mean().sort_values()
    for count in (10, 3):
        project.edit("rules/hardest.smk", "sentences=10", f"sentences={count}")
        project.make(target)
        table = pd.read_csv(project / "reports/tiny/hardest.csv")
        assert table["described"].tolist() == pytest.approx(expected[:count].tolist())
    assert project.planned(target) == {}


@pytest.mark.long
def test_an_objective_a_measure_and_a_table_each_take_a_file_and_a_line(project):
    words = extend_as_shown(project)["situspace"]
    trained = project.trained()
    fewer = "architectures=gru", "seeds=1"
    project.launch(words[2], *words[5:], *fewer)
    assert len(project.trained().items() - trained.items()) == 1
    errors = pd.read_csv(project / "reports/tiny/tables/table_error.csv", index_col="objective")
    assert 0 < errors.loc["truth", "error"] < errors.loc["sharp", "error"] < 0.2


@pytest.mark.long
def test_looking_inside(folder, capsys):
    folder.config = str(ROOT / "data/studies/quick.yaml")
    small = ("architectures=[gru, rope]", "training={epochs: 2}")
    folder.make("scores", "--config", *SMALL, *small)
    follow("docs/inspect.md", folder)
    assert "Z3:       entailed" in capsys.readouterr().out
    assert len(list(folder.path.glob("reports/quick/traces/*.png"))) == 1


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    folder = Folder(tmp_path_factory.mktemp("clone"), config=None)
    for name in ("data/studies", "data/worlds", "slurm"):
        shutil.copytree(ROOT / name, folder / name)
    for archive in ROOT.glob("reports/*/archive"):
        (folder / archive.parent.relative_to(ROOT)).mkdir(parents=True)
        (folder / archive.relative_to(ROOT)).symlink_to(archive)
    (folder / "release").symlink_to(SHARED / "release")
    return folder


TESTED_ELSEWHERE = {"archive=reports/quick/archive", "targets", "hardest"}
WORKFLOW_COMMANDS = {
    shlex.join(words[1:])
    for page in PAGES
    for _, language, text in blocks(page)
    for words in (commands(text) if language == "sh" else ())
    if words[0] == "snakemake" and TESTED_ELSEWHERE.isdisjoint(words)
}


@pytest.mark.parametrize("arguments", sorted(WORKFLOW_COMMANDS))
def test_a_snakemake_command_plans_its_jobs(clone, arguments):
    if re.search("published|direct|gating", arguments) and not (clone / "release").exists():
        pytest.skip(f"the authors' release is not in {SHARED}")
    jobs = clone.planned(*shlex.split(arguments))
    assert jobs
    if any(word in arguments for word in ("/archive", "replication", "published")):
        assert "train" not in jobs


ARCHIVED = {path.parent.name for path in ROOT.glob("reports/*/archive")}
REBUILT = set(re.findall(r"archive=reports/(\w+)", " ".join(WORKFLOW_COMMANDS)))


@pytest.mark.parametrize("study", sorted(ARCHIVED - REBUILT))
def test_an_archived_study_that_no_page_rebuilds_trains_nothing_either(clone, study):
    settings = "--configfile", f"data/studies/{study}.yaml", "--config", f"archive=reports/{study}"
    assert "train" not in clone.planned(*settings)


def test_the_readmes_sentence_is_true_where_it_says():
    text, world = (ROOT / "README.md").read_text("utf-8"), open_world("frank2009")
    sentence = re.search(r'\| "(.*)" \|', text)[1]
    rows = re.findall(r"\| \d \| (\w+) \| (\w+) \| \**(true|false)", text)
    assert len(rows) == 3
    for game, place, truth in rows:
        situation = f"play_game(heidi,{game}) & location(heidi,{place})"
        assert world.world_probability(sentence, situation) == pytest.approx(float(truth == "true"))


def test_bench(folder, capsys):
    folder.write("workflow_config.yaml", "world: template")
    assert main(["bench", "gru", "--steps", "5"]) == 0
    assert re.search(r"\ngru( +\d+\.\d\d){7}\n", capsys.readouterr().out)


@pytest.mark.long
def test_bench_trains_a_2019_model_to_the_papers_score(folder):
    assert float(re.search(r"a score of (\S+)", word_by_word_line())[1]) >= 0.89


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!http)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#([^)]+)", page.read_text("utf-8")):
        titles = re.findall(r"^#+ (.*)", (page.parent / (target or page)).read_text("utf-8"), re.M)
        assert anchor in [re.sub(r"[^\w-]", "", own.lower().replace(" ", "-")) for own in titles]
