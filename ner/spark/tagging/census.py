"""Counts posts, repeated keys and entities over all parts. Only the totals reach the driver.

Each part's digest, 16 bytes a post, is kept beside the results, so a later run reads only changed parts.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import partial
from io import BytesIO

import numpy as np
import pyarrow.compute as pc
from pyspark.sql import SparkSession

from ner import storage
from ner.spark.tagging.hashes import groups, hash_each
from ner.storage.keys import joined
from ner.storage.manifest import Totals
from ner.storage.parts import Part, value_counts
from ner.storage.results import Results

# Of stored parts. A bucket gets about 4 million ordinary posts, and 20 million of one line each.
BUCKET_BYTES = 512 << 20
TASKS_PER_CORE = 2

Share = tuple[np.ndarray, Counter[str]]


def take_census(spark: SparkSession, results: Results, parts: list[storage.File]) -> Totals:
    buckets = 1 + sum(part.size for part in parts) // BUCKET_BYTES
    tasks = min(len(parts), max(buckets, TASKS_PER_CORE * spark.sparkContext.defaultParallelism))
    counts = (
        spark.sparkContext.parallelize(parts, max(tasks, 1))
        .flatMap(partial(_shares, results, buckets))
        .groupByKey(buckets)
        .map(lambda bucket: _count(bucket[1]))
        .collect()
    )
    return Totals(
        posts=sum(each.posts for each in counts),
        repeated=sum(each.repeated for each in counts),
        differing=sum(each.differing for each in counts),
        entities=dict(sum((Counter(each.entities) for each in counts), Counter()).most_common()),
    )


def _shares(results: Results, buckets: int, part: storage.File) -> Iterator[tuple[int, Share]]:
    uri = results.digest(part)
    if kept := storage.stat(uri):
        data = storage.read(kept)
    else:
        storage.write(uri, data := _digest(part))
    digest = np.load(BytesIO(data))
    hashes = digest["hashes"]
    labels = Counter(dict(zip(digest["labels"].tolist(), digest["counts"].tolist(), strict=True)))
    for bucket, positions in groups(hashes[:, 0] % buckets):
        yield bucket, (hashes[positions], labels)
        labels = Counter()  # They go to one bucket only.


def _digest(file: storage.File) -> bytes:
    """`hashes` has a row for each post: the hash of its key, and of its text."""
    hashes = [np.empty((0, 2), np.uint64)]
    labels: Counter[str] = Counter()
    with Part(file) as part:
        for rows in part.tables(["source", "id", "text", "entities.list.element.label"]):
            hashes.append(
                np.column_stack([hash_each(joined(rows["source"], rows["id"])), hash_each(rows["text"])])
            )
            labels.update(value_counts(pc.struct_field(pc.list_flatten(rows["entities"]), "label")))
    archive = BytesIO()
    np.savez(archive, hashes=np.concatenate(hashes), labels=list(labels), counts=list(labels.values()))
    return archive.getvalue()


def _count(shares: Iterable[Share]) -> Totals:
    hashes, labels = zip(*shares, strict=True)
    key, text = np.concatenate(hashes).T
    order = np.argsort(key)
    key, text = key[order], text[order]
    again = key[1:] == key[:-1]
    repeated = np.unique(key[1:][again])
    differing = np.unique(key[1:][again & (text[1:] != text[:-1])])
    return Totals(len(key), len(repeated), len(differing), sum(labels, Counter()))
