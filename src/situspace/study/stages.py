"""Each stage of a study is one function, which the jobs, the commands and the API all call."""

from typing import TYPE_CHECKING

import pandas as pd

from situspace.experiment.exact_measures import critical_prefixes, study_design
from situspace.io.digests import derive_seed
from situspace.language.tables import checked_corpus, checked_evaluation
from situspace.space.design import Distribution
from situspace.space.imported import imported_samples
from situspace.study.definition import StudyDefinition
from situspace.study.paths import space_name
from situspace.world.model import World, build_world

if TYPE_CHECKING:
    from situspace.world.sampling import Samples


def samples_of(study: StudyDefinition) -> "Samples":
    """Draw or import the study's samples. Chains that have not mixed raise `UnmixedError`."""
    from situspace.world.sampling import draw_samples  # numba is slow to import

    world, sampling = build_world(study.files), study.settings.sampling
    return draw_samples(world, sampling, study.settings.seed, imported_samples(world, sampling))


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


def space_of(
    study: StudyDefinition,
    index: int,
    samples: pd.DataFrame,
    distribution: Distribution,
    sentences: pd.DataFrame,
) -> tuple[pd.DataFrame, dict[str, float | None]]:
    """Return the vectors of one space, and how well they match the samples."""
    from situspace.space.build import build_space  # numba is slow to import

    world, settings, design = build_world(study.files), study.settings, []
    if has_design(study, world):
        design = study_design(world, distribution, sentences, matched_prefixes(study, world))
    seed = derive_seed(settings.seed, space_name(index))
    return build_space(world, samples, sentences, settings.space, seed, design)
