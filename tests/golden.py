"""A few numbers from each component that declares a version, on inputs that no other one makes.

After raising a version, `./run python tests/golden.py` records that component's new numbers.
"""

import json
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import torch

import synthetic
from helpers import CASES, checksum, world_of
from situspace.analysis import baselines
from situspace.analysis.human_fits import Regressions
from situspace.analysis.item_contrasts import item_contrasts
from situspace.analysis.mixed_models import fit_mixed_model
from situspace.experiment.human_data import read_human_data
from situspace.experiment.human_settings import HumanSettings
from situspace.experiment.items import WORD_MEASURES, Item
from situspace.experiment.measures import MEASURES
from situspace.experiment.measures.measure import Answers
from situspace.experiment.objectives import OBJECTIVES
from situspace.experiment.situations import Situations
from situspace.experiment.word_measures import measure_items
from situspace.experiment.world_scores import world_scores
from situspace.language.draws import Draws
from situspace.language.load import load_language
from situspace.language.tables import checked_corpus, checked_evaluation
from situspace.networks.build import build_network
from situspace.networks.language_model import PROBE
from situspace.networks.spec import Structure
from situspace.space.build import build_space
from situspace.space.design import Distribution, design_targets
from situspace.space.selection import choose_situations
from situspace.space.settings import SpaceSettings
from situspace.space.vectors import Space
from situspace.study.config import load_study
from situspace.study.identities import Identities
from situspace.training.fit import fit
from situspace.versions import VERSIONS
from situspace.world.files import read_world_files
from situspace.world.fitting import fitted_world
from situspace.world.pool import enumerate_pool, exact_distribution
from situspace.world.sampling import UnmixedError, draw_samples
from situspace.world.sampling_settings import Sampling

RECORD = Path(__file__).with_suffix(".json")
BAG = f"{CASES / 'workflow/bag.py'}:Bag"
STATED = """{sorts: {thing: [ab]}, predicates: {rain: [], wind: [], cold: []}, soft: {cold: 2},
probabilities: [P(rain | wind) = 0.9, P(cold) <= P(wind)]}"""
CORPUS = pd.DataFrame(
    {
        "sentence": ["p", "p q", "p r", "q r", "r q p", "q", "r p"],
        "formula": ["a", "(and a b)", "(or a c)", "(not b)", "(and c (or a b))", "b", "c"],
        "entity_form": ["|m|", "(and |m| |n|)", "(or |m| |n|)", "|n|", "", "|n|", "|m|"],
        "consistent": True,
        "repeats": [1, 2, 1, 3, 1, 1, 1],
        "held_out_1": [None] * 5 + ["one", "two"],
    }
).replace({rf"\b{name}\b": f"|{name}(m)|" for name in "abc"}, regex=True)


def uniform(*shape):
    return np.random.default_rng(0).random(shape)


def space():
    return Space(pd.DataFrame(uniform(6, 5), columns=["a(m)", "b(m)", "c(m)", "m", "n"]))


def sketch(*arrays):
    """Four weighted means of each array, which any change to it moves."""
    flat = [np.nan_to_num(np.asarray(own, float).ravel(), nan=-1, posinf=-2) for own in arrays]
    return [float(f"{x:.6g}") for own in flat for x in uniform(4, len(own)) @ own / len(own)]


def lines(*tables):
    return checksum(line for table in tables for line in table.to_csv(index=False).splitlines())


@cache
def world():
    return load_language(read_world_files("template"))[0].world


def sampling():
    chains = partial(Sampling, chains=2, steps=300, burn_in=50, thin=2, fixed_atoms=[0, 5])
    tables = []
    for method in ("pool", "blocks"):
        try:
            draw_samples(world(), chains(method=method), 0)
        except UnmixedError as error:  # such short chains never mix
            tables.append(error.samples.samples)
    return lines(*tables)


def spaces(kind):
    pool = pd.DataFrame(enumerate_pool(world(), 10**6), columns=world().atoms)
    samples = pool.sort_values(list(pool)).sample(400, replace=True, random_state=0)
    meanings = pd.DataFrame({"formula": ["|does(ann,reading)|"], "consistent": True, "group": "g"})
    settings = SpaceSettings(kind=kind, units=16, samples=400, epochs=30)
    return sketch(build_space(world(), samples, meanings, settings, 0)[0])


@cache
def corpus(name):
    return checked_corpus(read_world_files(name), {})


def language():
    columns = ["sentence", "formula", "entity_form", "consistent", "repeats", "held_out_1"]
    return lines(*(corpus(name)[columns] for name in ("template", "market")))


def probabilities():
    stated = world_of(STATED)
    pool = enumerate_pool(stated, 100)
    return sketch(exact_distribution(fitted_world(stated, pool, None), pool))


def design():
    stated, rng = world_of(STATED), np.random.default_rng(0)
    pool = enumerate_pool(stated, 100)
    targets = design_targets(stated, Distribution(pool, np.full(8, 1 / 8), exact=True))
    return sketch(choose_situations(stated, pool, None, [], [], rng, targets).sum(axis=0))


def draws():
    drawn = checked_corpus(read_world_files("template"), {}, Draws(seed=0, number=2))
    return lines(drawn.filter(regex=r"sentence|_\d$"))


def pretrained():
    texts = [PROBE, "p", "p q", "q r"]
    vectors = np.random.default_rng(0).normal(size=(4, 3)).astype(np.float32)
    table = pd.DataFrame({"text": texts, "embedding": list(vectors)})
    outputs = []
    for preprocessing in ("standardise", "whiten", "none"):
        torch.manual_seed(0)
        structure = Structure(family="pretrained", model="any", preprocessing=preprocessing)
        readout = build_network(structure, ["p", "q", "r"], 5, table).eval()
        readout.enter_stage(1, texts)
        outputs.append(readout(torch.tensor([[0, 1], [0, 3]]), torch.tensor([2, 1])).detach())
    return sketch(*outputs)


def competitors():
    return lines(
        *(checked_evaluation(read_world_files(n), corpus(n))[1] for n in ("template", "market"))
    )


class Reader:
    initial_state = 0.5

    def interpret(self, sentences):
        return uniform(len(sentences), 6)

    def hidden_states(self, sentences):
        return {"hidden": uniform(len(sentences), 3)}

    def change_measure(self, state):
        return None


def word_measures():
    item = Item(1, "", "1", "all", ["r", "q", "p"], [3], {"probe": "|b(m)|"}, {})
    columns = [name for name in (*WORD_MEASURES, "probe") if name != "exact_surprisal"]
    return sketch(measure_items([item], Reader(), space(), CORPUS)[columns])


def statistics():
    scores = pd.DataFrame(synthetic.scores()).query("objective != 'atoms'").assign(space=0)
    recurrent = {name: name in ("gru", "lstm") for name in synthetic.NETWORKS}
    fitted = fit_mixed_model(scores, "synonym", "train", recurrent, select=False)
    return sketch(fitted["anova"][["F", "p"]], fitted["pairwise"][["estimate", "p"]])


def linear_baseline():
    seen = CORPUS[CORPUS["held_out_1"].isna()]
    distinct, rows = OBJECTIVES["truth"].targets(seen, space())
    errors = baselines.linear_bag_of_words(CORPUS, 1, space(), seen["sentence"]) - distinct[rows]
    return sketch(seen["repeats"].to_numpy() @ errors**2)  # which is flat around its minimum


def crossed(name, levels):
    """Rows of six items in two conditions, and values in which every random effect is large."""
    index = pd.MultiIndex.from_product([[*"ab"], [*"uvwxyz"], range(levels)])
    rows = index.to_frame(index=False, name=["condition", "item", name])
    shapes = (2, 6, 1), (2, 1, levels), (1, 6, 1), (1, 1, levels), (2, 6, levels)
    rng = np.random.default_rng(0)
    return rows, sum(rng.normal(size=shape) for shape in shapes).ravel()


def item_measures():
    rows, values = crossed("seed", 5)
    model = {"architecture": "gru", "objective": "truth", "split": 0, "space": 0, "experiment": ""}
    word = {"row": rows.index // 5, "position": 1, "critical": True}
    return rows.assign(**model, **word, **dict.fromkeys(WORD_MEASURES, values))


def contrasts():
    return sketch(item_contrasts(item_measures())[["estimate", "se", "p"]][:1])


def regressions():
    trials, values = crossed("person", 8)
    items = [Item(0, "", i, c, [i + c], [1], {}, {}) for c in "ab" for i in "uvwxyz"]
    with TemporaryDirectory() as folder:
        trials.assign(rt=values).to_csv(file := f"{folder}/trials.csv", index=False)
        human = HumanSettings(file=file, subject="person", responses="rt", measures="hidden_change")
        slopes, _ = Regressions(read_human_data(human, items, []), human).fit(item_measures(), [])
    return sketch(slopes[["slope", "se"]])


def training():
    variants = [
        {"batch_size": 2},
        {"batch_size": "all", "loss": "cross_entropy", "zero_error_radius": 0.1, "fraction": 0.8},
        {"batch_size": 3, "validation": "training_share", "validation_share": 0.2},
    ]
    network = {"networks": {"bag": {"module": BAG, "width": 3}}, "architectures": "bag"}
    histories = []
    for own in variants:
        settings = {"extends": "paper", "world": "template", "training": own | {"epochs": 25}}
        settings |= network
        (trial, *_) = Identities(load_study(overrides=settings)).trials.values()
        history = fit(trial, CORPUS, space()).history
        histories += [history[["train_loss", "validation_score", "best"]], history["learning_rate"]]
    return sketch(*histories)


def readout():
    stated = world_of(STATED)
    pool = enumerate_pool(stated, 100)
    situations = Situations(stated, Distribution(pool, np.full(8, 1 / 8), exact=True))
    names = {r"a\(m\)": "rain", r"b\(m\)": "wind", r"c\(m\)": "cold"}
    sentences, own = (
        CORPUS.replace(names, regex=True),
        Space(pd.DataFrame(pool[1:4], None, stated.atoms)),
    )
    network = {"family": "gru", "width": 4, "readout": "situations", "epochs": 6, "peak_rate": 0.1}
    settings = {"world": "template", "entities": False, "architectures": "reader"}
    study = load_study(overrides=settings | {"networks": {"reader": network}})
    (trial, *_) = Identities(study).trials.values()
    fitted = fit(trial, sentences, own, situations=situations)
    scores = world_scores(fitted.checkpoint, sentences, situations, own)
    return sketch(fitted.history["train_loss"], scores.filter(regex="mcc|right"))


def network(family):
    variants = {
        "attention": [{"positions": "rotary"}, {"causal": True}, {}],
        "custom": [{"module": BAG}],
        "bag_of_words": [{"layers": 1}],
        "retrieval_integration": [{"layers": 1, "logistic_output": own} for own in (True, False)],
    }
    tokens, lengths, outputs = torch.tensor([[0, 1, 2], [2, 0, 3]]), torch.tensor([3, 2]), []
    for own in variants.get(family, [{}]):
        torch.manual_seed(0)
        structure = Structure(family=family, **{"width": 8, "layers": 2, "heads": 2} | own)
        built = build_network(structure, ["p", "q", "r"], 5).eval()
        weights = [own.data for _, own in sorted(built.named_parameters())]
        outputs.append(torch.cat([own.ravel() for own in weights]).abs())
        for own in weights:  # some start so small that the output would show nothing
            own += torch.rand(own.shape) - 0.5
        outputs.append(built(tokens, lengths).detach().logit(1e-3 if structure.retrieves else None))
    return sketch(*outputs)


def objective(name):
    distinct, rows = OBJECTIVES[name].targets(CORPUS, space())
    return sketch(distinct[rows])


def measure(name):
    states, targets, rivals = uniform(3, 4, 9)
    states[0] = targets[0]
    answers = Answers(states, targets.round(), rivals, np.array([0, 0, 1, 3]))
    return sketch(*MEASURES[name].take(answers))


OWN = (
    sampling,
    probabilities,
    design,
    language,
    draws,
    pretrained,
    competitors,
    word_measures,
    statistics,
    training,
    readout,
)
PROBES = {probe.__name__: probe for probe in OWN}
PROBES |= {kind: partial(spaces, kind) for kind in ("competitive", "situations")}
PROBES |= {"baselines": linear_baseline, "item_contrasts": contrasts, "human_fits": regressions}
COMPONENTS = {
    **{n: (version, PROBES.get(n, partial(network, n))) for n, version in VERSIONS.items()},
    **{f"objective {n}": (own.version, partial(objective, n)) for n, own in OBJECTIVES.items()},
    **{f"measure {n}": (own.version, partial(measure, n)) for n, own in MEASURES.items()},
}


def same(ours, recorded):
    """Up to rounding, which differs between processors and libraries."""
    if isinstance(ours, str) or len(ours) != len(recorded):
        return ours == recorded
    return np.allclose(ours, recorded, rtol=3e-4, atol=1e-6)


if __name__ == "__main__":
    record = json.loads(RECORD.read_text())
    for name, (version, probe) in COMPONENTS.items():
        versions = record.setdefault(name, {})
        if str(version) not in versions:
            versions[str(version)] = probe()
    entries = (f" {json.dumps(name)}: {json.dumps(own)}" for name, own in record.items())
    RECORD.write_text("{\n" + ",\n".join(entries) + "\n}\n")
