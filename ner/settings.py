"""The settings file. `conf/settings.toml` explains each key."""

import tomllib
from collections.abc import Mapping
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from ner import storage
from ner.errors import TroubletagError
from ner.sources import ReadOptions
from ner.storage.units import UNIT_BYTES


class Table(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class TagSettings(Table):
    model: str | None = None
    min_confidence: float = Field(default=0.0, ge=0, le=1)
    attributes: Literal["precise", "balanced", "complete", "off"] = "balanced"
    max_reject_share: float = Field(default=0.1, ge=0, le=1)
    part_bytes: int = Field(default=UNIT_BYTES, ge=1024, le=4 * UNIT_BYTES)


class TrainSettings(Table):
    features: Literal["base", "dictionaries", "context", "full"] = "full"
    autolabelled_sentences: int = Field(default=250_000, ge=1)
    l1: float = Field(default=0.1, ge=0)
    l2: float = Field(default=0.5, ge=0)
    iterations: int = Field(default=150, ge=1)


class SparkSettings(Table):
    master: str | None = None
    conf: dict[str, str | bool | int | float] = {}

    @property
    def properties(self) -> dict[str, object]:
        return {**self.conf, "spark.master": self.master} if self.master else {**self.conf}


class Settings(Table):
    read: ReadOptions = ReadOptions()
    tag: TagSettings = TagSettings()
    train: TrainSettings = TrainSettings()
    spark: SparkSettings = SparkSettings()

    @classmethod
    def load(cls, uri: str | None = None, **flags: Mapping[str, Any]) -> Self:
        """The file at `uri`, if any, overridden by `flags`: for each table, the values that are not None."""
        tables = _read_toml(uri) if uri else {}
        cls._validate(tables, f"{uri}: ")
        for name, values in flags.items():
            tables[name] = tables.get(name, {}) | {k: v for k, v in values.items() if v is not None}
        return cls._validate(tables, "")

    @classmethod
    def _validate(cls, tables: dict[str, Any], origin: str) -> Self:
        try:
            return cls.model_validate(tables)
        except ValidationError as error:
            fault = error.errors()[0]
            key = ".".join(map(str, fault["loc"][:3]))
            if fault["type"] == "extra_forbidden":
                table: Any = getattr(cls(), str(fault["loc"][0])) if len(fault["loc"]) > 1 else cls()
                advice = f"the keys here are {', '.join(type(table).model_fields)}"
                raise TroubletagError(f"{origin}unknown key {key}; {advice}") from None
            advice = fault["msg"].removeprefix("Value error, ")
            raise TroubletagError(f"{origin}{key} cannot be {fault['input']!r}: {advice}") from None


def _read_toml(uri: str) -> dict[str, Any]:
    try:
        return tomllib.loads(storage.read_text(uri))
    except (ValueError, RecursionError) as error:
        raise TroubletagError(f"{uri} is not TOML: {error}") from None
