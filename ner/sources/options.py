"""How input is read: the `[read]` table of the settings file."""

from collections.abc import Mapping
from typing import Any, Literal, Self
from urllib.parse import urlsplit

from pydantic import BaseModel, ConfigDict, ValidationError, field_validator

from ner.errors import TroubletagError
from ner.sources.post import POST_SCHEMA

FormatName = Literal[
    "json", "csv", "parquet", "text", "lines", "stackexchange", "mbox", "eml", "html", "warc"
]
DateOrder = Literal["dmy", "mdy"]

ID_FIELDS = ("id", "thread", "parent", "accepted_id")
DATE_FIELDS = ("created", "updated", "fetched")
FIELDS = (*POST_SCHEMA.names, "fetched", "author")
_RESULT_COLUMNS = (*POST_SCHEMA.names, "entities", "title_entities", "attributes", "input", "model")


class ReadOptions(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    format: FormatName | None = None
    encoding: str | None = None
    text_column: str = "text"
    id_column: str | None = None
    columns: dict[str, str] = {}
    keep: tuple[str, ...] = ()
    date_order: DateOrder | None = None
    source: str | None = None
    base_url: str | None = None
    mask: bool = True
    keep_quotes: bool = False
    profiles: tuple[str, ...] = ()
    use_profiles: bool = True

    @classmethod
    def parse(cls, values: Mapping[str, Any]) -> Self:
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            fault = error.errors()[0]
            advice = fault["msg"].removeprefix("Value error, ")
            raise TroubletagError(f"{fault['loc'][0]} cannot be {fault['input']!r}: {advice}") from None

    @property
    def named_columns(self) -> dict[str, str]:
        """The input columns that must exist, by the field or kept column that each fills."""
        named = {name: name for name in self.keep} | {"text": self.text_column} | self.columns
        return named | {"id": self.id_column} if self.id_column else named

    @property
    def column_of(self) -> dict[str, str]:
        """Every input column that is read if it exists."""
        return {field: field for field in FIELDS} | self.named_columns

    @field_validator("columns")
    @classmethod
    def _known_fields(cls, columns: dict[str, str]) -> dict[str, str]:
        if not all(field in FIELDS and column for field, column in columns.items()):
            raise ValueError(f"give FIELD=COLUMN, where the field is one of {', '.join(FIELDS)}")
        return dict(sorted(columns.items()))

    @field_validator("keep")
    @classmethod
    def _free_names(cls, keep: tuple[str, ...]) -> tuple[str, ...]:
        # Spark and DuckDB cannot tell apart columns that differ only in case.
        taken = set(_RESULT_COLUMNS)
        for name in keep:
            if name.lower() in taken:
                raise ValueError(f"the results already have a column {name.lower()!r}")
            taken.add(name.lower())
        return keep

    @field_validator("base_url")
    @classmethod
    def _absolute(cls, url: str | None) -> str | None:
        if url is not None and not (urlsplit(url).scheme and urlsplit(url).hostname):
            raise ValueError("give a whole address, such as https://askubuntu.com")
        return url and url.rstrip("/") + "/"

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, encoding: str | None) -> str | None:
        try:
            "".encode("utf-8" if encoding is None else encoding)
        except LookupError:
            raise ValueError("name an encoding that Python knows, such as cp1252") from None
        return encoding
