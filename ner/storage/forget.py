"""Removing posts from a results folder for good, without Spark."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial

import numpy as np

from ner import storage
from ner.errors import TroubletagError
from ner.storage.forgotten import Forgotten
from ner.storage.lock import locked
from ner.storage.parts import Part
from ner.storage.results import Results, clear_staging

THREADS = 4


def forget_posts(uri: str, source: str, ids: Sequence[str] = ()) -> int:
    """Remove these posts, or with no `ids` the whole source, and keep them out of later runs.

    Gives the number of rows removed.
    """
    if not storage.stat(Results(uri).manifest):
        raise TroubletagError(f"no results at {uri}; give the --output folder of `troubletag tag`")
    with locked(uri):
        results, manifest = Results.as_saved(uri)
        results.save(replace(manifest, forgotten=manifest.forgotten.adding(source, ids), forgetting=True))
        return finish_forgetting(uri)


def finish_forgetting(uri: str) -> int:
    """Remove what the manifest lists as forgotten. The caller holds the lock.

    The manifest keeps the old versions of the parts that change, which tells the next run to count afresh.
    """
    results, manifest = Results.as_saved(uri)
    clear_staging(results.staging)
    parts = results.part_files()
    with ThreadPoolExecutor(THREADS) as pool:
        removed = sum(pool.map(partial(_purge, results, manifest.forgotten), parts, parts.values()))
    rejects = (file.uri for file in storage.walk(storage.join(results.uri, "_rejects")))
    results.sweep(keep={*rejects, *map(results.digest, results.part_files().values())})
    results.save(replace(manifest, forgetting=False))
    return removed


def _purge(results: Results, forgotten: Forgotten, number: int, file: storage.File) -> int:
    with Part(file) as part:
        gone = np.concatenate([np.empty(0, bool), *map(forgotten.among, part.tables(["source", "id"]))])
        if gone.any():
            results.replace_part(number, part.without(gone, part.record), file)
    return int(gone.sum())
