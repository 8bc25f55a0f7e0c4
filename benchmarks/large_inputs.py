"""Tags inputs that strain the job, and prints time, core use and peak memory. Entities only.

    python benchmarks/large_inputs.py [--scale 0.01] [--only mbox] [--inputs FOLDER]

dump     a 2 GB Posts.xml
mbox     an mbox that is 1 GB when gzipped
pages    100,000 saved pages
words    12 million words that never repeat, beside a tenth of them
skewed   one gzip of 500,000 posts among 100 small files, beside a tenth of that

All are made up. `--inputs` keeps them for the next run.
"""

import argparse
import gzip
import random
from collections.abc import Iterator
from functools import partial
from itertools import count, islice
from pathlib import Path
from xml.sax.saxutils import quoteattr

import numpy as np
import orjson
from job_usage import inputs_folder, made, tag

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


def write_dump(folder: Path, scale: float) -> None:
    with (folder / "Posts.xml").open("wb") as file:
        file.write(b'<?xml version="1.0" encoding="utf-8"?>\n<posts>\n')
        for n, body in enumerate(bodies()):
            kind = f'PostTypeId="2" ParentId="{n - n % 3}"' if n % 3 else 'PostTypeId="1" Title="Wifi drops"'
            dated = f'CreationDate="2020-01-{n % 28 + 1:02}T10:00:00.000"'
            file.write(f'  <row Id="{n}" {kind} {dated} Body={quoteattr(as_html(body))} />\n'.encode())
            if file.tell() >= 2e9 * scale:
                break
        file.write(b"</posts>\n")


def write_mbox(folder: Path, scale: float) -> None:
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


def write_pages(folder: Path, scale: float) -> None:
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


def write_words(folder: Path, scale: float) -> None:
    """Ten random letters make a word, and fifty words a post."""
    rng = np.random.default_rng(0)
    with (folder / "words.jsonl").open("wb") as file:
        for n in range(int(240_000 * scale)):
            letters = rng.integers(ord("a"), ord("z") + 1, (50, 11), np.uint8)
            letters[:, -1] = ord(" ")
            file.write(b'{"id": %d, "text": "%s"}\n' % (n, letters.tobytes()))


def write_skewed(folder: Path, scale: float) -> None:
    lines = (orjson.dumps({"id": n, "text": body[0]}) + b"\n" for n, body in enumerate(bodies()))
    for number, posts in enumerate([int(500_000 * scale), *[20] * 100]):
        (folder / f"{number}.jsonl.gz").write_bytes(gzip.compress(b"".join(islice(lines, posts)), 1))


def main() -> None:
    writers = {
        "dump": write_dump,
        "mbox": write_mbox,
        "pages": write_pages,
        "words": write_words,
        "skewed": write_skewed,
    }
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--scale", type=float, default=1.0, help="a share of the full sizes")
    parser.add_argument("--only", nargs="+", choices=writers, default=list(writers))
    parser.add_argument("--inputs", type=Path)
    arguments = parser.parse_args()

    print("| Input | Time | |\n|---|---|---|")
    with inputs_folder(arguments.inputs) as folder:
        for name in arguments.only:
            for share in (0.1, 1) if name in ("words", "skewed") else (1,):
                scale = share * arguments.scale
                source = made(folder / f"{name}-{scale:g}", partial(writers[name], scale=scale))
                tag(f"{name}, {scale:g} of full size", source)


if __name__ == "__main__":
    main()
