import io
from typing import NamedTuple

import pytest

from ner.sources import Reader, ReadOptions


class Result(NamedTuple):
    posts: list
    rejects: list

    def column(self, name):
        return [post[name] for post in self.posts]


@pytest.fixture(scope="session")
def read():
    """Reads bytes as the file `name`, as the ranges that `cuts` part it into."""

    def read(data, name="posts.jsonl", cuts=(), **options):
        data = data.encode() if isinstance(data, str) else data
        reader, result = Reader(ReadOptions(**options)), Result([], [])
        for start, end in zip([0, *cuts], [*cuts, None], strict=True):
            for batch in reader.read(io.BytesIO(data), f"/data/site/{name}", start, end):
                batch.posts.validate(full=True)
                assert batch.posts.schema == reader.schema
                result.posts.extend(batch.posts.to_pylist())
                result.rejects.extend(batch.rejects)
        return result

    return read


@pytest.fixture(scope="session")
def check():
    def check(data, name="posts.jsonl", **options):
        data = data.encode() if isinstance(data, str) else data
        return Reader(ReadOptions(**options)).check(io.BytesIO(data), f"/data/site/{name}")

    return check
