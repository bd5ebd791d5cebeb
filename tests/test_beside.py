"""A model from elsewhere is set beside an archive's networks, on the archive's own terms."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from helpers import ROOT
from situspace import open_run
from test_outside import STUDY, fails, perfect, says


def noisy(part, seed):
    rows = perfect(part)
    targets = np.stack(rows["target"])
    noise = np.random.default_rng(seed).normal(0, 0.2, targets.shape)
    return rows.assign(output=list((targets + noise).clip(0, 1)))


def held_out_means(scores, key, score):
    return scores.query("phase == 'test'").groupby(["group", key])[score].mean()


@pytest.mark.long
def test_runs_in_one_space_get_welchs_interval(scored, capsys):
    scored.make("archive")
    says(capsys, "export", "--benchmark", "--to=out")
    for seed in range(3):
        noisy("out/split1_space0", seed).to_parquet(f"{seed}.parquet")
    files = [f"{seed}.parquet" for seed in range(3)]
    printed = says(capsys, "score", "out", *files, "--beside=tiny", "--to=own.csv")
    yours = held_out_means(pd.read_csv("own.csv"), "file", "advantage")["pairing"]
    theirs = held_out_means(open_run("tiny").scores(), "seed", "advantage")["pairing"]
    low, high = stats.ttest_ind(yours, theirs, equal_var=False).confidence_interval()
    assert f"Pairing GRU {theirs.mean():z.2f} " in printed and "Welch" in printed
    assert f" {yours.mean() - theirs.mean():z.2f} {low:z.2f} {high:z.2f} " in printed
    assert (scored / "out/beside.png").stat().st_size > 5000

    scored.write("other.yaml", f"{STUDY.read_text()}seed: 5\n")
    says(capsys, "export", "--benchmark", "--study=other.yaml", "--to=other")
    perfect("other/split1_space0").to_parquet("other.parquet")
    assert "none of its networks" in fails(
        capsys, "score", "other", "other.parquet", "--beside=tiny"
    )
    assert "is no archive" in fails(capsys, "score", "other", "other.parquet", "--beside=none")


@pytest.mark.long
def test_drawn_splits_are_paired(folder, capsys):
    archive = ROOT / "reports/drawn/archive"
    says(capsys, "export", "--benchmark", f"--study={archive}", "--to=out")
    for split in (2, 5, 6):
        noisy(f"out/split{split}_space{split - 1}", split).to_parquet(f"{split}.parquet")
    printed = says(
        capsys, "score", "out", ".", f"--beside={archive}", "--to=own.csv", "--plot=a.svg"
    )
    own = pd.read_csv("own.csv").query("phase == 'test' and group == 'atoms'")
    stored = pd.read_parquet(next(archive.glob("scores.*"))).query("architecture == 'rope'")
    both = own.merge(stored, on=["split", "sentence"], validate="1:1")
    yours, theirs = (both.groupby("split")[f"all_right_{side}"].mean() for side in "xy")
    low, high = stats.ttest_rel(yours, theirs).confidence_interval()
    assert len(both) == len(own) and f" {theirs.mean():z.2f} " in printed
    assert f" {yours.mean() - theirs.mean():z.2f} {low:z.2f} {high:z.2f} " in printed
    assert (folder / "a.svg").exists()
