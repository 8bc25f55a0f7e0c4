"""Tags a 2 GB Posts.xml, a 1 GB gzipped mbox and 100,000 pages; prints time, core use and worker memory.

    python benchmarks/large_inputs.py [--scale 0.01] [--only mbox]

The inputs are made up, in a temporary folder. The mbox's size is that of the gzipped file.
"""

import argparse
import gzip
import random
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from itertools import count, islice
from pathlib import Path
from typing import NamedTuple
from xml.sax.saxutils import quoteattr

import psutil
import pyarrow.dataset

TEMPLATES = (
    "After the update to {system} the wifi on my {machine} drops every {n} minutes.",
    "{program} {n}.0 crashes with error 0x{code:x} when I open a second window.",
    "I tried to reinstall {program} and to boot {system} from a stick, but nothing changed.",
    "The log at /var/log/{code:x}.log says that device {n} timed out.",
    "Does anyone know whether the {machine} needs another driver under {system}?",
    "Remove the cache, start {program} again, and tell us what line {n} of the output says.",
)
NAMES = {
    "system": ("Ubuntu 22.04", "Debian 12", "Windows 11", "Fedora 39", "macOS"),
    "machine": ("ThinkPad T480", "Dell XPS 13", "Raspberry Pi 4", "MacBook Air"),
    "program": ("Firefox", "Thunderbird", "LibreOffice", "VLC", "Steam"),
}


class Usage(NamedTuple):
    seconds: float
    cpu_seconds: float
    worker_bytes: int


def bodies() -> Iterator[list[str]]:
    """Endless posts, each a few paragraphs."""
    rng = random.Random(0)
    sentences = [
        rng.choice(TEMPLATES).format(
            n=rng.randrange(200), code=rng.getrandbits(32), **{key: rng.choice(NAMES[key]) for key in NAMES}
        )
        for _ in range(50_000)
    ]
    while True:
        yield [" ".join(rng.choices(sentences, k=3)) for _ in range(rng.randint(1, 6))]


def as_html(paragraphs: list[str]) -> str:
    return "".join(f"<p>{paragraph}</p>\n" for paragraph in paragraphs)


def write_dump(folder: Path, scale: float) -> int:
    with (folder / "Posts.xml").open("wb") as file:
        file.write(b'<?xml version="1.0" encoding="utf-8"?>\n<posts>\n')
        for n, body in enumerate(bodies()):
            kind = f'PostTypeId="2" ParentId="{n - n % 3}"' if n % 3 else 'PostTypeId="1" Title="Wifi drops"'
            dated = f'CreationDate="2020-01-{n % 28 + 1:02}T10:00:00.000"'
            file.write(f'  <row Id="{n}" {kind} {dated} Body={quoteattr(as_html(body))} />\n'.encode())
            if file.tell() >= 2e9 * scale:
                break
        file.write(b"</posts>\n")
    return n + 1


def write_mbox(folder: Path, scale: float) -> int:
    rng = random.Random(0)
    with (folder / "list.mbox.gz").open("wb") as file, gzip.open(file, "wb", compresslevel=1) as mbox:
        for n, body in enumerate(bodies()):
            # Real headers hold signatures, which hardly compress.
            signature = "\n ".join(rng.randbytes(36).hex() for _ in range(8))
            reply = f"In-Reply-To: <{n - 1}@example.org>\n" if n % 3 else ""
            quote = f"On 1 Jan 2024, User {n - 1} wrote:\n> {body[0]}\n\n" if n % 3 else ""
            text = "\n\n".join(body)
            mbox.write(
                f"From user{n}@example.org Mon Jan  1 10:00:00 2024\nFrom: User {n} <user{n}@example.org>\n"
                f"DKIM-Signature: {signature}\nDate: Mon, 1 Jan 2024 10:00:00 +0000\nSubject: Wifi drops\n"
                f"Message-ID: <{n}@example.org>\n{reply}Content-Type: text/plain; charset=utf-8\n\n"
                f"{quote}{text}\n-- \nUser {n}\n\n".encode()
            )
            if file.tell() >= 1e9 * scale:
                break
    return n + 1


def write_pages(folder: Path, scale: float) -> int:
    pages, per_page = max(int(100_000 * scale), 1), 5
    menu = "".join(f'<li><a href="/viewforum.php?f={n}">Forum {n}</a></li>' for n in range(200))
    numbered = zip(count(), bodies())
    for page in range(pages):
        posts = "".join(
            f'<div id="p{n}" class="post"><div class="postbody"><p class="author">by User {n} '
            '<time datetime="2024-01-01T10:00:00Z">1 Jan</time></p>'
            f'<div class="content">{as_html(body)}</div></div></div>'
            for n, body in islice(numbered, per_page)
        )
        path = folder / str(page // 1000) / f"{page}.html"
        path.parent.mkdir(exist_ok=True)
        path.write_text(
            f'<!DOCTYPE html><html><head><title>Wifi drops</title><link rel="canonical" '
            f'href="https://forum.example/viewtopic.php?t={page}"></head><body id="phpbb"><ul>{menu}</ul>'
            f'<div id="page-body"><h2 class="topic-title">Wifi drops</h2>{posts}</div></body></html>'
        )
    return pages * per_page


def measure(command: list[str]) -> Usage:
    """Samples the process tree, as Spark's workers outlive their parents and so escape `getrusage`."""
    start, cpu, worker_bytes = time.perf_counter(), {}, 0
    driver = psutil.Popen(command, stdout=sys.stderr)
    while driver.poll() is None:
        with suppress(psutil.NoSuchProcess):
            for process in (driver, *driver.children(recursive=True)):
                cpu[process.pid] = sum(process.cpu_times()[:2])
                if process is not driver and "python" in process.name():
                    worker_bytes = max(worker_bytes, process.memory_info().rss)
        time.sleep(0.1)
    if driver.returncode:
        sys.exit(f"{' '.join(command)} failed")
    return Usage(time.perf_counter() - start, sum(cpu.values()), worker_bytes)


def main() -> None:
    writers = {"dump": write_dump, "mbox": write_mbox, "pages": write_pages}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=float, default=1.0, help="a share of the full sizes")
    parser.add_argument("--only", choices=writers)
    arguments = parser.parse_args()

    table = [
        "| Input | Size | Posts written | Posts tagged | Time | Cores busy | Largest worker |",
        "|---" * 7 + "|",
    ]
    for name in [arguments.only] if arguments.only else writers:
        with tempfile.TemporaryDirectory() as scratch:
            source, output = Path(scratch, name), Path(scratch, "out")
            source.mkdir()
            written = writers[name](source, arguments.scale)
            size = sum(path.stat().st_size for path in source.rglob("*.*"))
            usage = measure([sys.executable, "-m", "ner", "tag", str(source), "--output", str(output)])
            tagged = pyarrow.dataset.dataset(output / "posts").count_rows()
        table.append(
            f"| {name} | {size / 1e6:,.0f} MB | {written:,} | {tagged:,} | {usage.seconds:.0f} s "
            f"| {usage.cpu_seconds / usage.seconds:.2f} | {usage.worker_bytes / 1e6:.0f} MB |"
        )
    print("\n".join(table))


if __name__ == "__main__":
    main()
