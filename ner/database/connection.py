"""One connection to either engine. What the engines do differently is abstract here."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from functools import cache
from importlib.resources import files
from typing import TYPE_CHECKING, Any, ClassVar, Literal

from ner.errors import TroubletagError

if TYPE_CHECKING:
    import numpy as np
    import pyarrow as pa

Mode = Literal["read", "write", "create"]
Batches = Iterable[Mapping[str, "pa.Table"]]  # Rows for each of the STAGED tables.

STAGED = ("posts", "post_terms", "mentions", "attribute_values")
WAIT_SECONDS = 60  # For another writer to finish.
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


class DatabaseFault(TroubletagError):
    """The database cannot be reached, read or written. What was asked of it is not to blame."""


class Connection(ABC):
    """In SQL, `:name` is a parameter. In a script, `{name}` is one of `types` or a number."""

    engine: ClassVar[str]
    types: ClassVar[dict[str, str]]
    name: str
    staging: str  # Connections with the same one fill the same staging tables, where the engine can.

    def rows(self, sql: str, /, **values: object) -> list[Any]:
        """Run one statement, and give its rows if it has any."""
        return self._execute(sql, {name: _storable(value) for name, value in values.items()})

    def script(self, *names: str, **numbers: int) -> None:
        """For each name, run `sql/NAME.sql` and then this engine's own file, whichever there are."""
        for name in names:
            for statement in _statements(name, self.engine):
                self.rows(statement.format(**self.types, **numbers))

    @abstractmethod
    def _execute(self, sql: str, values: dict[str, object]) -> list[Any]: ...

    @abstractmethod
    def has_table(self, name: str) -> bool: ...

    @abstractmethod
    def transaction(self) -> AbstractContextManager[None]:
        """All or nothing. Writers take turns, and readers see the state before it until it ends."""

    @abstractmethod
    def create_staging(self) -> None:
        """Make an empty `staged_TABLE` for each of the STAGED tables."""

    @abstractmethod
    def stage(self, part_id: int, batches: Batches) -> None:
        """Add a part's rows to the staging tables."""

    @abstractmethod
    def holders(self, terms: Sequence[str], limit: int) -> "np.ndarray":
        """The ids of at most `limit` posts that hold all these terms."""

    @abstractmethod
    def scrub(self) -> None:
        """Get rid of what deleted rows have left behind."""


@contextmanager
def connect(url: str, mode: Mode = "read") -> Iterator[Connection]:
    """A reader sees one snapshot throughout. The engine's errors leave as a `DatabaseFault`."""
    if is_postgres(url):
        try:
            from ner.database.postgres import opened
        except ImportError:
            raise TroubletagError("PostgreSQL needs an extra: pip install 'troubletag[postgres]'") from None
    else:
        from ner.database.sqlite import opened
    with opened(url, mode) as connection:
        yield connection


def is_postgres(url: str) -> bool:
    """Else it is a path. A mistyped URL is refused, lest a file be named after it, password and all."""
    if url.startswith(("postgresql://", "postgres://")):
        return True
    if not url.strip() or re.match(r"(?i)\s*(?!file://)[\w+:.-]{2,}:/|.*\b(host|dbname|password) *=", url):
        raise TroubletagError(f"the database cannot be {shown(url)!r}; give a path or a postgresql:// URL")
    return False


def shown(url: str) -> str:
    """The URL without its password, even where that is badly escaped."""
    before, *given = re.split(r"(?i)[?& ]?(?:ssl)?password *=", url, maxsplit=1)
    if given and "@" in given[0] and re.search(r"://[^/]*:", before):
        return url.partition("://")[0] + "://..."  # Either part could be the password.
    return re.sub(r"(?s)(:/+[^:/]*):.*@", r"\1@", before)


def listed(ids: Iterable[int]) -> str:
    """Whole numbers as a list for `IN`. There may be more than an engine takes parameters."""
    return f"({','.join(map('{:d}'.format, ids)) or 'NULL'})"


def _storable(value: object) -> object:
    return _UNSTORABLE.sub(" ", value) if isinstance(value, str) else value


@cache
def _statements(name: str, engine: str) -> list[str]:
    folder = files("ner.database") / "sql"
    paths = folder / f"{name}.sql", folder / engine / f"{name}.sql"
    text = "".join(path.read_text() for path in paths if path.is_file())
    return [each.strip() for each in re.sub(r"(?m)^--.*", "", text).split(";\n") if each.strip()]
