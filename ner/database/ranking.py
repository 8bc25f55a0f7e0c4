"""Which threads answer a query best.

The engine's index only says which posts hold a term. That picks the candidates, and they are scored here
from their stored terms, so both engines give the same order.
"""

from collections import Counter
from collections.abc import Iterator
from math import log
from typing import NamedTuple

import numpy as np

from ner.database.connection import Connection, listed
from ner.database.filters import Condition
from ner.database.query import Query
from ner.database.terms import TITLE_END

CANDIDATES = 500  # Posts.
POSTS_A_THREAD = 5
POSTINGS = 150_000  # How many index entries a search reads before it takes the commoner terms together.
MOST_TERMS = 32
_ALL = 1 << 40

# BM25, with a title's words counted several times.
SATURATION = 1.2
LENGTH_EFFECT = 0.75
USUAL_LENGTH = 40
TITLE = 2.0
PAIR = 0.25  # For two words that are neighbours, as in the query.
OTHER_POSTS = 0.5  # For what the rest of a thread adds to its best post.
FLOOR = 0.15  # Of the best score. Threads below it share no more than a stray word.


class Ranked(NamedTuple):
    """A thread by the `post_id` of its row, and its best post."""

    thread_id: int
    post_id: int
    score: float


def rank(db: Connection, query: Query, condition: Condition) -> tuple[list[Ranked], bool]:
    """The threads, best first, and whether there were more candidates than were looked at."""
    counts = _holder_counts(db, query)
    [(posts,)] = db.rows("SELECT coalesce(sum(posts), 0) FROM sources")
    worth = {
        term: query.weights[term] * log(1 + (int(posts) + 0.5) / count) for term, count in counts.items()
    }
    worth = dict(sorted(worth.items(), key=lambda item: (-item[1], item[0]))[:MOST_TERMS])
    if not worth:
        return [], False
    candidates = _candidates(db, _promising(db, worth, counts), condition)
    if not candidates:
        return [], False
    scores = _scores([terms for _, _, terms in candidates], worth, query.pairs)
    totals = scores.sum(axis=1)

    members: dict[int, list[int]] = {}
    for index in np.argsort(-totals, kind="stable").tolist():
        members.setdefault(candidates[index][0], []).append(index)
    ranked = []
    for thread_id, own in members.items():
        score = float(totals[own[0]])
        if len(own) > 1:
            score += OTHER_POSTS * (float(scores[own].max(axis=0).sum()) - score)
        ranked.append(Ranked(thread_id, candidates[own[0]][1], score))
    ranked.sort(key=lambda each: -each.score)
    kept = [each for each in ranked if each.score >= FLOOR * ranked[0].score]
    return kept, len(candidates) >= CANDIDATES


def _holder_counts(db: Connection, query: Query) -> dict[str, int]:
    values = {f"t{number}": term for number, term in enumerate(query.weights)}
    marks = ",".join(f":{name}" for name in values) or "NULL"
    return dict(db.rows(f"SELECT term, doc FROM vocabulary WHERE term IN ({marks})", **values))


def _promising(db: Connection, worth: dict[str, float], counts: dict[str, int]) -> Iterator[np.ndarray]:
    """Ids of posts, by the worth of the terms that they hold: first a quick guess, then all the rest."""
    by_rarity = sorted(worth, key=lambda term: counts[term] / worth[term])
    affordable = int(np.cumsum([counts[term] for term in by_rarity]).searchsorted(POSTINGS, "right"))
    rare, common = by_rarity[:affordable], by_rarity[affordable:]
    lists = [(db.holders([term], _ALL), worth[term]) for term in rare]
    together = [(db.holders(common, POSTINGS // 4), sum(map(worth.__getitem__, common)))] if common else []
    guess = _by_worth(lists + together)
    yield guess
    if common:
        everything = _by_worth(lists + [(db.holders([term], _ALL), worth[term]) for term in common])
        yield everything[~np.isin(everything, guess)]


def _by_worth(lists: list[tuple[np.ndarray, float]]) -> np.ndarray:
    """Among equals, the last loaded comes first."""
    ids, places = np.unique(np.concatenate([ids for ids, _ in lists]), return_inverse=True)
    sums = np.bincount(places, np.repeat([worth for _, worth in lists], [len(ids) for ids, _ in lists]))
    return ids[np.argsort(sums, kind="stable")[::-1]]


def _candidates(
    db: Connection, rounds: Iterator[np.ndarray], condition: Condition
) -> list[tuple[int, int, str]]:
    """The first posts whose threads pass the filters, each as its thread's id, its own and its terms."""
    found: list[tuple[int, int, str]] = []
    taken: Counter[int] = Counter()
    for ids in rounds:
        for start in range(0, len(ids), CANDIDATES):
            page = ids[start : start + CANDIDATES].tolist()
            rows = db.rows(
                f"""SELECT threads.post_id, posts.post_id, terms
                FROM posts CROSS JOIN threads CROSS JOIN post_terms
                WHERE posts.post_id IN {listed(page)} AND post_terms.post_id = posts.post_id
                  AND threads.source = posts.source AND threads.thread = posts.thread AND {condition.sql}""",
                **condition.values,
            )
            passed = {row[1]: row for row in rows}
            for row in filter(None, map(passed.get, page)):
                taken[row[0]] += 1
                if taken[row[0]] <= POSTS_A_THREAD:
                    found.append(row)
                if len(found) == CANDIDATES:
                    return found
    return found


def _scores(posts: list[str], worth: dict[str, float], pairs: list[str]) -> np.ndarray:
    """What each term and each pair of the query adds to each post."""
    gains = dict(worth)
    for pair in pairs:
        left, right = pair.split()
        if left in worth and right in worth and len(gains) < 2 * MOST_TERMS:
            gains[pair] = PAIR * (worth[left] + worth[right])

    # With two spaces between terms, matches that follow each other share none.
    texts = [f" {terms} ".replace(" ", "  ") for terms in posts]
    titles = [text[: text.find(f" {TITLE_END} ") + 1] for text in texts]
    needles = [f" {term.replace(' ', '  ')} " for term in gains]
    counts = _counts(texts, needles) + (TITLE - 1) * _counts(titles, needles)
    lengths = np.array([terms.count(" ") + 1 for terms in posts])
    damping = SATURATION * (1 - LENGTH_EFFECT + LENGTH_EFFECT * lengths / USUAL_LENGTH)
    return np.array([*gains.values()]) * counts * (SATURATION + 1) / (counts + damping[:, None])


def _counts(texts: list[str], needles: list[str]) -> np.ndarray:
    return np.array([[*map(text.count, needles)] for text in texts])
