"""Bringing a database up to date with a results folder, reading only the parts that it needs."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from ner import storage
from ner.database import schema
from ner.database.connection import Connection, connect, is_postgres
from ner.database.ids import MOST_FOLDERS, NUMBER_BITS, ROW_BITS
from ner.database.rows import PartFile, read_ahead
from ner.errors import TroubletagError
from ner.storage.manifest import Manifest
from ner.storage.results import Results

Stage = Callable[[Connection, Sequence[PartFile]], None]


class Loaded(NamedTuple):
    """What a load did, and the `posts` and `threads` that the database now holds."""

    parts_read: int
    parts_skipped: int
    posts_written: int
    posts: int
    threads: int


def stage_here(db: Connection, parts: Sequence[PartFile]) -> None:
    for part in parts:
        db.stage(part.id, read_ahead(part))


def check(url: str) -> None:
    """Refuse, before any work, a database that a load would refuse."""
    if is_postgres(url) or storage.stat(url):
        with connect(url) as db:
            schema.version_of(db)


def load(uri: str, url: str, *, replace: bool = False, stage: Stage = stage_here) -> Loaded:
    """Load the results at `uri`, in one transaction. `replace` drops what other folders have given."""
    folder = storage.resolve(uri)
    _finished_parts(folder)  # Before a database is made.
    with connect(url, "create") as db, db.transaction():
        schema.migrate(db)
        files = _finished_parts(folder)  # Again, as this load may have waited for another.
        known = {part_id: rest for part_id, *rest in db.rows("SELECT * FROM parts")}
        folders = {name: part_id >> NUMBER_BITS for part_id, (name, _, _) in known.items()}
        own = folders[folder] if folder in folders else _free_number(folders.values())
        parts = {own << NUMBER_BITS | number: (number, file) for number, file in files.items()}
        due = [
            PartFile(part_id, folder, number, file)
            for part_id, (number, file) in parts.items()
            if known.get(part_id) != [folder, number, file.version]
        ]
        gone = [part_id for part_id in known.keys() - parts if replace or known[part_id][0] == folder]
        read, written = _merge(db, own, due, gone, stage) if due or gone else ([], 0)
        if _finished_parts(folder) != files:
            raise TroubletagError(f"{uri} changed during the load; load it again")
        [totals] = db.rows("SELECT coalesce(sum(posts), 0), coalesce(sum(threads), 0) FROM sources")
    return Loaded(len(read), len(parts.keys() - read), written, *map(int, totals))


def _free_number(taken: Iterable[int]) -> int:
    if free := set(range(MOST_FOLDERS)).difference(taken):
        return min(free)
    raise TroubletagError(f"a database takes {MOST_FOLDERS:,} folders; tag new posts into one that it has")


def _merge(
    db: Connection, folder: int, due: list[PartFile], gone: list[int], stage: Stage
) -> tuple[list[int], int]:
    """Replace the parts that are `due` and drop those that are `gone`. Gives parts read, posts written."""
    db.create_staging()
    db.script("begin")
    read = []
    while due or gone:
        for part_id in [*gone, *(part.id for part in due)]:
            db.rows(f"INSERT INTO stale VALUES ({part_id << ROW_BITS}, {(part_id + 1 << ROW_BITS) - 1})")
            db.rows(f"DELETE FROM parts WHERE part_id = {part_id}")
        for part in due:
            record = "INSERT INTO parts VALUES (:id, :folder, :number, :version)"
            db.rows(record, id=part.id, folder=part.folder, number=part.number, version=part.file.version)
        stage(db, due)
        read += [part.id for part in due]
        db.script("elect", row_bits=ROW_BITS, folder_shift=ROW_BITS + NUMBER_BITS, folder=folder)
        due, gone = _uncovered(db), []
    db.script("outcome", "remove_terms", "remove")
    db.script("add", "indexes", "add_terms", "count_terms", "reparent", "threads")
    return read, db.rows("SELECT count(*) FROM arriving")[0][0]


def _uncovered(db: Connection) -> list[PartFile]:
    """Parts with a shadowed row that has now won. The database knows only that row's key."""
    parts = db.rows(
        f"""SELECT part_id, folder, number FROM parts WHERE part_id IN (
            SELECT post_id >> {ROW_BITS} FROM rivals
            WHERE home = 'shadowed' AND NOT EXISTS (SELECT 1 FROM beaten WHERE post_id = rivals.post_id)
        ) ORDER BY part_id"""
    )
    files = {}
    for folder in {folder for _, folder, _ in parts}:
        try:
            files[folder] = _finished_parts(folder)
        except TroubletagError as error:
            raise TroubletagError(f"{error}, or drop its posts with `troubletag load --replace`") from None
    if lost := [folder for _, folder, number in parts if number not in files[folder]]:
        raise TroubletagError(f"{lost[0]} has changed since it was loaded; load it first")
    return [PartFile(part_id, folder, number, files[folder][number]) for part_id, folder, number in parts]


def _finished_parts(folder: str) -> dict[int, storage.File]:
    results = Results(folder)
    if not storage.stat(results.manifest):
        raise TroubletagError(f"no results at {folder}; give the --output folder of `troubletag tag`")
    manifest = Manifest.from_bytes(storage.read(results.manifest), results.manifest)
    if not manifest.complete or manifest.forgetting:
        raise TroubletagError(f"the run at {folder} is not complete; run `troubletag tag` on it to the end")
    files = results.part_files()
    if missing := manifest.parts.keys() - files:
        raise TroubletagError(
            f"{results.part(min(missing))} is missing; run `troubletag tag` to make it again"
        )
    return dict(sorted(files.items()))
