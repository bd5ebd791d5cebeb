"""The leakage audit checks whether training already contains a held-out sentence's meaning."""

import hashlib

import numpy as np
import pandas as pd

from situspace.space.vectors import Space
from situspace.world.entailment import entailments
from situspace.world.formulas import from_smtlib
from situspace.world.model import World

STATUSES = ("equivalent", "entailed", "same_vector", "novel")


def audit_leakage(sentences: pd.DataFrame, world: World, splits: list[int]) -> pd.DataFrame:
    """Return a row with the status of each consistent held-out sentence of each split.

    The status is `equivalent` if a training sentence means the same, `entailed` if one entails it,
    and otherwise `novel`. `entailing` counts the training sentences that entail it, and `witness`
    is one of them.
    """
    columns = ["sentence", "formula", *(f"held_out_{split}" for split in splits)]
    sentences = sentences.loc[sentences["consistent"], columns]
    codes, texts = pd.factorize(sentences["formula"])
    sentences = sentences.drop(columns="formula").assign(form=codes)
    trained = np.array([sentences[f"held_out_{split}"].isna() for split in splits])
    counts = np.array([np.bincount(codes[mask], minlength=len(texts)) for mask in trained])
    entailing = np.zeros_like(counts)  # splits × forms, as is `counts`
    first_stronger = np.full_like(counts, len(texts))
    # Two forms are equivalent if they entail the same forms, so a digest of those is compared.
    consequences = []
    for form, weaker in enumerate(entailments(world, [from_smtlib(text) for text in texts])):
        consequences.append(hashlib.sha256(weaker.tobytes()).hexdigest())
        for row in np.flatnonzero(counts[:, form]).tolist():
            entailing[row, weaker] += counts[row, form]
            first_stronger[row, weaker] = np.minimum(first_stronger[row, weaker], form)
    parts = []
    for row, split in enumerate(splits):
        example = sentences[trained[row]].groupby("form")["sentence"].first().to_dict()
        first_alike = {consequences[form]: form for form in reversed(example)}
        rows = []
        for form in sentences["form"][~trained[row]].unique():
            same = first_alike.get(consequences[form])
            count = entailing[row, form]
            status = "equivalent" if same is not None else "entailed" if count else "novel"
            witness = example.get(first_stronger[row, form] if same is None else same)
            rows.append((form, status, count, witness))
        verdicts = pd.DataFrame(rows, columns=["form", "status", "entailing", "witness"])
        labelled = sentences.assign(split=split, group=sentences[f"held_out_{split}"])
        held_out = labelled[~trained[row]]
        parts.append(held_out[["split", "group", "sentence", "form"]].merge(verdicts, on="form"))
    return pd.concat(parts).drop(columns="form")


def audit_novelty(
    leakage: pd.DataFrame, corpus: pd.DataFrame, spaces: list[Space], pairs: list[tuple[int, int]]
) -> pd.DataFrame:
    """Repeat the leakage audit for each pair of a space and a split, and judge the vectors too.

    A space can give two meanings one vector. A meaning that is novel in the world gets the status
    `same_vector` if a training sentence has its vector. `target` numbers the distinct vectors.
    """
    sentences = corpus[corpus["consistent"]].set_index("sentence")
    form_of, texts = pd.factorize(sentences["formula"])
    forms = [from_smtlib(text) for text in texts]
    parts = []
    for index, space in enumerate(spaces):
        # Vectors are compared in single precision, in which the networks are trained on them.
        vectors = pd.Series([space.vector(form).astype(np.float32).tobytes() for form in forms])
        targets = pd.Series(pd.factorize(vectors)[0][form_of], sentences.index)
        for split in (split for paired, split in pairs if paired == index):
            rows = leakage[leakage["split"] == split]
            rows = rows.assign(space=index, target=rows["sentence"].map(targets))
            trained = rows["target"].isin(targets[sentences[f"held_out_{split}"].isna()])
            rows.loc[trained & (rows["status"] == "novel"), "status"] = "same_vector"
            parts.append(rows[["space", "split", "group", "sentence", "status", "target"]])
    return pd.concat(parts)
