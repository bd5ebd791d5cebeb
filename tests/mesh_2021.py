"""The model of Brouwer et al. (2021) in NumPy, with the optimiser of their simulator, Mesh.

It shares no code with the library's network, and the tests hold that network to it. As a script, it
trains in the spaces of the study `erp2021`, to show how much of a result is due to the optimiser:

    ./run python tests/mesh_2021.py SEEDS INITIAL_RANGE RADIUS
"""

import sys

import numpy as np
import pandas as pd

import situspace

STAGES = ((("integrate", "output"), 0.1, 0.9), (("retrieve", "meaning"), 0.025, 0.5))
EPOCHS = 2000


def f(x):
    return np.where(x > 0, x, 0.3 * x)


def g(x):
    return np.minimum(f(x), 1)


def affine(weights, layer, x):
    return x @ weights[f"{layer}.weight"].T + weights[f"{layer}.bias"]


def forward(weights, tokens, given_meanings=False):
    """Yield, for each word, each layer's input and its value."""
    vectors = weights["word_vectors"]
    h = np.full((len(tokens), len(weights["integrate.bias"])), 0.5, vectors.dtype)
    for words in tokens.T:
        step, m = {}, vectors[words]
        if not given_meanings:
            x = np.hstack([np.eye(len(vectors), dtype=h.dtype)[words], h])
            r = f(affine(weights, "retrieve", x))
            m = g(affine(weights, "meaning", r))
            step |= {"retrieve": (x, r), "meaning": (r, m)}
        x = np.hstack([m, h])
        h = f(affine(weights, "integrate", x))
        yield step | {"integrate": (x, h), "output": (h, g(affine(weights, "output", h)))}


def measures(weights, tokens):
    """Return the N400, the P600 and the surprisal, each as sentences × words."""
    steps = list(forward(weights, tokens))

    def pairs(layer):
        values = [step[layer][1] for step in steps]
        values = np.stack([np.ones_like(values[0]), *values], 1)
        values = values.clip(0, 1) if layer == "output" else values
        return values[:, :-1], values[:, 1:]

    def change(a, b):
        return 1 - (a * b).sum(2) / np.sqrt((a * a).sum(2) * (b * b).sum(2))

    before, after = pairs("output")
    return {
        "n400": change(*pairs("retrieve")),
        "p600": change(*pairs("integrate")),
        "online_surprisal": -np.log((before * after).sum(2) / before.sum(2)),
    }


def gradients(weights, tokens, targets, counts, radius, given_meanings):
    """Return the gradient of ½ Σ (y − d)². The context is a copy, and gets none."""
    total = {}
    for step in forward(weights, tokens, given_meanings):
        error = step["output"][1] - targets
        error = np.where(abs(error) < radius, 0, error) * counts[:, None]
        for layer, (x, y) in reversed(step.items()):
            error = error[:, : y.shape[1]]
            error = np.where(y > 0, error, 0.3 * error)
            for name, part in ((f"{layer}.weight", error.T @ x), (f"{layer}.bias", error.sum(0))):
                total[name] = total.get(name, 0) + part
            error = error @ weights[f"{layer}.weight"]
    return total


def train(weights, tokens, targets, counts, radius):
    """Descend with momentum. The gradient's length, frozen weights included, is bounded at 1."""
    for stage, (layers, rate, momentum) in enumerate(STAGES):
        last = {f"{layer}.{kind}": 0 for layer in layers for kind in ("weight", "bias")}
        for epoch in range(EPOCHS):
            found = gradients(weights, tokens, targets, counts, radius, stage == 0)
            length = max(1, sum(float(np.square(part).sum()) for part in found.values()) ** 0.5)
            for name in last:
                step = rate * 0.9 ** (epoch // 500) / length * found[name]
                last[name] = momentum * last[name] - step
                weights[name] += last[name]


def effects(seeds, initial_range, radius):
    """Yield each seed's fit, and each condition's difference from the baseline."""
    network = {"initial_range": initial_range, "peak_rate": 1e-12, "epochs": 1}  # stays as it began
    study = situspace.open_study(
        "data/studies/erp2021.yaml", architectures="ri", networks={"ri": network}
    )
    items = pd.read_csv("data/worlds/erp2021/items.csv")
    sentences = study.sentences()
    counts = sentences["frequency"].to_numpy("float32")
    for trial in study.trials[:seeds]:
        model = study.train(trial)
        weights, tokens = model.weights, model.encode(sentences["sentence"])[0].numpy()
        targets = study.targets(trial.space_index).to_numpy("float32")
        train(weights, tokens, targets, counts, radius)
        outputs = list(forward(weights, tokens))[-1]["output"][1].clip(0, 1)
        overlap, prior = (outputs * targets).sum(1), targets.mean(1)
        cosines = overlap / np.linalg.norm(outputs, axis=1) / np.linalg.norm(targets, axis=1)
        scores = (overlap / outputs.sum(1) - prior) / (1 - prior)
        row = {"cosine": np.average(cosines, 0, counts), "score": np.average(scores, 0, counts)}
        read = model.encode(items["sentence"].str.replace("*", ""))[0].numpy()
        for name, values in measures(weights, read).items():
            means = pd.Series(values[:, -1]).groupby(items["condition"]).mean()
            row |= (means.drop("baseline") - means["baseline"]).add_prefix(f"{name} ").to_dict()
        yield row


if __name__ == "__main__":
    table = pd.DataFrame(effects(int(sys.argv[1]), *map(float, sys.argv[2:])))
    print(table.agg(["mean", "sem", "min", "max"]).T.round(3))
