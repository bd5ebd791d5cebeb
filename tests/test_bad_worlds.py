"""Each fault in a world gets its place and its cause."""

import pytest

from helpers import write_world
from situspace import SituspaceError, open_world

RULE = "does(p,cooking) -> is_in(p,kitchen)"
MANY = ", ".join(f"p_{n}" for n in range(300))


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        (
            "world",
            RULE,
            "dose(p,cooking)",
            r"world.yaml:\d+: .*predicate 'dose'; did you mean 'does'",
        ),
        ("world", RULE, "does(p)", r"world.yaml:\d+: .*takes 2 argument"),
        ("world", RULE, "does(p,kitchen)", "wrong sort: 'kitchen' is of sort room"),
        ("world", RULE, "does(p,cooking) -> is_in(kitchen,p)", "'kitchen' is of sort room"),
        ("world", RULE, "~does(p,cooking)", "write - for ~"),
        ("grammar", "Person[REF=?p] Doing", "Person[REF=?q] Doing", r"fcfg:5: \?p is on the left"),
        ("world", RULE, "does(p,cookin)", "did you mean 'cooking'"),
        ("world", RULE, "does(p,x) & is_in(p,x)", "wrong sort: 'x'"),
        ("world", RULE, "(does(p,cooking)", r"add the missing '\)'"),
        ("world", RULE, "exists p.does(p,cooking) & is_in(p,porch)", "outside its quantifier"),
        ("world", RULE, "-" * 99 + "does(ann,cooking)", "deeper than the limit"),
        ("world", RULE, " | ".join(f"does(p{n},a{n})" for n in range(9)), "too large to ground"),
        ("world", RULE, "-is_in(p,r)", r"(?s)No situation.*one room each.*cooking needs"),
        ("world", "cleo]", f"cleo, {MANY}]", "the limit is 2,000"),
        ("world", "soft:", "sotf:", "did you mean 'soft'"),
        ("world", "cooking): 2", "cooking): -2", "greater than 0"),
        ("world", "sorts:", "extends: own\nsorts:", "extends itself"),
        ("grammar", "Doing[REF=?a] ->", "Doing[REF=?a ->", r"fcfg:10: .*missing '\]'"),
        ("grammar", "'is' Gerund", "'is' Gerunt", "fcfg:10: .*did you mean 'Gerund'"),
        ("grammar", "REF=ann", "REF=anne", "'anne'.*did you mean 'ann'"),
        ("grammar", "AGENT=?p", "AGNET=?p", "did you mean 'AGENT'"),
        ("grammar", "REF=reading", "REF=porch", "wrong sort"),
        ("grammar", "-> 'ann'", "-> " + "Room " * 12, "past the limit of 500,000"),
        ("tests", "robert, reads", "robret, reads", r"tests.yaml:8: .*did you mean 'robert'"),
        ("tests", "agent: ann", "agnet: ann", "did you mean 'agent'"),
    ],
)
def test_message(folder, file, old, new, message):
    with pytest.raises(SituspaceError, match=message):
        open_world(write_world(folder, **{file: (old, new)})).check()


def test_check_finds_likely_mistakes(folder):
    world = write_world(
        folder,
        world=(RULE, "does(ann,reading)"),
        tests=("[robert, reads]", "[robert]"),
    )
    found = open_world(world).check()
    assert found.always_true == ["does(ann,reading)"]
    assert found.never_true == ["does(ann,singing)", "does(ann,cooking)", "does(ann,resting)"]
    assert found.empty_groups == [("pairing", 1)]
    assert found.unseen_words == {1: ["robert"]}


@pytest.mark.parametrize(
    ("sentence", "message"),
    [
        ("ann sigs", "word 2: unknown word 'sigs'; did you mean 'sings'"),
        ("ann bob sings", "word 2: .*'bob' cannot stand here; try cooks"),
        ("ann is", "ends too soon"),
    ],
)
def test_bad_sentences(sentence, message):
    with pytest.raises(SituspaceError, match=message):
        open_world("template").meaning(sentence)
