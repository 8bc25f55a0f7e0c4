"""Drops the old copy of each post that has moved to another part of its file.

A task sees only its own part, so it keeps every post that it no longer finds. The old copy goes here, once
the new one is stored. A crash in between leaves a post twice until the next run, and never loses it.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import partial

import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import SparkSession

from ner import storage
from ner.spark.tagging.hashes import groups, hash_each
from ner.spark.tasks import spread
from ner.storage.manifest import Entry, Stored
from ner.storage.parts import EDITION, Part, weigh
from ner.storage.results import Results

PARTS_PER_BUCKET = 2


def drop_moved(
    spark: SparkSession,
    results: Results,
    files: Mapping[str, Entry],
    parts: Mapping[int, Stored],
    updated: Collection[int],
) -> dict[int, Stored]:
    """Give `parts`, those that are up to date, as they are afterwards. `updated` were due in this run."""
    suspects = defaultdict(list)
    for uri, entry in files.items():
        homes = entry.parts + entry.former
        may_have_moved = entry.edition > 0 and len(homes) > 1 and any(part in updated for part in homes)
        if may_have_moved and any(part not in parts or parts[part].record.carried for part in homes):
            for part in homes:
                suspects[part].append(uri)
    if not suspects:
        return dict(parts)
    buckets = -(-len(suspects) // PARTS_PER_BUCKET)
    rewritten = dict(
        spread(spark, list(suspects.items()))
        .flatMap(partial(_identities, results, buckets))
        .groupByKey(buckets)
        .flatMap(lambda bucket: _outdated(bucket[1]))
        .groupByKey(len(suspects))
        .map(lambda part: (part[0], _drop(results, *part)))
        .collect()
    )
    return {number: rewritten.get(number, stored) for number, stored in parts.items()}


def _identities(
    results: Results, buckets: int, suspect: tuple[int, list[str]]
) -> Iterator[tuple[int, pa.Table]]:
    """The rows that a part holds of some files, shared out by key."""
    number, uris = suspect
    if file := storage.stat(results.part(number)):
        with Part(file) as part:
            rows = part.identities().filter(pc.field("input").isin(uris)).drop_columns("input")
        rows = rows.append_column("part", pa.repeat(number, len(rows)))
        for bucket, positions in groups(hash_each(rows["key"]) % buckets):
            yield bucket, rows.take(positions)


def _outdated(shares: Iterable[pa.Table]) -> Iterator[tuple[int, pa.Array]]:
    """For each part, the keys of which another part has a newer edition."""
    rows = pa.concat_tables(shares)
    newest = rows.group_by("key").aggregate([(EDITION, "max")])
    editions = newest[f"{EDITION}_max"].take(pc.index_in(rows["key"], newest["key"]))
    rows = rows.filter(pc.less(rows[EDITION], editions))
    for number, positions in groups(rows["part"].to_numpy()):
        yield number, rows["key"].take(positions).combine_chunks()


def _drop(results: Results, number: int, outdated: Iterable[pa.Array]) -> Stored:
    file = storage.stat(results.part(number))
    if file is None:
        raise storage.Conflict.at(results.part(number))
    with Part(file) as part:
        gone = pc.is_in(part.identities()["key"], pa.chunked_array(list(outdated))).to_numpy()
        carried = part.record.carried - sum(map(weigh, part.select(gone)))
        record = part.record._replace(carried=max(carried, 0))
        return Stored(results.replace_part(number, part.without(gone, record), file).version, record)
