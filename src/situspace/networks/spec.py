"""This module declares the settings that describe a network. It does not import torch."""

from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple, Self

from pydantic import Field, model_validator

from situspace.experiment.interpreter import TOP_STATE
from situspace.io.digests import derive_seed
from situspace.io.documents import MapOf, Schema
from situspace.io.field_types import Lower, whole_number_or

Pooling = Literal["mean", "last", "first", "max", "weighted_mean", "mean_sqrt"]
READER_WIDTH = 96  # by default, where the family has no width of its own
MAX_WIDTH = 4096
MAX_PARAMETERS = 2 * 10**8  # Training keeps about ten copies of each, which then take 8 GB.
EMBEDDING_KEYS = {"revision", "layer", "pooling", "random_weights", "weights_seed"}
RETRIEVAL_KEYS = {"word_vectors", "initial_range", "context_gradient", "logistic_output"}
COALS = "coals"
CONTEXT = 0.5  # the activation of Elman's context units before the first word
ERP_MEASURES = {"retrieval": "n400", "integration": "p600"}  # by the state whose change each is
_WeightsSeed = Annotated[int | Literal["each"], whole_number_or("each", 0, 2**63 - 1)]


class Kind(NamedTuple):
    """A kind holds what is true of every network of a family."""

    recurrent: bool = False
    attends: bool = False
    compiled: bool = True  # whether the compiled engine can train it
    width: int | None = None  # by default
    initial_state: float = 0  # of each hidden unit, before the first word
    stages: int = 1  # of training, each of which takes all the epochs


KINDS = {
    "srn": Kind(recurrent=True),
    "elman": Kind(recurrent=True, initial_state=CONTEXT),
    "gru": Kind(recurrent=True),
    "mgu": Kind(recurrent=True),
    "lstm": Kind(recurrent=True),
    "attention": Kind(attends=True),
    "dual": Kind(attends=True),
    "bag_of_words": Kind(width=256),
    "retrieval_integration": Kind(
        recurrent=True, compiled=False, width=120, initial_state=CONTEXT, stages=2
    ),
    "pretrained": Kind(compiled=False, width=256),
    "custom": Kind(compiled=False),
    "outputs": Kind(),
}
Family: Any = Literal[*KINDS]


class Structure(Schema):
    """A structure describes a network's architecture, apart from how it is trained."""

    family: Annotated[Family, Lower] = "custom"
    width: int | None = Field(None, ge=1, le=MAX_WIDTH)
    parameters: int | None = Field(None, ge=1, le=10**8)
    layers: int = Field(1, ge=0, le=64)
    heads: int = Field(4, ge=1, le=256)
    feed_forward: int | None = Field(None, ge=1, le=16384)
    positions: Annotated[Literal["absolute", "rotary"], Lower] = "absolute"
    causal: bool = False  # whether a word is kept from attending to later words
    dropout: float = Field(0.01, ge=0, lt=1)
    module: str | None = None
    options: MapOf[Any] = {}
    model: str | None = None  # a pretrained model's name on the hub, or its folder
    revision: str | None = None
    layer: int = -1
    pooling: Annotated[Pooling, Lower] = "mean"
    random_weights: bool = False
    # In a trial and in stored settings, None stands for the seed 0.
    weights_seed: _WeightsSeed | None = None
    preprocessing: Annotated[Literal["standardise", "whiten", "none"], Lower] = "standardise"
    outputs: str | None = None  # the folder with the outputs of a network that ran elsewhere
    retrieval_width: int = Field(50, ge=1, le=MAX_WIDTH)
    word_vectors: str = Field(COALS, min_length=1)  # or the path of a CSV file
    initial_range: float = Field(0.15, gt=0, le=10)
    context_gradient: bool = True  # whether the error goes back to earlier words
    logistic_output: bool = False
    readout: Annotated[Literal["units", "situations"], Lower] = "units"
    readout_width: int = Field(16, ge=1, le=256)  # the hidden units that read a situation
    atom_width: int = Field(32, ge=1, le=256)

    @property
    def kind(self) -> Kind:
        return KINDS[self.family]

    @property
    def attends(self) -> bool:
        return self.kind.attends

    @property
    def has_compiled_step(self) -> bool:
        return self.kind.compiled and not self.reads_situations

    @property
    def retrieves(self) -> bool:
        return self.family == "retrieval_integration"

    @property
    def reads_situations(self) -> bool:
        return self.readout == "situations"

    @property
    def stages(self) -> int:
        return self.kind.stages

    @property
    def word_vector_file(self) -> Path | None:
        return None if self.word_vectors == COALS else Path(self.word_vectors)

    @property
    def width_step(self) -> int:
        """Return the number that every valid width is a multiple of."""
        paired = self.positions == "rotary" or self.family == "dual"
        return self.heads * (2 if paired else 1) if self.attends else 1

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.outputs or self.family == "outputs":
            return self._check_outputs()
        self._check_pretrained()
        self._check_retrieval()
        for key in sorted(self._changed() & {"readout_width", "atom_width"}):
            if not self.reads_situations:
                raise ValueError(f"`{key}` is for `readout: situations`")
        if (self.family == "custom") != (self.module is not None):
            raise ValueError(
                "give either a `family`, or a `module` such as my_network.py:MyNetwork"
            )
        if self.options and self.module is None:
            raise ValueError("`options` are for a `module` of your own")
        if self.causal and not self.attends:
            raise ValueError("`causal` is for the families attention and dual")
        if self.family == "bag_of_words" and self.layers > 1:
            raise ValueError("a bag of words has one hidden layer: leave out `layers`")
        if not (self.width or self.parameters):
            self.width = self.kind.width or (READER_WIDTH if self.reads_situations else None)
        if self.width is None and self.parameters is None:
            raise ValueError("give a `width`, or a number of `parameters` to match")
        if self.family == "dual" and self.heads % 2:
            raise ValueError(f"dual attention needs an even number of heads, not {self.heads}")
        if self.attends and self.width and self.parameters is None:
            if self.width % self.heads:
                raise ValueError(f"{self.heads} heads do not divide the width {self.width}")
            if self.width % self.width_step:
                raise ValueError(f"width / heads must be even, not {self.width // self.heads}")
        return self

    def _changed(self) -> set[str]:
        return set(self.model_dump(include=set(Structure.model_fields), exclude_defaults=True))

    def _check_outputs(self) -> Self:
        if not self.outputs:
            raise ValueError("give the folder of the `outputs`")
        self.family = "outputs" if self.family == "custom" else self.family
        allowed = {"outputs", "family"} if self.family == "outputs" else {"outputs"}
        for key in sorted(self._changed() - allowed):
            raise ValueError(f"a network with `outputs` is not built here: leave out `{key}`")
        return self

    def _check_pretrained(self) -> None:
        if self.family != "pretrained":
            for key in sorted(self._changed() & {"model", "preprocessing", *EMBEDDING_KEYS}):
                hint = "; did you mean `layers`?" if key == "layer" else ""
                raise ValueError(f"`{key}` is for `family: pretrained`{hint}")
            if not self.layers:
                raise ValueError("`layers` should be 1 or more")
        elif not self.model:
            raise ValueError("give a `model`: its name on the Hugging Face hub, or its folder")
        elif self.parameters:
            raise ValueError("a readout has a `width`, and no budget of `parameters`")
        elif self.layers > 1:
            raise ValueError("a readout has 0 or 1 hidden `layers`; `layer` chooses the model's")
        elif self.weights_seed is not None and not self.random_weights:
            raise ValueError("`weights_seed` is for `random_weights: true`")

    def _check_retrieval(self) -> None:
        if not self.retrieves:
            for key in sorted(self._changed() & {"retrieval_width", *RETRIEVAL_KEYS}):
                raise ValueError(f"`{key}` is for `family: retrieval_integration`")
            return
        if self.parameters or self.layers != 1:
            raise ValueError("give a `width` and a `retrieval_width`, not `parameters` or `layers`")
        self.word_vectors = COALS if self.word_vectors.lower() == COALS else self.word_vectors
        self.logistic_output |= self.reads_situations
        if "dropout" not in self.model_fields_set:
            self.dropout = 0

    def structure(self) -> "Structure":
        """Return a plain Structure, without the fields that a subclass adds."""
        return Structure(**self.model_dump(include=set(Structure.model_fields)))


class Settled(Schema):
    """A run records here how it completed a pretrained network's entry. It is no setting."""

    asked: str | None = None  # the `revision` as the study gave it
    own_pooling: Pooling | None = None  # the model's, if the study gave none
    default_draws: bool = False  # whether the study left `weights_seed` out
    shifted_layers: int | None = None  # as `model_files.shifted_layers` gives it


class NetworkEntry(Structure):
    """This is a structure as a study gives it, for all its seeds."""

    settled: Settled | None = None

    def embedding_keys(self, study_seed: int, seed: int) -> dict[str, int | None]:
        """Return the `layer` and the `weights_seed` of one seed's trial.

        A trial's `layer` is an index into the states that transformers gives. Where these leave
        out the input, it has the index before the first, counted from the end.
        """
        draw, layer = self.weights_seed, self.layer
        draw = derive_seed(study_seed, "random_weights", seed) if draw == "each" else draw
        if (layers := self.settled and self.settled.shifted_layers) and layer not in (-1, layers):
            layer = layer - 1 if layer else -layers - 2
        return {"layer": layer, "weights_seed": draw or None}


def change_measure(structure: Structure, state: str) -> str | None:
    """Return the column for how much a state changes, if it has one beside `hidden_change`."""
    if structure.module:
        return None if state == TOP_STATE else f"{state}_change"
    return ERP_MEASURES.get(state)
