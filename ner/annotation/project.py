"""An annotation project: a folder with a label store, a pool of posts, and the models learned so far."""

import random
from collections.abc import Collection, Sequence
from importlib.resources import files
from pathlib import Path
from typing import Self

from ner import storage
from ner.annotation import queue
from ner.annotation.accounts import Accounts
from ner.annotation.labels import Labels, Task, add_class, record
from ner.annotation.pool import Pool, Sentence, sample_posts, write_posts
from ner.annotation.rounds import DONE, Rounds
from ner.annotation.selection import checked_measure
from ner.annotation.store import FILE_NAME, Options, Store, now
from ner.bundle import Bundle
from ner.entity import LABELS
from ner.errors import TroubletagError
from ner.sources import Reader, ReadOptions
from ner.tagger import Tagger, read_bundle
from ner.training.adapting import classes_of, with_class_names
from ner.training.examples import Example, write_examples

IMPORTED = "(imported)"  # No account can have this name.
PARTS = ("all", "train", "held-out")


class Project:
    def __init__(self, folder: str | Path) -> None:
        if not self.exists(folder):
            raise TroubletagError(f"{folder} holds no project; start one with `troubletag annotate`")
        self.store = Store(folder)
        self.accounts, self.labels, self.rounds = Accounts(self.store), Labels(self.store), Rounds(self.store)
        self.model_path = self.store.folder / "model.bundle"

    @staticmethod
    def exists(folder: str | Path) -> bool:
        has_store = Path(folder, FILE_NAME).expanduser().exists()
        return has_store and bool(Store(folder).rows("SELECT 1 FROM rounds LIMIT 1"))

    @classmethod
    def create(
        cls,
        folder: str | Path,
        inputs: Sequence[str],
        *,
        read: ReadOptions | None = None,
        model: str | None = None,
        options: Options | None = None,
    ) -> Self:
        """Draw a pool and a held-out set from a corpus or from tagged results, and queue the first batch."""
        if cls.exists(folder):
            raise TroubletagError(f"{folder} holds a project already; open it, or give a new folder")
        options, base = _checked(options or Options()), read_bundle(model)
        tagger, store = Tagger(Bundle.from_bytes(base)), Store(folder)
        for name in ("base.bundle", "model.bundle"):
            if (store.folder / name).exists() and (store.folder / name).read_bytes() != base:
                raise TroubletagError(f"{folder} holds another {name}; give a new folder for the project")

        posts = sample_posts(inputs, Reader(read, read_file=storage.read), options.pool, options.seed)
        pool = Pool(posts)
        if not pool.texts:
            raise TroubletagError(f"{' '.join(inputs)} holds no sentences; check --text-column")
        held_out = queue.guessed(tagger, _draw_held_out(pool, options))
        first = queue.next_batch(pool, tagger.bundle, options, [each.text for each in held_out])

        write_posts(posts, store.pool_path)
        _write_files(store.folder, base)
        with store.writing() as db:
            db.executemany("INSERT INTO options VALUES (?, ?)", options._asdict().items())
            for name in sorted(classes_of(tagger.bundle), key=lambda name: (*LABELS, name).index(name)):
                add_class(db, name)
            queue.enqueue(db, held_out, options.overlap, held_out=True)
            queue.enqueue(db, queue.guessed(tagger, first), options.overlap)
            db.execute(
                "INSERT INTO rounds VALUES (0, ?, 0, ?, '', 0, ?, NULL)",
                [now(), DONE, queue.held_out_guesses(db)],
            )
        return cls(folder)

    def next(self, account: str, besides: Collection[int] = ()) -> Task | None:
        """Lease a sentence to the account, and start a round if the queue is low."""
        self.rounds.start_if_due()
        return self.labels.lease(account, besides)

    def enqueue(self, sentences: Sequence[Sentence]) -> int:
        """Queue sentences that were chosen elsewhere, and return how many were new."""
        overlap = self.store.options().overlap
        with self.store.writing() as db:
            return queue.enqueue(db, sentences, overlap)

    def import_labels(self, examples: Sequence[Example]) -> int:
        """Add all of them and their classes, or none. Returns how many texts got a new label."""
        latest = {each.text: each for each in with_class_names(examples, self.labels.classes())}
        current = {each.example.text: each.example.spans for each in self.labels.labelled()}
        changed = [each for text, each in latest.items() if current.get(text) != each.spans]
        with self.store.writing() as db:
            for name in dict.fromkeys(span.label for each in changed for span in each.spans):
                add_class(db, name)
            queue.enqueue(db, [Sentence(each.text, each.id) for each in changed])
            for each in changed:
                # With a place in the queue, they would put later batches behind the whole held-out set.
                query = "UPDATE sentences SET place = 0 WHERE text = ? RETURNING id"
                [[sentence]] = db.execute(query, [each.text]).fetchall()
                record(db, IMPORTED, sentence, each.spans)
        return len(changed)

    def export(self, format: str = "jsonl", part: str = "all") -> bytes:
        if part not in PARTS:
            raise TroubletagError(f"there is no part {part!r}; give one of {', '.join(PARTS)}")
        chosen = [each for each in self.labels.labelled() if part in ("all", PARTS[1 + each.held_out])]
        notes = [{"account": each.account, "time": each.time, "held_out": each.held_out} for each in chosen]
        return write_examples([each.example for each in chosen], format, notes)

    def base(self) -> Bundle:
        """The project's own copy of the bundle that it began with. Every round adapts this one."""
        return Bundle.from_bytes(storage.read(str(self.store.folder / "base.bundle")))

    def bundle(self, number: int | None = None) -> bytes:
        """The model of a round, or else the one in use."""
        made = [each for [each] in self.store.rows("SELECT number FROM rounds WHERE labels IS NOT NULL")]
        if number not in (None, *made):
            raise TroubletagError(f"round {number} made no model; the latest that did is {max(made)}")
        number = self.rounds.in_use() if number is None else number
        [[stored]] = self.store.rows("SELECT crf FROM rounds WHERE number = ?", number)
        if stored is None:
            return storage.read(str(self.store.folder / "base.bundle"))
        base, added = self.base(), Bundle.from_bytes(stored)
        model = base.with_sections("crf", base.sections("crf") | added.sections("crf"))
        return Bundle(model.meta | {"made": added.meta["made"]}, model.arrays).to_bytes()

    def guidelines(self) -> str:
        own = self.store.folder / "guidelines.txt"
        return (own if own.exists() else _GUIDELINES).read_bytes().decode("utf-8-sig", "replace")


_GUIDELINES = files(__package__) / "guidelines.txt"


def _checked(options: Options) -> Options:
    checked_measure(options.measure)
    if not 0 <= options.overlap <= 1:
        raise TroubletagError(f"the overlap cannot be {options.overlap}; give a share from 0 to 1")
    for name, least in {"pool": 1, "batch": 1, "held_out": 0, "seed": 0}.items():
        if getattr(options, name) < least:
            raise TroubletagError(f"{name} cannot be {getattr(options, name)}; give at least {least}")
    return options


def _draw_held_out(pool: Pool, options: Options) -> list[Sentence]:
    """A small pool gives up at most a quarter."""
    count = min(options.held_out, len(pool.texts) // 4)
    return [pool.sentence(each) for each in random.Random(options.seed).sample(range(len(pool.texts)), count)]


def _write_files(folder: Path, base: bytes) -> None:
    contents = {"base.bundle": base, "model.bundle": base}
    if not (folder / "guidelines.txt").exists():
        contents["guidelines.txt"] = _GUIDELINES.read_bytes()
    for name, data in contents.items():
        storage.write(str(folder / name), data)
