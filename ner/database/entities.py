"""What the database knows of one entity, and of all."""

from ner.database.connection import Connection
from ner.database.filters import folded
from ner.database.records import Name, Overview, Profile

ROWS = 30
_OWN = "FROM mentions WHERE name = :name AND label = :label"


def read_profile(db: Connection, name: str, label: str | None) -> Profile | None:
    known = db.rows(
        """SELECT label, name, mentions, posts FROM entities WHERE lower(name) = :folded
        ORDER BY name = :name DESC, posts DESC, name, label""",
        name=name,
        folded=folded(name),
    )
    entity = next((row for row in known if label in (None, row[0])), None)
    if entity is None:
        return None

    def rows(sql: str) -> list[tuple]:
        return db.rows(sql, label=entity[0], name=entity[1])

    versions = rows(
        f"""SELECT version, count(DISTINCT post_id) {_OWN} AND version IS NOT NULL
        GROUP BY version ORDER BY 2 DESC, 1 LIMIT {ROWS}"""
    )
    errors = rows(
        f"""SELECT min(text), count(DISTINCT post_id) FROM attribute_values
        WHERE attribute = 'error_message' AND post_id IN (SELECT post_id {_OWN})
        GROUP BY coalesce(signature, text) ORDER BY 2 DESC, 1 LIMIT {ROWS}"""
    )
    related = rows(
        f"""SELECT label, name, count(DISTINCT post_id) FROM mentions
        WHERE name <> :name AND post_id IN (SELECT post_id {_OWN})
        GROUP BY label, name ORDER BY 3 DESC, 2, 1 LIMIT {ROWS}"""
    )
    months = rows(
        f"""SELECT substr(CAST(created AS text), 1, 7), count(*)
        FROM (SELECT post_id {_OWN}) AS own JOIN posts USING (post_id)
        WHERE created IS NOT NULL GROUP BY 1 ORDER BY 1"""
    )
    return Profile._make((*entity, versions, errors, _named(related), months))


def read_overview(db: Connection) -> Overview:
    sources = db.rows("SELECT source, threads, posts FROM sources ORDER BY threads DESC, source")
    entities = db.rows(
        f"""SELECT label, name, posts FROM (
            SELECT *, row_number() OVER (PARTITION BY label ORDER BY posts DESC, name) AS place FROM entities
        ) AS ranked WHERE place <= {ROWS} ORDER BY posts DESC, name, label"""
    )
    return Overview(
        posts=sum(posts for _, _, posts in sources),
        threads=sum(threads for _, threads, _ in sources),
        sources=[(source, threads) for source, threads, _ in sources],
        entities=_named(entities),
    )


def _named(rows: list[tuple]) -> list[tuple[Name, int]]:
    return [(Name(label, name), count) for label, name, count in rows]
