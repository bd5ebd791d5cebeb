"""Each table or figure needs some of a run's files, and a study of a certain kind."""

from collections.abc import Sequence
from pathlib import Path

from situspace.report.claim_scope import deciding_network
from situspace.report.paper_method import PaperMethod
from situspace.report.scores import SHOWN
from situspace.study.claims import ITEM_CLAIMS
from situspace.study.definition import StudyDefinition
from situspace.study.settings import Settings

PAPER_ARCHITECTURES = ("srn", "gru", "lstm", "abspe", "rope", "abspe_h80", "rope_h80")


def unless(condition: object, reason: str) -> str:
    """Return the reason why a study lacks an item, or "" if it meets the condition."""
    return "" if condition else reason


def learning_curves(settings: Settings) -> list[list[str]]:
    """Return the lists of networks that differ only in `fraction`, each sorted by it."""
    alike: dict[str, dict[float, str]] = {}
    for name in settings.trained_architectures:
        training = settings.training_config(name)
        rest = repr((settings.structure_of(name), training.model_dump(exclude={"fraction"})))
        alike.setdefault(rest, {})[training.fraction] = name
    return [[curve[key] for key in sorted(curve)] for curve in alike.values() if len(curve) > 1]


class Requirements:
    """`Requirements` tells the catalogue which files, networks and groups a study has.

    Each attribute that begins with `no_` is "" if the study has that thing, and else says why an
    item that needs it is left out.
    """

    def __init__(self, study: StudyDefinition) -> None:
        settings = self.settings = study.settings
        self.groups = list(study.groups)
        self._paths = study.paths
        items = study.items
        self.spaces = [study.paths.space(index) for index in settings.used_spaces]
        self.follow_ups = [a for a in settings.architectures if settings.networks[a].follow_up]
        others = [name for name in settings.architectures if name not in self.follow_ups]
        self.main_networks = others or self.follow_ups
        self.deciding = deciding_network(settings)
        self.is_papers_world = "cell_means.csv" in study.references

        self.shown = SHOWN[study.headline]
        self.headline = self.shown[0]
        self.fuzzy = study.headline == "advantage"
        self.paper = PaperMethod(study)

        paper_objectives = {"truth", "entities"} & set(settings.conditions)
        paper_networks = set(self.paper.networks) & set(PAPER_ARCHITECTURES)
        self.no_reference = unless(
            self.is_papers_world and paper_networks and paper_objectives and self.fuzzy,
            "there are no published figures for its world, networks and method",
        )
        self.no_held_out = unless(
            settings.tested_splits, "it needs a split that holds sentences out"
        )
        self.no_training = unless(settings.trained_architectures, "no network is trained here")
        self.no_draws = unless(settings.draws, "it needs `splits: drawn`")
        self.no_fixed_groups = unless(not settings.draws, "it needs splits that are not drawn")
        self.no_modifiers = unless(
            any(group.get("modifiers") for group in study.groups.values()),
            "none of its tests lists `modifiers`",
        )
        self.no_split_0 = unless(0 in settings.splits, "it needs split 0")
        self.no_binary_space = unless(not self.fuzzy, "it needs `space: {kind: situations}`")
        self.no_fuzzy_space = unless(self.fuzzy, "it needs a fuzzy space")
        self.no_fractions = unless(
            learning_curves(settings), "no two networks differ in `fraction` alone"
        )
        stated = study.files.document("world.yaml").data.get("probabilities")
        self.no_statements = unless(stated, "its world states no `probabilities`")
        self.no_items = unless(items, "it needs `items`")
        self.no_probes = unless(any(item.probes for item in items), "it needs `items` with probes")
        conditions = {(item.experiment, item.condition) for item in items}
        self.no_item_conditions = unless(
            len(conditions) > len({item.experiment for item in items}),
            "it needs `items` with two conditions or more",
        )
        self.no_item_claims = unless(
            ITEM_CLAIMS in study.references, "it needs claims beside the `items` file"
        )
        human = settings.human
        self.has_n400 = "n400" in study.state_measures
        self.no_people = unless(human, "it needs `human`")
        self.no_trials = unless(human and human.subject, "it needs `human` with a `subject`")
        self.no_second_network = unless(
            settings.architectures[1:], "it compares architectures, and the study has one"
        )
        self.no_entity_contrast = unless(
            len(paper_objectives) == 2, "it needs both entity conditions"
        )
        self.no_second_space = unless(self.spaces[1:], "it needs `spaces` of 2 or more")
        self.no_follow_ups = unless(
            self.follow_ups, "it shows follow-up networks, such as rope_h80"
        )

    def pools_as_the_paper(self, ours: list[str], theirs: Sequence[str]) -> bool:
        """Tell whether a table that pools these networks pools what the paper's does."""
        return (
            set(ours) == set(theirs)
            and set(map(self.settings.label, ours)) <= self.paper.labels
            and self.settings.conditions == ["truth", "entities"]
        )

    def no_network(self, name: str) -> str:
        reason = f"it shows {name}, which is not in `architectures`"
        return unless(name in self.settings.architectures, reason)

    def no_history(self, name: str) -> str:
        trained = name in self.settings.trained_architectures
        return self.no_network(name) or unless(trained, f"{name} is not trained here")

    def tables(self, *names: str) -> list[Path]:
        return [self._paths.table(name) for name in names]

    def fits(self, *phases: str, response: str | None = None) -> list[Path]:
        """Return the files of the mixed models of every group in these phases."""
        response = response or self.headline.column
        return [self._paths.fit(response, group, p) for p in phases for group in self.groups]
