"""The `[training]` table of a recipe."""

from typing import Literal

from pydantic import Field

from pipeline.config.document import Table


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
    patience: int | None = Field(None, ge=1)
    least_gain: float = Field(0.0, ge=0)
    seed: int = 0
