"""A stored world keeps its reading, although its own files are now refused or read otherwise.

Commit 558884e made the three runs and their archives, from chains that had not mixed.
"""

import shutil
import tarfile

import pandas as pd
import pytest

from helpers import CASES
from situspace import SituspaceError, open_run
from situspace.cli import main
from situspace.study.archives import archived_study, open_archive, require_fit
from situspace.study.config import load_study
from situspace.study.definition import StudyDefinition
from situspace.study.identities import Identities


@pytest.fixture
def stored(folder):
    with tarfile.open(CASES / "worlds/first_edition.tar.gz") as files:
        files.extractall(folder.path, filter="data")

    def choose(name):
        folder.config, folder.run = f"{name}.yaml", folder / f"data/runs/{name}"
        folder.edit(folder.config, "study:", "extends: paper\nstudy:")
        return folder

    return choose


@pytest.mark.parametrize(
    ("name", "situations", "sentence", "form"),
    [
        ("brackets", 10, "winter", "-(-cold | rain) | wet"),
        ("zero", 8, "odd day", "rain & -wet"),
        ("odd", 6, "odd day", "rain & -wet"),
    ],
)
def test_runs_and_archives_open_with_their_old_reading(stored, name, situations, sentence, form):
    stored(name)
    world = open_run(name).world
    assert (world.check().situations, world.meaning(sentence).form) == (situations, form)
    assert len(open_run(name).scores()) and main(["status", name]) == 0
    require_fit(open_archive(f"reports/{name}"), Identities(archived_study(f"reports/{name}")))


def test_the_offered_brackets_keep_every_result(stored):
    project = stored("brackets")
    trained, scores = project.trained(), project.table("scores")
    for file, old, new in [
        ("world.yaml", "rain -> outside -> wet", "(rain -> outside) -> wet"),
        ("world.yaml", "cold | rain: 0.8", "(cold | rain): 0.8"),
        ("grammar.fcfg", "cold -> rain -> wet", "(cold -> rain) -> wet"),
    ]:
        with pytest.raises(SituspaceError, match=f"brackets/{file}") as error:
            load_study([project / project.config])
        assert f"`{new}`" in str(error.value)
        project.edit(f"brackets/{file}", old, new)
    assert "stored spaces may not have the world's probabilities" in project.make("scores")
    assert project.trained() == trained
    more = "--config", "seeds=2", "spaces=2"
    assert "have not mixed" in project.make("scores", *more, fails=True)
    shutil.rmtree(project.run)
    project.make("scores", "--config", "archive=reports/brackets/archive")
    assert not project.trained()
    pd.testing.assert_series_equal(project.table("scores")["described"], scores["described"])


@pytest.mark.parametrize("name", ["zero", "odd"])
def test_results_of_a_world_that_now_means_something_else_are_not_reused(stored, name):
    project = stored(name)
    assert "its world now means something else" in project.make("scores", fails=True)
    project.run.rename(project / "aside")
    assert project.planned("scores")["train"] == 1
    archive = "--config", f"archive=reports/{name}/archive"
    assert "cannot be mixed" in project.make("scores", *archive, fails=True)
    own = "--config", "study=new", "sampling={exact: true}"
    project.make("archive", *own)
    now = Identities(archived_study("reports/new"))
    require_fit(open_archive("reports/new"), now)
    in_jobs = StudyDefinition.from_snapshot(load_study([project / project.config]).snapshot())
    assert (
        Identities(in_jobs).corpus
        == now.corpus
        != Identities(archived_study(f"reports/{name}")).corpus
    )
