"""What each figure plots, read back from its axes."""

from itertools import product
from statistics import median

import matplotlib as mpl
import numpy as np
import pytest
from matplotlib.container import BarContainer, ErrorbarContainer
from matplotlib.text import Text
from numpy.testing import assert_allclose

import synthetic
from situspace.report.style import colour
from synthetic import (
    GROUPS,
    MAIN,
    NETWORKS,
    OBJECTIVES,
    Report,
    by_model,
    held_out,
    model_means,
    standard_error,
    where,
)

RESPONSES = ("described", "competing")
PHRASES = {"truth": "without entities", "entities": "with entities", "atoms": "entities by atoms"}


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    return Report(tmp_path_factory.mktemp("run"), **synthetic.tables())


@pytest.fixture
def draw(report):
    """Makes a figure under a user's own settings, and checks that they did not reach it."""

    def draw(name):
        with mpl.rc_context({"axes.facecolor": "pink"}):
            figure = report[name]
            assert mpl.rcParams["axes.facecolor"] == "pink"
        assert figure.axes[0].get_facecolor() == (1, 1, 1, 1)
        return figure

    return draw


def bars(axes):
    """From left to right: each bar's tick, height, half whisker and mark of the ceiling."""
    shapes = [shape for own in axes.containers if isinstance(own, BarContainer) for shape in own]
    whiskers = [own[2][0] for own in axes.containers if isinstance(own, ErrorbarContainer)]
    marks = [own for own in axes.collections if own not in whiskers]
    lines = ([line for own in kind for line in own.get_segments()] for kind in (whiskers, marks))
    found = []
    for shape, ((_, low), (_, high)), mark in zip(shapes, *lines, strict=True):
        assert (low + high) / 2 == pytest.approx(shape.get_height())
        found.append([shape.get_center()[0], shape.get_height(), (high - low) / 2, mark[0, 1]])
    return [[round(x), *rest] for x, *rest in sorted(found, key=lambda bar: bar[0])]


def bar(tick, rows, response):
    error = standard_error(model_means(rows, response))
    return [tick, by_model(rows, response), error, by_model(rows, f"ceiling_{response}")]


def ticks(axes):
    return [label.get_text() for label in axes.get_xticklabels()]


def heights(container):
    return [shape.get_height() for shape in container]


@pytest.mark.parametrize(("name", "networks"), [("figure_01", MAIN), ("figure_02", ["rope_h80"])])
def test_scores_by_group(draw, name, networks):
    figure = draw(name)
    for axes, response in zip(figure.axes, RESPONSES, strict=True):
        expected = [
            bar(tick, held_out(group=group, architecture=a, objective=o), response)
            for (tick, group), a, o in product(enumerate(GROUPS), networks, OBJECTIVES)
        ]
        assert_allclose(bars(axes), expected)
        assert (axes.get_title(), ticks(axes)) == (f"{response.title()} events", [*GROUPS.values()])
    key = {handle.get_label(): handle for handle in figure.legends[0].legend_handles}
    drawn = sorted(figure.axes[0].patches, key=lambda shape: shape.get_x())
    for shape, (_, a, o) in zip(drawn, product(GROUPS, networks, OBJECTIVES), strict=True):
        assert shape.get_edgecolor() == key[NETWORKS[a]].get_facecolor()
        assert shape.get_hatch() == key[PHRASES[o]].get_hatch()
    assert len({shape.get_hatch() for shape in drawn}) == 3


@pytest.mark.parametrize(
    ("name", "networks"),
    [("figure_10", ["lstm", "rope"]), ("figure_11", ["gru"]), ("figure_12", ["rope_h80"])],
)
def test_scores_by_modifier(draw, name, networks):
    for axes, (a, group) in zip(draw(name).axes, product(networks, GROUPS), strict=True):
        assert axes.get_title() == f"{NETWORKS[a]}: {GROUPS[group]}"
        expected = [
            bar(tick, held_out(group=group, architecture=a, objective=o, modifiers=m), response)
            for (tick, m), o, response in product(enumerate(ticks(axes)), OBJECTIVES, RESPONSES)
        ]
        assert_allclose(bars(axes), expected)


def test_the_generalisation_gap(draw):
    figure = draw("figure_15")
    for axes, (o, response) in zip(figure.axes, product(OBJECTIVES, RESPONSES), strict=True):
        rows = where(synthetic.scores(), architecture="lstm", objective=o)
        expected = [
            bar(tick, where(rows, group=group, phase=phase), response)
            for (tick, group), phase in product(enumerate(GROUPS), ("train", "test"))
        ]
        assert_allclose(bars(axes), expected)
        assert (axes.get_title(), axes.get_ylabel()) == (f"LSTM {PHRASES[o]}", f"{response} score")
    key = {handle.get_label(): handle for handle in figure.legends[0].legend_handles}
    assert figure.axes[0].patches[-1].get_hatch() == key["held-out sentences"].get_hatch()
    assert figure.axes[0].patches[0].get_hatch() == key["training sentences"].get_hatch()


def test_histograms_of_competitors(draw):
    synonym, pairing = [0, 8, 0, 0, 0, 0, 0, 0], [1] * 8
    assert [heights(axes.containers[0]) for axes in draw("figure_20").axes] == [
        synonym,
        pairing,
    ] * 2
    last = draw("figure_21").axes[-1]
    assert last.get_title() == "Pairing, split 2"
    training, test = map(heights, last.containers)
    assert (training, test) == ([1, 1, 0, 0, 1, 0, 1, 0], [0, 0, 1, 1, 0, 1, 0, 1])


@pytest.mark.parametrize(("name", "phase"), [("figure_22", "test"), ("figure_23", "train")])
def test_histograms_of_advantages(draw, name, phase):
    for axes, (o, group) in zip(draw(name).axes, product(OBJECTIVES, GROUPS), strict=True):
        assert axes.get_title() == f"{GROUPS[group]}, {PHRASES[o]}"
        for outline, a in zip(axes.patches, NETWORKS, strict=True):
            rows = where(synthetic.scores(), phase=phase, group=group, objective=o, architecture=a)
            counts = np.bincount([int(10 * (row["advantage"] + 2)) for row in rows], minlength=40)
            assert_allclose(outline.get_xy()[1:80:2, 1], counts)


def over_epochs(rows, column, summary):
    return [summary([row[column] for row in where(rows, epoch=e)]) for e in range(1, 5)]


def test_training_curves(draw):
    panels = [
        {"training": "train_loss", "validation": "validation_loss"},
        {"training": "train_score", "validation": "validation_score"},
        {label: f"held_out_{group}" for group, label in GROUPS.items()},
    ]
    for axes, (o, columns) in zip(draw("figure_04").axes, product(OBJECTIVES, panels), strict=True):
        assert axes.get_title() == f"GRU {PHRASES[o]}"
        assert [text.get_text() for text in axes.get_legend().texts] == list(columns)
        rows = where(synthetic.histories(), architecture="gru", objective=o)
        for line, band, column in zip(axes.lines, axes.collections, columns.values(), strict=True):
            means = np.array(over_epochs(rows, column, np.mean))
            assert_allclose(line.get_xydata().T, [range(1, 5), means])
            x, y = band.get_paths()[0].vertices.T
            edges = np.array([(y[x == e].min(), y[x == e].max()) for e in range(1, 5)]).T
            errors = over_epochs(rows, column, standard_error)
            assert_allclose(edges, [means - errors, means + errors])


def test_learning_rates(draw):
    for axes, (o, a) in zip(draw("figure_24").axes, product(OBJECTIVES, NETWORKS), strict=True):
        assert axes.get_title() == f"{NETWORKS[a]} {PHRASES[o]}"
        rows = where(synthetic.histories(), architecture=a, objective=o)
        *models, middle = (line.get_ydata() for line in axes.lines)
        assert_allclose(np.concatenate(models), [row["learning_rate"] for row in rows])
        assert_allclose(middle, over_epochs(rows, "learning_rate", median))


def test_best_epochs(draw):
    assert [heights(axes.containers[0]) for axes in draw("figure_25").axes] == [[1, 3, 2, 0]] * 12


@pytest.mark.parametrize("own", [5, 40])
def test_a_studys_networks_have_distinct_colours(own):
    networks = synthetic.study().settings.model_dump()["networks"]
    networks |= {f"own{n}": networks["gru"] for n in range(own)}
    names = ["srn", "gru", "abspe", "rope", "rope_h80_tuned", *(f"own{n}" for n in range(own))]
    settings = synthetic.study(networks=networks, architectures=names).settings
    assert len({colour(settings, name).lower() for name in names}) == len(names)
    assert colour(settings, "gru") == colour(synthetic.study().settings, "gru")


@pytest.mark.parametrize("name", ["figure_04", "figure_24"])
def test_thinned_curves_are_marked(tmp_path, name):
    for epochs, marked in (([1, 2, 3, 4], False), ([1, 2, 4], True)):
        histories = synthetic.where(synthetic.histories(), epoch=epochs)
        texts = synthetic.Report(tmp_path, histories=histories)[name].findobj(Text)
        assert any("thinned to 1 in 2" in text.get_text() for text in texts) == marked
