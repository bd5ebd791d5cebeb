"""The docs' commands and examples run: long ones scaled down, or as dry runs."""

import os
import re
import shlex
import shutil
import subprocess
import sys

import pytest

from helpers import ROOT, SHARED, Folder, copy_checkout
from situspace import open_run, open_world
from situspace.cli import main

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"(?:<!-- file: (\S+) -->\n)?```(\w*)\n(.*?)```", re.DOTALL)
SMALL = ("seeds=1", "splits=1", "entities=false", "sampling={chains: 2}")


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
            subprocess.run(
                [sys.executable, "-c", text],
                check=True,
                env=os.environ | {"PYTHONPATH": str(ROOT / "src")},
            )
        for words in commands(text) if language == "sh" else ():
            if words[1] == "run":
                config = words[words.index("--configfile") + 1]
                Folder(folder.path, config).snakemake(
                    "--cores", "2", "table_01", "--config", *SMALL, *scale_down
                )
            else:
                assert main(words[1:]) == 0, words


def held_out_advantage(study):
    return (
        open_run(study)
        .scores()
        .query("phase == 'test'")
        .groupby("architecture")["advantage"]
        .mean()
    )


def test_the_tutorial(folder, capsys):
    follow("docs/tutorial.md", folder, "architectures=gru", "training={epochs: 25}")
    printed = capsys.readouterr().out
    assert all(count in printed for count in ("63 atoms", "48,171 situations", "2,280 sentences"))
    assert open_world("bazaar").sentences == open_world("market").sentences
    assert held_out_advantage("bazaar")["gru"] > 0.5


def test_a_module_of_ones_own(folder):
    follow("docs/networks.md", folder, "architectures=cnn", "training={epochs: 20}")
    assert held_out_advantage("convolution")["cnn"] > 0.5
    folder.config = "convolution.yaml"
    scaled = ("scores", "--config", *SMALL, "architectures=cnn", "training={epochs: 20}")
    folder.edit("convolution.py", "import torch", "# A note\nimport torch")
    assert folder.planned(*scaled) == {}
    folder.edit("convolution.py", ".relu()", ".tanh()")
    assert folder.planned(*scaled)["train"] == 1


def test_looking_inside(folder, capsys):
    folder.config = str(ROOT / "data/studies/quick.yaml")
    small = ("architectures=gru", "training={epochs: 2}")
    folder.snakemake("--cores", "2", "scores", "--config", *SMALL, *small)
    follow("docs/inspect.md", folder)
    assert "Z3:       entailed" in capsys.readouterr().out
    assert len(list(folder.path.glob("reports/quick/traces/*.png"))) == 1


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    folder = copy_checkout(tmp_path_factory.mktemp("clone"))
    folder.write("tiny.yaml", "{}")
    for archive in ROOT.glob("reports/*/archive"):
        shutil.copytree(archive, folder / archive.relative_to(ROOT))
    (folder / "release").symlink_to(SHARED / "release")
    return folder


WORKFLOW_COMMANDS = {
    shlex.join(words[1:])
    for page in PAGES
    for _, language, text in blocks(page)
    for words in (commands(text) if language == "sh" else ())
    if words[0] == "snakemake" and "archive=reports/quick/archive" not in words  # see test_workflow
}


@pytest.mark.parametrize("arguments", sorted(WORKFLOW_COMMANDS))
def test_a_snakemake_command_plans_its_jobs(clone, arguments):
    if "published" in arguments and not (clone / "release").exists():
        pytest.skip(f"the authors' release is not in {SHARED}")
    jobs = clone.planned(*shlex.split(arguments))
    assert jobs
    if "/archive" in arguments or "replication" in arguments or "published" in arguments:
        assert "train" not in jobs


def test_bench(folder, capsys):
    folder.write("workflow_config.yaml", "world: template")
    assert main(["bench", "gru", "--steps", "5"]) == 0
    assert re.search(r"\ngru( +\d+\.\d\d){7}\n", capsys.readouterr().out)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!http)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
