"""Post extraction beside trafilatura: word F1, post counts and speed, on one core.

python benchmarks/pages.py [FOLDER]      FOLDER holds index.tsv, harvest/ and wcxb/
"""

import csv
import gzip
import json
import re
import sys
import time
import zlib
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from statistics import mean
from typing import NamedTuple
from urllib.parse import urlsplit

import trafilatura

from ner.sources.pages import read_page

DEFAULT_FOLDER = Path(__file__).resolve().parents[2] / "shared" / "data" / "forum_pages"
TURN = 20  # Pages.
EMPTY_SHELLS = re.compile("4145|4147|4278|4314|4607|4802|4838")


class Page(NamedTuple):
    name: str
    url: str
    html: bytes
    reference: list[str]

    @property
    def held_out(self) -> bool:
        """The rules were written from the other sites' pages."""
        return zlib.crc32((urlsplit(self.url).hostname or "").encode()) % 2 == 1


def load(folder: Path) -> list[Page]:
    pages = []
    for row in csv.DictReader((folder / "index.tsv").read_text().splitlines(), delimiter="\t"):
        gold = json.loads((folder / row["file"].replace(".html.gz", ".gold.json")).read_bytes())
        html = gzip.decompress((folder / row["file"]).read_bytes())
        pages.append(Page(row["file"], row["url"], html, gold.get("posts") or [gold.get("main_content", "")]))
    return pages


def word_f1(found: list[str], reference: list[str]) -> float:
    ours, theirs = (Counter(re.findall(r"\w+", " ".join(texts).lower())) for texts in (found, reference))
    return 2 * (ours & theirs).total() / (ours.total() + theirs.total() or 1)


def with_profiles(page: Page) -> list[str]:
    return [post.text for post in read_page(page.html, url=page.url, keep_quotes=True)]


def without_profiles(page: Page) -> list[str]:
    return [post.text for post in read_page(page.html, url=page.url, keep_quotes=True, profiles=())]


def with_trafilatura(page: Page) -> list[str]:
    return [trafilatura.extract(page.html, url=page.url) or ""]


def run(
    extractors: list[Callable[[Page], list[str]]], pages: list[Page]
) -> tuple[list[dict[str, list[str]]], list[float]]:
    """Each extractor's texts and CPU seconds. They take turns, so that a busy spell slows all alike."""
    texts: list[dict[str, list[str]]] = [{} for _ in extractors]
    seconds = [0.0 for _ in extractors]
    for extract in extractors:
        extract(pages[0])
    for start in range(0, len(pages), TURN):
        for index, extract in enumerate(extractors):
            began = time.process_time()
            texts[index] |= {page.name: extract(page) for page in pages[start : start + TURN]}
            seconds[index] += time.process_time() - began
    return texts, seconds


def row(label: str, pages: list[Page], ours: dict[str, list[str]], peer: dict[str, list[str]]) -> str:
    def f1(texts: dict[str, list[str]], *halves: bool) -> str:
        return f"{mean(word_f1(texts[p.name], p.reference) for p in pages if p.held_out in halves):.3f}"

    exact = sum(len(ours[page.name]) == len(page.reference) for page in pages)
    counts = f"{exact} of {len(pages)}" if label.startswith("harvest") else ""
    cells = [label, f1(ours, False, True), f1(ours, False), f1(ours, True), counts, f1(peer, False, True)]
    return f"| {' | '.join(cells)} |"


def main(folder: Path) -> None:
    pages = load(folder)
    harvest = [page for page in pages if page.name.startswith("harvest")]
    wcxb = [page for page in pages if page.name.startswith("wcxb") and not EMPTY_SHELLS.search(page.name)]
    (ours, peer), (our_time, peer_time) = run([with_profiles, with_trafilatura], pages)
    [general], [general_time] = run([without_profiles], pages)

    print("| Pages | Word F1 | Development sites | Held-out sites | Exact post count | trafilatura |")
    print("|---|---|---|---|---|---|")
    print(row("harvest", harvest, ours, peer))
    print(row("harvest, profiles off", harvest, general, peer))
    print(row(f"wcxb, {len(wcxb)} pages", wcxb, ours, peer))
    print(row("wcxb, profiles off", wcxb, general, peer))
    print(f"\ntrafilatura {trafilatura.__version__}: {len(pages) / peer_time:.1f} pages/s")
    for label, seconds in (("troubletag", our_time), ("profiles off", general_time)):
        print(f"{label}: {len(pages) / seconds:.1f} pages/s, {peer_time / seconds:.1f} times as fast")


if __name__ == "__main__":
    main(Path(sys.argv[1]) if len(sys.argv) > 1 else DEFAULT_FOLDER)
