"""Every table and figure: its title, what makes it, what it needs, and when a study lacks it."""

from dataclasses import dataclass, field
from typing import Any

from situspace.study.references import reference_file
from situspace.study.study import Study

PAPER_ARCHITECTURES = ("srn", "gru", "lstm", "abspe", "rope", "abspe_h80", "rope_h80")
_BY_OBSERVATION = "Every scored sentence of every model counts once."
_BY_MODEL = "Scores are averaged within each model first."
_BARS = (
    "Whiskers are standard errors over the models' means. Black lines mark the perfect "
    "interpreter, which falls short of ±1 because the vectors are fuzzy."
)


@dataclass(frozen=True)
class Item:
    name: str
    title: str
    caption: str
    maker: str  # module.function in this package
    needs: str  # tables of the run, and `response:phase` for fitted cells
    arguments: dict[str, Any] = field(default_factory=dict)
    lacking: str = ""  # why this study cannot have it

    @property
    def kind(self) -> str:
        return self.name.split("_")[0]

    @property
    def heading(self) -> str:
        number = self.name.split("_")[1]
        return (
            f"{self.kind.title()} {int(number)}"
            if self.name[-2:].isdecimal() and number.isdecimal()
            else ""
        )


class _Catalogue:
    def __init__(self, study: Study, groups: list[str]) -> None:
        self.settings, self.groups, self.items = study.settings, groups, []
        self.all = study.settings.architectures
        self.follow_ups = [a for a in self.all if study.settings.networks[a].follow_up]
        self.main = [a for a in self.all if a not in self.follow_ups] or self.all
        self.no_reference = (
            ""
            if reference_file(study, "cell_means.csv")
            else ("this world has no published figures to compare with")
        )
        self.one_network = (
            "" if self.all[1:] else "it compares architectures, and the study has one"
        )
        self.one_condition = "" if self.settings.entities[1:] else "it needs both entity conditions"

    items: list[Item]

    def add(
        self,
        name: str,
        title: str,
        caption: str,
        maker: str,
        needs: str,
        lacking: str = "",
        **given: Any,
    ) -> None:
        self.items.append(Item(name, title, caption, maker, needs, given, lacking))

    def findings(self) -> None:
        self.add(
            "table_findings",
            "Findings",
            "Each claim is a contrast of mean scores, with a 95% interval over seeds. It holds if "
            "the interval lies wholly in the claimed range, and does not if it lies wholly outside.",
            "finding_tables.findings",
            "scores",
        )
        self.add(
            "figure_comparison",
            "This study against the paper",
            "Held-out advantage of each architecture, entity condition and group. Whiskers are "
            "standard deviations over seeds, and the band is 0.1 either side of equality.",
            "overview_figures.comparison",
            "scores",
            self.no_reference or self.lacks(*PAPER_ARCHITECTURES),
        )
        self.add(
            "table_comparison",
            "Cell means beside the paper's",
            f"Held-out advantage. {_BY_MODEL} SD is over seeds, each averaged over the splits.",
            "finding_tables.comparison",
            "scores",
            self.no_reference or self.lacks(*PAPER_ARCHITECTURES),
        )

    def lacks(self, *architectures: str) -> str:
        if set(architectures) & set(self.all):
            return ""
        return f"it shows {' or '.join(architectures)}, which `architectures` does not list"

    def headline_tables(self) -> None:
        for suffix, response in (("", "advantage"), ("_shortfall", "shortfall")):
            what = "shortfall from the perfect interpreter" if suffix else "advantage"
            own = {"response": response, "architectures": self.main}
            self.add(
                f"table_01{suffix}",
                f"Held-out {what}",
                _BY_OBSERVATION,
                "score_tables.by_group",
                "scores",
                **own,
            )
            self.add(
                f"table_02{suffix}",
                f"Held-out {what} by modifier",
                _BY_MODEL,
                "score_tables.by_modifier",
                "scores",
                **own,
            )
        self.items.sort(key=lambda item: item.name if item.name[6].isdigit() else "")
        self.add(
            "table_floors",
            "Floors and ceiling",
            "Held-out advantage of two trivial interpreters, the networks, and the perfect "
            "interpreter, which outputs the target itself.",
            "audit_tables.floors",
            "scores floors",
            architectures=self.main,
        )
        self.add(
            "table_leakage",
            "Held-out sentences by what training holds",
            "Equivalent: training has a sentence with the same truth conditions. Entailed: it has a "
            "stronger one. Novel: neither. Counts are summed over splits. A score is unstable when "
            "the sentence or its negation has less than one unit's weight in the space.",
            "audit_tables.leakage",
            "scores leakage",
        )
        self.add(
            "table_spaces",
            "Variation between spaces",
            "Held-out means in each competitive layer, and their standard deviation.",
            "audit_tables.spaces",
            "scores",
            "" if len(self.settings.used_spaces) > 1 else "it needs `spaces` of 2 or more",
        )
        self.add(
            "table_training",
            "How training ended",
            "Medians over models. A swept peak rate is given with the number of models that chose it.",
            "audit_tables.training",
            "histories",
        )

    def setup_tables(self) -> None:
        for number, title, caption, maker, needs in [
            (
                3,
                "Networks",
                "Parameters are counted without and with entity outputs.",
                "networks",
                "corpus",
            ),
            (4, "Learning rates", "Each network's schedule.", "schedules", ""),
            (5, "Training", "Settings that all networks share.", "training", ""),
            (
                6,
                "Sentences in each split",
                "Only consistent sentences are used.",
                "datasets",
                "corpus",
            ),
            (
                7,
                "Vocabulary",
                "Words by the grammar's categories; = joins synonyms.",
                "vocabulary",
                "",
            ),
            (
                8,
                "Modifiers by construction",
                "The sorts that may fill each modifier.",
                "constructions",
                "corpus",
            ),
            (9, "General words", "Each is true of any of these entities.", "general_words", ""),
            (
                10,
                "Held-out test sentences",
                "The first split's, before inconsistent ones are dropped; then the range that is evaluated over splits.",
                "test_sentences",
                "sentences",
            ),
        ]:
            self.add(f"table_{number:02}", title, caption, f"setup_tables.{maker}", needs)

    def detail_tables(self) -> None:
        half = -(-len(self.groups) // 2)
        self.add(
            "table_11",
            "Held-out advantage by modifier, first groups",
            _BY_OBSERVATION,
            "score_tables.by_architecture_and_modifier",
            "scores",
            architectures=self.main,
            groups=self.groups[:half],
            by_model=False,
        )
        self.add(
            "table_12",
            "Held-out advantage by modifier, other groups",
            _BY_MODEL,
            "score_tables.by_architecture_and_modifier",
            "scores",
            "" if self.groups[half:] else "the world has one test group, which Table 11 shows",
            architectures=self.all,
            groups=self.groups[half:],
            by_model=True,
        )
        self.add(
            "table_13",
            "Evaluated sentences and models",
            "Each model scores every sentence.",
            "design_tables.observations",
            "sentences",
        )
        for number, by_phase in ((14, False), (15, True)):
            self.add(
                f"table_{number}",
                "Competitors for each sentence" + by_phase * ", by phase",
                "A competitor is an atom that could be true, but not together with the sentence.",
                "design_tables.competitor_counts",
                "sentences competitors",
                by_phase=by_phase,
            )
        self.add(
            "table_16",
            "Held-out advantage, by model",
            _BY_MODEL,
            "score_tables.by_group",
            "scores",
            architectures=self.main,
            by_model=True,
        )
        for number, phase, word in ((17, "test", "held-out"), (18, "train", "training")):
            self.add(
                f"table_{number}",
                f"Advantage on {word} sentences",
                "Means over sentences and over models, without and with entities. SE is over the models' means.",
                "score_tables.descriptives",
                "scores",
                phase=phase,
            )

    def statistics_tables(self) -> None:
        both, anova = (
            "advantage:test advantage:train",
            "Type III tests with Satterthwaite's degrees of freedom.",
        )
        self.add(
            "table_19",
            "Significant effects on the advantage",
            anova,
            "statistics_tables.anova",
            both,
        )
        self.add(
            "table_19_shortfall",
            "Significant effects on the shortfall",
            "The same formulas, fitted to the shortfall.",
            "statistics_tables.anova",
            "shortfall:test shortfall:train",
            response="shortfall",
        )
        for number, title, caption, maker, needs, lacking in [
            (
                20,
                "Wins and losses between architectures",
                "Significant Tukey contrasts, won–lost.",
                "dominance",
                both,
                self.one_network,
            ),
            (
                21,
                "Contrasts within a family",
                "Significant Tukey contrasts among recurrent networks, and among the others.",
                "within_family",
                both,
                self.one_network,
            ),
            (
                22,
                "Contrasts on the last test group",
                "Held-out Tukey contrasts that involve a recurrent network, without and with entities.",
                "by_condition",
                "advantage:test",
                self.one_network,
            ),
            (
                23,
                "Main effect of entities",
                "Held-out sentences, significant or not.",
                "entity_tests",
                "advantage:test",
                self.one_condition,
            ),
            (
                24,
                "Entity effects by architecture",
                "Significant effects, with minus without entities, mvt-adjusted. A model without that interaction gives one pooled effect.",
                "entity_effects",
                both,
                self.one_condition,
            ),
        ]:
            self.add(
                f"table_{number}", title, caption, f"statistics_tables.{maker}", needs, lacking
            )
        self.add(
            "table_gap",
            "Significant effects in the generalisation-gap models",
            anova,
            "statistics_tables.anova",
            "advantage:gap",
            phases=["gap"],
        )
        self.add(
            "table_formulas",
            "The fitted models",
            "Each cell's formula, with what R said about it.",
            "statistics_tables.formulas",
            f"{both} advantage:gap",
        )

    def figures(self) -> None:
        no_follow_up = (
            ""
            if self.follow_ups
            else "it shows follow-up networks such as rope_h80, and the study has none"
        )
        bars = f"Held-out sentences; hatched bars are without entities. {_BARS}"
        self.add(
            "figure_01",
            "Described and competing scores",
            bars,
            "bar_figures.by_group",
            "scores",
            architectures=self.main,
        )
        self.add(
            "figure_02",
            "Described and competing scores, follow-up networks",
            bars,
            "bar_figures.by_group",
            "scores",
            no_follow_up,
            architectures=self.follow_ups,
        )
        self._for_each_network(
            3,
            "training",
            "Training",
            "Means over models, with bands of one standard error. Group curves cover all held-out sentences.",
            "training_figures.trajectories",
            "histories",
        )
        others = [a for a in self.main if a != "gru"]
        for number, title, architectures, lacking in [
            (
                10,
                "Scores by modifier",
                others,
                "" if others else "Figure 11 shows the study's only main network",
            ),
            (11, "Scores by modifier, GRU", ["gru"], self.lacks("gru")),
            (12, "Scores by modifier, follow-up networks", self.follow_ups, no_follow_up),
        ]:
            self.add(
                f"figure_{number}",
                title,
                f"Described scores point up and competing ones down. {bars}",
                "bar_figures.by_modifier",
                "scores",
                lacking,
                architectures=architectures,
            )
        self._for_each_network(
            13,
            "gap",
            "Generalisation gap",
            f"Hatched bars are held-out sentences. {_BARS}",
            "bar_figures.gap",
            "scores",
        )
        for number, by_phase in ((20, False), (21, True)):
            self.add(
                f"figure_{number}",
                "Competitors for each sentence" + by_phase * ", by phase",
                "Counts of evaluated sentences.",
                "overview_figures.competitors",
                "sentences competitors",
                by_phase=by_phase,
            )
        for number, phase, word in ((22, "test", "held-out"), (23, "train", "training")):
            self.add(
                f"figure_{number}",
                f"Advantage on {word} sentences",
                _BY_OBSERVATION,
                "overview_figures.advantages",
                "scores",
                phase=phase,
            )
        self.add(
            "figure_24",
            "Learning rates",
            "A thin line for each model, and their median.",
            "training_figures.learning_rates",
            "histories",
        )
        self.add(
            "figure_25",
            "Best epochs",
            "The epoch whose weights each model keeps.",
            "training_figures.best_epochs",
            "histories",
        )

    def _for_each_network(
        self, first: int, stem: str, title: str, caption: str, maker: str, needs: str
    ) -> None:
        names = {a: f"figure_{first + i:02}" for i, a in enumerate(PAPER_ARCHITECTURES)}
        names |= {a: f"figure_{stem}_{a}" for a in self.all if a not in names}
        for architecture, name in names.items():
            label = self.settings.label(architecture) if architecture in self.all else architecture
            self.add(
                name,
                f"{title}, {label}",
                caption,
                maker,
                needs,
                self.lacks(architecture),
                architecture=architecture,
            )


def catalogue(study: Study, groups: list[str]) -> dict[str, Item]:
    """In the order of the page."""
    own = _Catalogue(study, groups)
    own.findings()
    own.headline_tables()
    own.setup_tables()
    own.detail_tables()
    own.statistics_tables()
    own.figures()
    return {item.name: item for item in own.items}
