"""These classes declare each training setting once.

workflow_config.yaml gives the settings' usual values. A default here gives the behaviour from
before the setting existed. Defaults are left out of identities, so adding a setting does not make
stored models stale.
"""

from typing import Annotated, Literal

from pydantic import ConfigDict, Field

from situspace.io.documents import ListOf, Schema
from situspace.io.field_types import MAX_COUNT, Count, Lower, NotNegative, Positive, whole_number_or

MAX_EPOCHS = 1_000_000
MAX_RATES = 100  # of a sweep


class TrainingKeys(Schema):
    """A study sets these keys under `training`, and each network may override them."""

    epochs: int = Field(ge=1, le=MAX_EPOCHS)
    batch_size: Annotated[int | Literal["all"], whole_number_or("all", 1, MAX_COUNT)]
    engine: Annotated[Literal["auto", "compiled", "torch"], Lower]
    device: Annotated[str, Lower, Field(pattern=r"^(cpu|cuda(:\d+)?)$")]
    minimum_rate: Positive
    weight_decay: NotNegative
    clip_norm: Positive
    validation: Annotated[Literal["held_out", "training_share", "last_epoch"], Lower]
    validation_share: Annotated[float, Field(gt=0, le=0.5)]
    loss: Annotated[Literal["mse", "cross_entropy"], Lower] = "mse"
    targets_at: Annotated[Literal["last_word", "every_word"], Lower] = "last_word"
    zero_error_radius: Annotated[float, Field(ge=0, lt=0.5)] = 0
    fraction: Annotated[float, Field(gt=0, le=1)] = 1


class ScheduleKeys(Schema):
    """Each network sets these keys for its learning rate. Several peak rates make a sweep."""

    peak_rate: ListOf[Annotated[float, Field(gt=0, le=10)]] = Field(
        min_length=1, max_length=MAX_RATES
    )
    warmup_epochs: int = Field(ge=0, le=MAX_EPOCHS)
    patience: Count


class TrainingConfig(TrainingKeys, ScheduleKeys):
    """This class holds all the settings with which one network is trained."""

    model_config = ConfigDict(frozen=True)

    validation_share: NotNegative  # This is 0 unless `validation` is `training_share`.

    def batch(self, sentences: int) -> int:
        """Return the batch size for an epoch of this many sentences."""
        return sentences if self.batch_size == "all" else self.batch_size
