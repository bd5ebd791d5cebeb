"""These functions give a study's stages their settings, in the workflow and in memory alike."""

import pandas as pd

from situspace.experiment.exact_measures import critical_prefixes, study_design
from situspace.language.tables import checked_corpus, checked_evaluation
from situspace.space.design import Distribution, Target
from situspace.study.definition import StudyDefinition
from situspace.world.model import World


def corpus_of(study: StudyDefinition) -> pd.DataFrame:
    return checked_corpus(study.files, study.frequencies, study.settings.draws, study.each_reading)


def evaluation_of(
    study: StudyDefinition, corpus: pd.DataFrame
) -> tuple[pd.DataFrame, pd.DataFrame]:
    draws, needs_competitor = study.settings.draws, study.headline != "mcc"
    return checked_evaluation(
        study.files, corpus, draws, study.each_reading, needs_competitor, study.archived_competitors
    )


def matched_prefixes(study: StudyDefinition, world: World) -> list[str]:
    """Return the critical words, with the words before them, whose probabilities the space keeps.

    Then the space depends on the items, so a study with a plain fixed size must ask for it.
    """
    space = study.settings.space
    by_default = space.units == "auto" or bool(world.statements)
    matches = by_default if space.match_items is None else space.match_items
    return critical_prefixes(study.items) if matches else []


def has_design(study: StudyDefinition, world: World) -> bool:
    chosen = study.settings.space.kind == "situations"
    return chosen and bool(world.statements or matched_prefixes(study, world))


def design_of(
    study: StudyDefinition, world: World, distribution: Distribution, corpus: pd.DataFrame
) -> list[Target]:
    return study_design(world, distribution, corpus, matched_prefixes(study, world))
