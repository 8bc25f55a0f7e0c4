"""Removing posts from a project for good, and finding the projects that hold a results folder's posts."""

import hashlib
import os
from collections.abc import Sequence
from pathlib import Path

import pyarrow.parquet as pq

from ner import storage
from ner.annotation.pool import post_of, write_posts
from ner.annotation.store import Store
from ner.storage.forgotten import Forgotten
from ner.storage.results import Results, clear_staging

_LINKS = "_projects"


def link(store: Store, patterns: Sequence[str]) -> None:
    """Leave the project's path in each results folder among its inputs, so that `forget` finds it."""
    path = os.fsencode(store.folder)
    files = (file.uri for pattern in patterns for file in storage.find(pattern))
    for folder in {uri.rpartition("/posts/")[0] for uri in files if "/posts/" in uri}:
        if storage.stat(Results(folder).manifest):
            storage.write(storage.join(folder, _LINKS, hashlib.sha256(path).hexdigest()[:16]), path)


def linked(results: str) -> list[str]:
    """The folders of the projects that have drawn posts from these results."""
    return [os.fsdecode(storage.read(file)) for file in storage.walk(storage.join(results, _LINKS))]


def forget(store: Store, source: str, ids: Sequence[str] = ()) -> int:
    """Remove these posts, or with no `ids` the whole source, with their sentences and the labels of those.

    Gives the number of posts that the project held.
    """
    named = set(ids)
    with store.writing() as db:
        db.executemany("REPLACE INTO forgotten VALUES (?, ?)", [(source, post) for post in named or [""]])
        rows = db.execute("SELECT id, origin FROM sentences WHERE source = ?", [source]).fetchall()
        sentences = {key: post_of(origin) for key, origin in rows if not named or post_of(origin) in named}
        db.executemany("DELETE FROM sentences WHERE id = ?", [[key] for key in sentences])
        pooled = _drop_from_pool(store.pool_path, Forgotten().adding(source, ids))
    clear_staging(str(store.staging))
    store.compact()
    return len({*sentences.values(), *pooled})


def _drop_from_pool(path: Path, forgotten: Forgotten) -> list[str]:
    posts = pq.read_table(path)
    gone = forgotten.among(posts)
    if gone.any():
        write_posts(posts.filter(~gone), path)
    return posts["id"].filter(gone).to_pylist()
