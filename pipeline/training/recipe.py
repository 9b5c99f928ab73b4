"""A recipe: everything that decides a trained model, as TOML. docs/training.md lists the keys."""

from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, ValidationInfo, field_validator, model_validator

from pipeline.config.document import Location, Table, mistake, read_toml, validate

EMBEDDED_BASE = "embedded"


class Data(Table):
    like: Location | None = None
    """A recipe whose `[data]` gives the keys that this one leaves out."""
    train: tuple[Location, ...] = Field(min_length=1)
    valid: tuple[Location, ...] = ()
    """With none, `valid_share` of the training rows are held out."""
    test: tuple[Location, ...] = ()
    valid_share: float = Field(0.1, gt=0, le=0.5)
    split: Literal["stratified", "random"] = "stratified"
    clean: bool = True
    no_topic: tuple[str, ...] = ()
    """Sources whose labels say nothing about topic."""
    repeat: dict[str, Annotated[float, Field(ge=0)]] = Field({})
    """How often a source's rows are seen in each epoch."""
    most: dict[str, Annotated[int, Field(ge=0)]] = Field({})
    """How many rows of a source or a label to keep, drawn at random."""
    unlabelled: tuple[Location, ...] = ()
    labels: tuple[Location, ...] = ()
    """Labels by the hash of a text, for training rows and unlabelled ones."""


class Fitting(Table):
    epochs: int = Field(3, ge=1)
    batch_size: int = Field(32, ge=1)
    class_weights: Literal["none", "sqrt", "balanced"] = "sqrt"
    learning_rate: float = Field(1e-4, gt=0)
    head_learning_rate: float | None = Field(None, gt=0)
    embedding_learning_rate: float | None = Field(None, gt=0)
    weight_decay: float = Field(0.01, ge=0)
    warmup: float = Field(0.06, ge=0, lt=1)
    dropout: float = Field(0.0, ge=0, lt=1)
    topic_weight: float = Field(0.5, ge=0)
    average_steps: int = Field(0, ge=0)
    stop_on: Literal["macro_f1", "loss"] = "macro_f1"
    patience: int | None = Field(None, ge=1)
    least_gain: float = Field(0.0, ge=0)
    seed: int = 0


class Distilling(Table):
    teachers: tuple[Location, ...] = Field(min_length=1)
    temperature: float = Field(1.5, gt=0)
    share: float = Field(0.5, ge=0, le=1)
    """How much of a labelled row's target is the teachers' opinion."""
    shares: dict[str, Annotated[float, Field(ge=0, le=1)]] = Field({})
    """The same for each source that differs."""
    unlabelled_repeat: float = Field(1.0, ge=0)


class Exits(Table):
    layers: tuple[Annotated[int, Field(ge=1)], ...] = Field(min_length=1)
    doubt: tuple[Annotated[float, Field(ge=0, le=1)], ...]

    @model_validator(mode="after")
    def _one_each(self) -> Self:
        if not len(self.doubt) == len(self.layers) == len(set(self.layers)):
            raise ValueError("name each layer once, and give one `doubt` for each")
        return self


class Calibrating(Table):
    data: tuple[Location, ...] = ()
    """With none, the valid rows."""
    recall: float = Field(0.9, gt=0, le=1)
    folds: int = Field(5, ge=2)
    margin: bool = True


class Recipe(Table):
    name: str = Field("", pattern=r"^[\w.-]*$")
    method: Literal["finetune", "tfidf", "embeddings"] = "finetune"
    base: str = EMBEDDED_BASE
    """A checkpoint's name or folder, a model folder, or a recipe to train first."""
    layers: int | None = Field(None, ge=1)
    vocabulary: int | None = Field(None, ge=1000)
    special_tokens: bool = True
    max_tokens: int = Field(64, ge=8, le=512)
    notes: str = ""
    """For the model card: licences, who labelled the data, known faults."""
    data: Data
    training: Fitting = Fitting()
    distil: Distilling | None = None
    exits: Exits | None = None
    calibration: Calibrating = Calibrating()

    @field_validator("base")
    @classmethod
    def _beside_recipe(cls, base: str, info: ValidationInfo) -> str:
        path = Path((info.context or {}).get("folder", ""), base)
        return str(path) if base != EMBEDDED_BASE and path.exists() else base


def load_recipe(path: Path, within: tuple[Path, ...] = ()) -> Recipe:
    document = {"name": path.stem, **read_toml(path)}
    data = document.get("data")
    if isinstance(data, dict) and isinstance(other := data.get("like"), str):
        if path.resolve() in within:
            raise mistake(path, ("data", "like"), "this leads back to the same recipe")
        given = load_recipe(path.parent / other, (*within, path.resolve())).data
        document["data"] = given.model_dump() | data
    return validate(Recipe, document, path)
