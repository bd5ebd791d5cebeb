"""Every public name has a docstring with an example, and every example gives what it shows."""

import dataclasses
import doctest
import inspect
import re
from contextlib import chdir
from functools import cached_property

import pytest

import situspace

# Running these classes' examples, in this order, makes the objects that the other examples share.
SHARED_OBJECTS = {
    "Microworld": ["world"],
    "Study": ["settings", "study"],
    "TrainedModel": ["model"],
    "Run": ["run"],
}


def public_objects():
    """Yield the name and the object of each public function and class, and of their methods."""
    for name in situspace.__all__:
        value = getattr(situspace, name)
        yield name, value
        # Trial and SituspaceError belong to lower layers, and their methods are not public.
        if not value.__module__.startswith("situspace.api."):
            continue
        for attribute, member in inspect.getmembers(value) if inspect.isclass(value) else ():
            if isinstance(member, property):
                member = member.fget
            elif isinstance(member, cached_property):
                member = member.func
            if inspect.isroutine(member) and not attribute.startswith("_"):
                yield f"{name}.{attribute}", member


PUBLIC = dict(public_objects())
# These methods of `Run` take a model's name, and leave the rest to `TrainedModel`.
FOR_A_MODEL = {
    method: PUBLIC.pop(f"Run.{method}")
    for method in ("trace", "path", "hidden_states", "module", "encode", "patch", "counterexample")
}


def section(name, title):
    """Return the text under one heading of a Google-style docstring, or "" if it has none."""
    docstring = inspect.getdoc(PUBLIC[name]) or ""
    found = re.search(rf"^{title}:\n((?: .*\n?|\n)+)", docstring, re.MULTILINE)
    return found[1] if found else ""


def entries(name, title):
    return re.findall(r"^    \**(\w+):", section(name, title), re.MULTILINE)


def run_example(name, variables):
    """Run a docstring's example with these variables, and return all that it leaves defined."""
    docstring = inspect.getdoc(PUBLIC[name])
    example = doctest.DocTestParser().get_doctest(docstring, variables, name, None, None)
    flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    runner = doctest.DocTestRunner(verbose=False, optionflags=flags)
    report = []
    result = runner.run(example, out=report.append, clear_globs=False)
    assert not result.failed, "".join(report)
    return example.globs


@pytest.fixture(scope="module")
def shared_objects(finished):
    variables = {"situspace": situspace}
    with chdir(finished.path):
        for name, made in SHARED_OBJECTS.items():
            defined = run_example(name, variables)
            variables |= {key: defined[key] for key in made}
    return variables


@pytest.mark.parametrize("name", PUBLIC)
def test_a_docstring_has_an_example_and_describes_every_argument_and_field(name):
    value = PUBLIC[name]
    examples = doctest.DocTestParser().get_examples(section(name, "Example"))
    assert any(example.want for example in examples)
    if dataclasses.is_dataclass(value):
        assert entries(name, "Attributes") == [field.name for field in dataclasses.fields(value)]
    elif not inspect.isclass(value):
        parameters = [key for key in inspect.signature(value).parameters if key != "self"]
        assert entries(name, "Args") == parameters
        assert section(name, "Returns")


@pytest.mark.parametrize("name", [name for name in PUBLIC if name not in SHARED_OBJECTS])
def test_an_example_gives_the_output_that_it_shows(name, shared_objects, finished):
    with chdir(finished.path):
        run_example(name, shared_objects)


@pytest.mark.parametrize("method", FOR_A_MODEL)
def test_a_runs_method_points_to_the_one_whose_arguments_it_takes(method):
    own, documented = FOR_A_MODEL[method], f"TrainedModel.{method}"
    assert f"`{documented}`" in own.__doc__
    _, model, *rest = inspect.signature(own).parameters.values()
    assert model.name == "model"
    assert rest == list(inspect.signature(PUBLIC[documented]).parameters.values())[1:]


def test_a_run_looks_inside_the_model_that_is_named(shared_objects, finished):
    run, gru, rope = shared_objects["run"], "gru_truth_split1_seed0", "rope_truth_split1_seed0"
    with chdir(finished.path):
        trace = run.trace(gru, "ann cooks", probes=["ann is indoors"])
        assert list(trace) == ["word", "surprisal", "entropy", "described", "ann is indoors"]
        path = run.path(gru, "ann cooks", probes=["ann sings"])
        assert path["kind"].tolist() == ["start", "word", "word", "probe"]
        assert run.hidden_states(gru, ["ann cooks", "bob is in the garden"]).shape == (2, 5, 32)
        assert list(run.module(rope).hooks) == ["layer0_hidden", "layer1_hidden"]
        assert run.module(gru)(*run.encode(gru, ["ann cooks"])).shape == (1, 60)
        assert run.patch(gru, "ann cooks", "ann sings")["recovered"].round(3).tolist() == [0, 1]
