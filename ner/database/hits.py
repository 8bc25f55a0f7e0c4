"""What is shown of ranked threads: a page of hits, and counts over all of them."""

import re
from collections.abc import Collection, Sequence

from ner.database.connection import Connection, listed
from ner.database.posts import read_heads, read_posts, setup_of
from ner.database.ranking import Ranked
from ner.database.records import Facets, Hit, Name, Post
from ner.database.terms import chunk_terms, name_terms

EXCERPT = 280  # Characters.
FACET_ROWS = 30
_SEARCHED_FOR_EXCERPT = 20_000
_LEAD_IN = 60


def read_hits(db: Connection, ranked: Sequence[Ranked], terms: Collection[str]) -> list[Hit]:
    thread_ids = [each.thread_id for each in ranked]
    heads, fixing = read_heads(db, thread_ids), _fixing_posts(db, thread_ids)
    posts = read_posts(db, [*thread_ids, *(each.post_id for each in ranked), *fixing.values()])
    hits = []
    for thread_id, post_id, score in ranked:
        opening, best = posts[thread_id], posts[post_id]
        symptom, error = _value("symptom", opening, best), _value("error_message", best, opening)
        details = (
            setup_of(opening) or setup_of(best),
            None if symptom and error and symptom in error else symptom,
            error,
            _fix(posts[fixing[thread_id]]) if thread_id in fixing else None,
        )
        hits.append(Hit._make((*heads[thread_id], *details, score, best, _excerpt(best, terms))))
    return hits


def count_facets(db: Connection, ranked: Sequence[Ranked]) -> Facets:
    chosen = f"threads.post_id IN {listed(each.thread_id for each in ranked)}"

    def names(columns: str, test: str) -> list[tuple[Name, int]]:
        rows = db.rows(
            f"""SELECT {columns}, count(DISTINCT threads.post_id) AS found
            FROM threads CROSS JOIN posts CROSS JOIN mentions
            WHERE {chosen} AND posts.source = threads.source AND posts.thread = threads.thread
              AND mentions.post_id = posts.post_id AND {test}
            GROUP BY {columns} ORDER BY found DESC, {columns} LIMIT {FACET_ROWS}"""
        )
        return [(Name(*name), count) for *name, count in rows]

    def counts(column: str, order: str) -> list[tuple]:
        return db.rows(f"SELECT {column}, count(*) FROM threads WHERE {chosen} GROUP BY 1 ORDER BY {order}")

    years = counts("substr(CAST(created AS text), 1, 4)", "1 DESC")
    return Facets(
        entities=names("label, name", "true"),
        versions=names("label, name, version", "version IS NOT NULL"),
        sources=counts("source", "2 DESC, 1")[:FACET_ROWS],
        years=[(int(year), count) for year, count in years if year],
        with_fix=dict(counts("has_fix", "1")).get(True, 0),
    )


def _fixing_posts(db: Connection, thread_ids: Sequence[int]) -> dict[int, int]:
    """For each thread that has a fix: its accepted answer, else the post with the surest fix."""
    rows = db.rows(
        f"""SELECT threads.post_id, posts.post_id
        FROM threads JOIN posts USING (source, thread)
        LEFT JOIN attribute_values AS fix ON fix.post_id = posts.post_id AND attribute = 'fix'
        WHERE threads.post_id IN {listed(thread_ids)} AND (id = threads.accepted_id OR attribute = 'fix')
        ORDER BY id = coalesce(threads.accepted_id, ''), confidence, id"""
    )
    return dict(rows)  # A thread's last row wins.


def _value(attribute: str, *posts: Post) -> str | None:
    return next((value.text for post in posts for value in post.values if value.attribute == attribute), None)


def _fix(post: Post) -> str:
    """An accepted answer is the fix, even where the model marks none in it."""
    return _value("fix", post) or post.text[:EXCERPT] + "…" * (len(post.text) > EXCERPT)


def _excerpt(post: Post, terms: Collection[str]) -> tuple[int, int]:
    """The stretch of the text with the most distinct terms of the query, cut between words."""
    if len(post.text) <= EXCERPT:
        return 0, len(post.text)
    chunks = [*re.finditer(r"\S+", post.text[:_SEARCHED_FOR_EXCERPT])]
    places = [(chunk.start(), chunk_terms(chunk[0])) for chunk in chunks]
    places += [(entity.start, name_terms(entity.name, entity.version)) for entity in post.entities]
    matches = sorted((at, term) for at, own in places for term in own.split() if term in terms)[:100]

    def covered(first: int) -> int:
        return len({term for at, term in matches if first <= at < first + EXCERPT - _LEAD_IN})

    first = max((at for at, _ in matches), key=covered, default=0)
    start = next((chunk.start() for chunk in chunks if first - _LEAD_IN <= chunk.start() <= first), first)
    ends = [chunk.end() for chunk in chunks if first < chunk.end() <= start + EXCERPT]
    return start, ends[-1] if ends else min(start + EXCERPT, len(post.text))
