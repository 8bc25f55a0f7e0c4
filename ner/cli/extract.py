"""`troubletag extract`: the posts that the tag job would read, as JSON Lines."""

import os
import sys
from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ner.cli.reading import with_read_options
from ner.errors import TroubletagError

if TYPE_CHECKING:
    from ner.sources import Batch, Reader


@with_read_options
def extract(
    inputs: Annotated[
        list[str], typer.Argument(metavar="FILE...", help="Files, folders, globs or s3:// URIs.")
    ],
    read: dict[str, Any],
) -> None:
    """Print the posts in files as JSON Lines, without Spark. Rejects go to standard error."""
    import orjson

    from ner import storage
    from ner.sources import Reader, ReadOptions

    reader = Reader(ReadOptions.parse(read), read_file=storage.read)
    counts: Counter[str] = Counter()
    try:
        for uri, (posts, rejects) in _batches(reader, inputs):
            name = os.fsencode(uri).decode(errors="replace")
            lines = (orjson.dumps(post | {"input": name}) + b"\n" for post in posts.to_pylist())
            sys.stdout.buffer.writelines(lines)
            counts["posts"] += len(posts)
            for reject in rejects:
                counts[reject.kind] += 1
                print(
                    f"{name if name.isprintable() else repr(name)}: {reject.position}: {reject.reason}",
                    file=sys.stderr,
                )
        sys.stdout.flush()
    except BrokenPipeError:  # As after `| head`. Python would meet it again when it flushes on exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return

    rejected = counts["record"] + counts["unreadable"]
    print(
        f"posts: {counts['posts']:,}, rejected: {rejected:,}, skipped: {counts['skipped']:,}", file=sys.stderr
    )
    if counts["unreadable"] or (rejected and not counts["posts"]):
        raise typer.Exit(1)


def _batches(reader: "Reader", inputs: list[str]) -> Iterator[tuple[str, "Batch"]]:
    from ner import storage

    def is_known(file: storage.File) -> bool:
        with storage.open(file) as stream:
            return reader.check(stream, file.uri)

    files: dict[storage.File, None] = {}
    for pattern in inputs:
        found = storage.find(pattern)
        if not any(map(is_known, found)):
            raise TroubletagError(f"{pattern} is in no known format; name its format with --format")
        files |= dict.fromkeys(found)
    for file in files:
        with storage.open(file) as stream:
            yield from ((file.uri, batch) for batch in reader.read(stream, file.uri))
