import re
from datetime import UTC, datetime
from itertools import count

import pyarrow as pa
import pytest

import ner
from ner import storage
from ner.attributes.signature import signature
from ner.attributes.value import VALUES
from ner.database.connection import connect
from ner.entity import ENTITIES
from ner.sources.post import POST_SCHEMA
from ner.storage.manifest import Manifest, Record, Stored
from ner.storage.parts import EDITION, Draft
from ner.storage.results import Results

NAMES = {
    "Firefox": ("APPLICATION", "Firefox"),
    "Ubuntu": ("PLATFORM", "Ubuntu"),
    "Dell": ("VENDOR", "Dell"),
    "ThinkPad T480": ("HARDWARE", "ThinkPad T480"),
}
ADDED = {"entities": ENTITIES, "title_entities": ENTITIES, "attributes": VALUES}
SCHEMA = pa.schema([*POST_SCHEMA, *ADDED.items(), ("input", pa.string()), ("model", pa.string())])
TABLES = (
    *("posts", "threads", "mentions", "attribute_values", "entities", "sources"),
    *("post_terms", "vocabulary", "shadowed", "parts"),
)


def entities_in(text):
    found = re.finditer(rf"({'|'.join(NAMES)})(?: (\d+(?:\.\d+)*))?", text or "")
    return [
        (each.start(), each.end(), each[0], NAMES[each[1]][0], 0.5, NAMES[each[1]][1], each[2])
        for each in found
    ]


def row(id, text="text", *, source="forum", input="a.jsonl", model="m", values=(), **fields):
    """`values` maps an attribute to its words in the text. A date is a day, as text."""
    for name in {"created", "updated"} & fields.keys():
        fields[name] = fields[name] and datetime.fromisoformat(fields[name]).replace(tzinfo=UTC)
    spans = [
        (
            at := text.index(words),
            at + len(words),
            words,
            name,
            0.5,
            signature(words) if "error" in name else None,
        )
        for name, words in dict(values).items()
    ]
    tags = {
        "entities": entities_in(text),
        "title_entities": entities_in(fields.get("title")),
        "attributes": spans,
    }
    return {"id": id, "text": text, "source": source, "input": input, "model": model, **tags, **fields}


class Folder:
    """A results folder, written without Spark or a model."""

    def __init__(self, uri):
        self.uri = storage.resolve(uri)
        self._results = Results(self.uri)

    def write(self, number, *posts, keep=()):
        """Each post is the arguments of `row`, as a dict."""
        schema = pa.schema([*SCHEMA, *((name, pa.string()) for name in keep)])
        draft = Draft(schema)
        for first in range(0, len(posts), 100):
            table = pa.Table.from_pylist([row(**post) for post in posts[first : first + 100]], schema)
            draft.add(table.append_column(EDITION, pa.repeat(0, len(table))))
        storage.write(self._results.part(number), draft.finish(Record("", "")))
        return self.finish()

    def drop(self, number):
        storage.delete(self._results.part(number))
        return self.finish()

    def finish(self, complete=True):
        parts = {
            number: Stored(file.version, Record("", ""))
            for number, file in self._results.part_files().items()
        }
        storage.write(self._results.manifest, Manifest(complete=complete, parts=parts).to_bytes())
        return self.uri


@pytest.fixture(scope="session")
def new_folder(tmp_path_factory):
    return lambda uri=None: Folder(uri or tmp_path_factory.mktemp("results"))


@pytest.fixture
def results(new_folder):
    return new_folder()


@pytest.fixture(scope="session", params=["sqlite", "postgres"])
def new_url(request, tmp_path_factory):
    """A function that gives the URL of a new database. The test runs on both engines."""
    if request.param == "postgres":
        return request.getfixturevalue("new_postgres")
    folder, numbers = tmp_path_factory.mktemp("databases"), count()
    return lambda: str(folder / f"{next(numbers)}.db")


@pytest.fixture
def url(new_url):
    return new_url()


@pytest.fixture(scope="session")
def select():
    def rows(url, sql):
        with connect(url) as db:
            return db.rows(sql)

    return rows


@pytest.fixture(scope="session")
def dump():
    def tables(url):
        with connect(url) as db:
            return {table: sorted(db.rows(f"SELECT * FROM {table}"), key=repr) for table in TABLES}

    return tables


@pytest.fixture(scope="session")
def tagger():
    return ner.load()
