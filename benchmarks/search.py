"""Measures search, on the output of `troubletag tag`.

    search.py quality RESULTS [--tuning]    nDCG@10, beside SQLite's own BM25
    search.py latency RESULTS [--copies 10] [--engine postgres | --db URL]

A query is a piece cut out of a real post, and that post is its one relevant answer. For `titles`
every title leaves the index. For `halves` the later half of the chosen posts' sentences does, and the rest is
tagged again. A hash of the id picks the posts, and keeps those for tuning apart from those that are scored.
"""

import argparse
import re
import sqlite3
import tempfile
import time
from collections.abc import Callable, Iterator
from hashlib import sha256
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from database import ENGINES, databases, derive, multiplied, replaced

import ner
from ner.database import Database, Filters, load, schema
from ner.database.connection import connect

QUERY_WORDS = 30


def chosen(results: str, tuning: bool) -> Iterator[dict]:
    """Posts with a title of their own and several sentences, in the order of their hashes."""
    posts = pq.read_table(Path(results, "posts"), columns=["id", "title", "text"]).drop_null().to_pandas()
    posts = posts.drop_duplicates("title", keep=False)
    posts["hash"] = [sha256(id_.encode()).digest() for id_ in posts["id"]]
    for post in posts.sort_values("hash").to_dict("records"):
        sentences = re.split(r"(?<=[.?!])\s+", post["text"])
        if post["hash"][-1] % 2 == tuning and len(post["title"].split()) >= 4 and len(sentences) >= 4:
            middle = len(sentences) // 2
            later = " ".join(sentences[middle:]).split()[:QUERY_WORDS]
            yield post | {
                "first": " ".join(sentences[:middle]),
                "halves": " ".join(later),
                "titles": post["title"],
            }


def without_titles(rows: pa.Table) -> pa.Table:
    nulls = {name: pa.nulls(len(rows), rows[name].type) for name in ("title", "title_entities")}
    return replaced(rows, **nulls)


def halved(posts: list[dict]) -> Callable[[pa.Table], pa.Table]:
    firsts, tagger = {post["id"]: post["first"] for post in posts}, ner.load()

    def change(rows: pa.Table) -> pa.Table:
        texts = pa.array(map(firsts.get, rows["id"].to_pylist()), pa.string())
        cut = texts.is_valid().to_numpy(zero_copy_only=False)
        whole, halves = rows.filter(~cut), rows.filter(cut)
        texts, values = texts.drop_null(), pa.nulls(len(halves), rows["attributes"].type)
        halves = replaced(halves, text=texts, entities=tagger.tag_arrow(texts), attributes=values)
        return pa.concat_tables([whole, halves.cast(whole.schema)]).sort_by("id")

    return change


def plain_bm25(path: str, tokenizer: str) -> Callable[[str], list[str]]:
    db = sqlite3.connect(path)
    db.execute(
        f"CREATE VIRTUAL TABLE temp.plain USING fts5 (id UNINDEXED, title, text, tokenize = '{tokenizer}')"
    )
    db.execute("INSERT INTO plain SELECT id, title, text FROM posts")
    db.commit()

    def search(query: str) -> list[str]:
        words = " OR ".join(f'"{word}"' for word in dict.fromkeys(re.findall(r"\w+", query.lower()))) or '""'
        return [id_ for (id_,) in db.execute("SELECT id FROM plain(?) ORDER BY rank LIMIT 10", [words])]

    return search


def ours(path: str) -> Callable[[str], list[str]]:
    db = Database(path)
    return lambda query: [hit.post.id for hit in db.search(query).hits]


def gains(search: Callable[[str], list[str]], posts: list[dict], kind: str) -> np.ndarray:
    """With one relevant post, nDCG is the discount of its place."""
    found = ((search(post[kind]), post["id"]) for post in posts)
    return np.array([1 / np.log2(ids.index(id_) + 2) if id_ in ids else 0 for ids, id_ in found])


def quality(results: str, posts: list[dict], folder: str) -> None:
    for kind, change in (("titles", without_titles), ("halves", halved(posts))):
        load(derive(results, f"{folder}/{kind}", change), path := f"{folder}/{kind}.db")
        own = gains(ours(path), posts, kind)
        print(f"{kind:7} {len(posts)} queries  troubletag {own.mean():.3f}", flush=True)
        for tokenizer in ("unicode61", "porter"):
            theirs = gains(plain_bm25(path, tokenizer), posts, kind)
            margin = 1.96 * np.std(own - theirs, ddof=1) / len(posts) ** 0.5
            lead = f"lead {(own - theirs).mean():+.3f} ± {margin:.3f} (95%)"
            print(f"{kind:7} BM25, {tokenizer:10} {theirs.mean():.3f}  {lead}", flush=True)


def latency(url: str, posts: list[dict]) -> None:
    """From the query's text to ten finished hits, in a process that has searched before."""
    db = Database(url)
    db.search("warm up")
    print(f"{db.overview().posts:,} posts; milliseconds at the median, 95% and worst")
    cases: dict[str, Callable[[dict], object]] = {
        "titles": lambda post: db.search(post["titles"]),
        "halves": lambda post: db.search(post["halves"]),
        "titles, facets": lambda post: db.search(post["titles"], facets=True),
        "titles, Windows": lambda post: db.search(post["titles"], Filters(entities=("Windows",))),
        "titles, Dell": lambda post: db.search(post["titles"], Filters(entities=("Dell",))),
    }
    for name, search in cases.items():
        clocks = []
        for post in posts:
            started = np.array([time.perf_counter(), time.process_time()])
            search(post)
            clocks.append([time.perf_counter(), time.process_time()] - started)
        wall, own = np.percentile(1000 * np.array(clocks), [50, 95, 100], axis=0).T.round()
        print(f"{name:15} {wall}  of which this process's CPU {own}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("measure", choices=("quality", "latency"))
    parser.add_argument("results")
    parser.add_argument("--queries", type=int, default=200)
    parser.add_argument(
        "--tuning", action="store_true", help="use the queries that settings may be chosen on"
    )
    parser.add_argument("--copies", type=int, default=1)
    parser.add_argument("--engine", choices=ENGINES, default="sqlite")
    parser.add_argument("--db", help="a database to keep. If it holds posts, it is timed as it is")
    arguments = parser.parse_args()

    posts = [*chosen(arguments.results, arguments.tuning)][: arguments.queries]
    with tempfile.TemporaryDirectory() as folder:
        if arguments.measure == "quality":
            quality(arguments.results, posts, folder)
        else:
            with databases(arguments.engine, folder) as new_url:
                url = arguments.db or new_url()
                with connect(url, "create") as db:
                    empty = not schema.version_of(db)
                if empty:
                    load(multiplied(arguments.results, f"{folder}/results", arguments.copies), url)
                latency(url, posts)


if __name__ == "__main__":
    main()
