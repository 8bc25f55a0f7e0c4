"""Which threads answer a query best.

The engine's index only says which posts hold a term. That picks the candidates, and they are scored here
from their stored terms, so both engines give the same order.
"""

from collections import Counter
from collections.abc import Iterator
from math import log
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ner.database.connection import Connection, listed
from ner.database.filters import Condition
from ner.database.ids import rough_term_counts
from ner.database.query import Query
from ner.database.terms import TITLE_END

CANDIDATES = 500  # Posts.
ENOUGH = 50  # Candidates, once PATIENCE posts have been tried against the filters.
PATIENCE = 2_000
POSTS_A_THREAD = 5
POSTINGS = 150_000  # How many index entries a search reads before it takes the commoner terms together.
MOST_TERMS = 32
GUESSED_COUNT = 2.0  # How often a post is taken to hold a term, until its terms are read.
_ALL = 1 << 40

# BM25, with a title's words counted several times.
SATURATION = 0.8
LENGTH_EFFECT = 0.5
USUAL_LENGTH = 40
RARITY = 1.3  # The power of the inverse document frequency.
TITLE = 3.0
PAIR = 0.2  # For two words that are neighbours, as in the query.
OTHER_POSTS = 0.5  # For what the rest of a thread adds to its best post.
OTHER_PROBLEM = 0.5  # For a thread that has none of the words about the problem, but only the set-up.
FLOOR = 0.15  # Of the best score. Threads below it share no more than a stray word.


class Ranked(NamedTuple):
    """A thread by the `post_id` of its row, and its best post."""

    thread_id: int
    post_id: int
    score: float


class Candidate(NamedTuple):
    thread_id: int
    post_id: int
    terms: str


def rank(db: Connection, query: Query, condition: Condition) -> tuple[list[Ranked], bool]:
    """The threads, best first, and whether there were more candidates than were looked at."""
    counts = _holder_counts(db, query)
    [(posts,)] = db.rows("SELECT coalesce(sum(posts), 0) FROM sources")
    worth = {
        term: query.weights[term] * log(1 + (int(posts) + 0.5) / count) ** RARITY
        for term, count in counts.items()
    }
    worth = dict(sorted(worth.items(), key=lambda item: (-item[1], item[0]))[:MOST_TERMS])
    if not worth:
        return [], False
    candidates, capped = _candidates(db, _narrowed(db, _promising(db, worth, counts), condition), condition)
    if not candidates:
        return [], False
    scores = _scores([each.terms for each in candidates], worth, query.pairs)
    problem = [column for column, term in enumerate(worth) if term in query.problem]
    ranked = _threads(candidates, scores, problem)
    return [each for each in ranked if each.score >= FLOOR * ranked[0].score], capped


def _holder_counts(db: Connection, query: Query) -> dict[str, int]:
    values = {f"t{number}": term for number, term in enumerate(query.weights)}
    marks = ",".join(f":{name}" for name in values) or "NULL"
    return dict(db.rows(f"SELECT term, posts FROM vocabulary WHERE term IN ({marks})", **values))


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
    guesses = sums * _saturated(GUESSED_COUNT, rough_term_counts(ids))
    return ids[np.argsort(guesses, kind="stable")[::-1]]


def _narrowed(db: Connection, rounds: Iterator[np.ndarray], condition: Condition) -> Iterator[np.ndarray]:
    """Where few threads pass a filter, it is quicker to list their posts than to try each promising one."""
    if not condition.narrowing:
        return rounds
    rows = db.rows(
        f"""SELECT posts.post_id FROM threads CROSS JOIN posts
        WHERE {condition.narrowing} AND posts.source = threads.source AND posts.thread = threads.thread""",
        **condition.values,
    )
    allowed = np.array(rows, np.int64).ravel()
    return (ids[np.isin(ids, allowed)] for ids in rounds) if rows else iter(())


def _candidates(
    db: Connection, rounds: Iterator[np.ndarray], condition: Condition
) -> tuple[list[Candidate], bool]:
    """The first posts whose threads pass the filters, and whether the search for them stopped early."""
    found: list[Candidate] = []
    taken: Counter[int] = Counter()
    tried = 0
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
                    found.append(Candidate(*row))
                if len(found) == CANDIDATES:
                    return found, True
            tried += len(page)
            if tried >= PATIENCE and len(found) >= ENOUGH:
                return found, True
    return found, False


def _scores(posts: list[str], worth: dict[str, float], pairs: list[tuple[str, str]]) -> np.ndarray:
    """What each term and each pair of the query adds to each post."""
    code = {term: number for number, term in enumerate([*worth, TITLE_END])}
    other = len(code)
    lists = pc.split_pattern(pa.array(posts, pa.large_string()), " ")
    codes = pc.index_in(lists.flatten(), pa.array(code, pa.large_string())).fill_null(other).to_numpy()
    owners = lists.value_parent_indices().to_numpy()

    title_ends, marks = np.zeros(len(posts), int), np.flatnonzero(codes == code[TITLE_END])
    title_ends[owners[marks]] = marks

    gains = [*worth.values()]
    pair_columns = np.zeros((other + 1, other + 1), int)
    for left, right in pairs:
        if left in worth and right in worth:
            pair_columns[code[left], code[right]] = len(gains)
            gains.append(PAIR * (worth[left] + worth[right]))

    singles = np.flatnonzero(codes < len(worth))
    firsts = singles[:-1][(np.diff(singles) == 1) & (np.diff(owners[singles]) == 0)]
    paired = pair_columns[codes[firsts], codes[firsts + 1]]
    places = np.concatenate([singles, firsts[paired > 0]])
    cells = owners[places] * len(gains) + np.concatenate([codes[singles], paired[paired > 0]])
    weights = np.where(places < title_ends[owners[places]], TITLE, 1.0)
    counts = np.bincount(cells, weights, len(posts) * len(gains)).reshape(len(posts), -1)
    return np.array(gains) * _saturated(counts, lists.value_lengths().to_numpy()[:, None])


def _threads(candidates: list[Candidate], scores: np.ndarray, problem: list[int]) -> list[Ranked]:
    """Best first. `problem` lists the columns of `scores` whose terms are about the problem."""
    totals = scores.sum(axis=1)
    members: dict[int, list[int]] = {}
    for index in np.argsort(-totals, kind="stable").tolist():
        members.setdefault(candidates[index].thread_id, []).append(index)
    best = [own[0] for own in members.values()]
    together = np.array([scores[own].max(axis=0) for own in members.values()])
    threads = totals[best] + OTHER_POSTS * (together.sum(axis=1) - totals[best])
    if problem:
        threads[~together[:, problem].any(axis=1)] *= OTHER_PROBLEM
    ranked = map(Ranked, members, (candidates[index].post_id for index in best), threads.tolist())
    return sorted(ranked, key=lambda each: -each.score)


def _saturated(counts: np.ndarray | float, lengths: np.ndarray) -> np.ndarray:
    return counts / (counts + SATURATION * (1 - LENGTH_EFFECT + LENGTH_EFFECT * lengths / USUAL_LENGTH))
