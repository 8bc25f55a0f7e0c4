"""The flags that say how input is read, shared by every command that reads posts."""

import functools
import inspect
from collections.abc import Callable
from typing import Annotated, Any

import typer

_FORMATS = "json, csv, parquet, text, lines, stackexchange, mbox, eml, html or warc"


def _flag(kind: Any, flags: str, text: str, metavar: str | None = None) -> Any:
    option = typer.Option(flags, help=text, metavar=metavar, show_default=False, rich_help_panel="Reading")
    return Annotated[kind | None, option]


# By the field of ReadOptions that each sets.
_FLAGS = {
    "text_column": _flag(str, "--text-column", "The column that holds the text, if not 'text'.", "NAME"),
    "id_column": _flag(str, "--id-column", "The column that holds the id, if not 'id'.", "NAME"),
    "columns": _flag(list[str], "--column", "Another field's column, as in title=Subject.", "FIELD=NAME"),
    "keep": _flag(list[str], "--keep", "An input column to copy to the results, as text.", "NAME"),
    "source": _flag(str, "--source", "The source of every post; with the id, it is a post's key.", "NAME"),
    "base_url": _flag(str, "--base-url", "The site that a dump came from, for its host and links.", "URL"),
    "format": _flag(str, "--format", f"Read every file as {_FORMATS}.", "NAME"),
    "encoding": _flag(str, "--encoding", "The encoding of tables and text files.", "NAME"),
    "date_order": _flag(str, "--date-order", "How to read a date such as 01/02/2024.", "dmy|mdy"),
    "mask": _flag(bool, "--mask/--no-mask", "Mask mail addresses. On unless switched off."),
    "keep_quotes": _flag(bool, "--keep-quotes/--drop-quotes", "Keep what a post quotes from earlier ones."),
    "profiles": _flag(list[str], "--profile", "A forum profile of your own.", "FILE"),
    "use_profiles": _flag(bool, "--profiles/--no-profiles", "Use forum profiles. On unless switched off."),
}


def with_read_options(command: Callable[..., None]) -> Callable[..., None]:
    """Give `command` the flags above. Its parameter `read` gets those that the user set."""

    @functools.wraps(command)
    def wrapper(**arguments: Any) -> None:
        read = {name: value for name in _FLAGS if (value := arguments.pop(name)) not in (None, [])}
        if "columns" in read:
            read["columns"] = dict(pair.partition("=")[::2] for pair in read["columns"])
        command(**arguments, read=read)

    own = [
        each for each in inspect.signature(command, eval_str=True).parameters.values() if each.name != "read"
    ]
    added = [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation)
        for name, annotation in _FLAGS.items()
    ]
    wrapper.__signature__ = inspect.Signature(own + added)  # type: ignore[attr-defined]
    wrapper.__annotations__ = {each.name: each.annotation for each in own + added}
    return wrapper
