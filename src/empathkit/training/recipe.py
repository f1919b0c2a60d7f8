"""The keys of a scorer's and a drafter's recipes, and the sections that every recipe shares."""

from pathlib import Path
from typing import Literal, Self

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    NonNegativeFloat,
    PositiveFloat,
    PositiveInt,
    field_validator,
    model_validator,
)

from empathkit.training.sets import SETS


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Base(Section):
    """A public model: a hub name or a folder."""

    name: str
    revision: str | None = None


class Schedule(Section):
    """What the trainer needs, whatever the network."""

    seed: int = 0
    learning_rate: PositiveFloat = 5e-4
    base_learning_rate: PositiveFloat = 1e-4  # for pretrained weights
    weight_decay: NonNegativeFloat = 0.01
    warmup: NonNegativeFloat = 0.05
    batch_tokens: PositiveInt = 2048
    checkpoint_steps: PositiveInt = 200


class SetUse(Section):
    passes: PositiveFloat
    weight: PositiveFloat = 1.0
    until: float = Field(
        default=1.0, gt=0, le=1
    )  # the part of the run that its passes are spread over
    splits: tuple[Literal["train", "tune"], ...] = ("train",)
    # The thresholds that are set on its tuning split.
    tunes: tuple[Literal["levels", "emotion", "risk"], ...] = ()


class LossWeights(Section):
    ratings: NonNegativeFloat = 1.0
    levels: NonNegativeFloat = 1.0
    evidence: NonNegativeFloat = 1.0
    emotion: NonNegativeFloat = 1.0
    fine: NonNegativeFloat = 0.2
    risk: NonNegativeFloat = 1.0
    fit: NonNegativeFloat = 0.0


class Recipe(Section):
    """A scorer's or a teacher's."""

    name: str
    network: Literal["scorer", "teacher"] = "scorer"
    # A public encoder, or a scorer to tune: `fast`, or a model folder.
    start: Base | str
    train_encoder: bool = True
    adapter_rank: PositiveInt | None = None  # with it, the encoder is left as it is published
    members: PositiveInt = 1  # of a teacher, each with the next seed
    schedule: Schedule = Schedule()
    losses: LossWeights = LossWeights()
    sets: dict[str, SetUse] = {}  # read where the data is a folder
    table: SetUse = SetUse(
        passes=8, tunes=("levels", "emotion", "risk")
    )  # read where the data is the user's table

    @field_validator("sets")
    @classmethod
    def _known(cls, sets: dict[str, SetUse]) -> dict[str, SetUse]:
        if unknown := sets.keys() - SETS.keys():
            raise ValueError(f"no set is called {min(unknown)}; choose from {', '.join(SETS)}")
        return sets

    @model_validator(mode="after")
    def _adapts_a_public_encoder(self) -> Self:
        if self.adapter_rank and not (isinstance(self.start, Base) and self.train_encoder):
            raise ValueError("adapter_rank needs a public encoder as the start, and train_encoder")
        return self


class Stage(Schedule):
    passes: PositiveFloat = 1.0


class RoleStage(Stage):
    rank: PositiveInt = 4  # of the adapter


class JointStage(Stage):
    given: float = Field(default=0.5, ge=0, le=1)  # the share of replies whose level is given


class Graph(Section):
    width: PositiveInt = 64
    prompt_tokens: PositiveInt = 2
    dropout: float = Field(default=0.2, ge=0, lt=1)
    words: PositiveInt = 8000
    word_width: PositiveInt = 96
    glove: Path | None = None  # without it, words start from the language model's vectors


class DrafterRecipe(Section):
    name: str
    network: Literal["sdmped"]
    language_model: Base
    written: Path | None = None  # a folder of model-written replies
    graph: Graph = Graph()
    features: Stage = Stage()
    speakers: Stage = Stage()
    role: RoleStage = RoleStage()
    joint: JointStage = JointStage()
