"""Names that the tagger found and no dictionary holds, as a table that `dictionary add` reads back."""

import csv
import io
from collections import Counter
from collections.abc import Iterable
from datetime import date
from typing import NamedTuple

EXAMPLES = 3


class Suggestion(NamedTuple):
    name: str
    posts: int
    evidence: Counter[str]  # For each class, the sum of the confidences.
    first_seen: date | None
    examples: list[str]

    @property
    def label(self) -> str:
        return max(sorted(self.evidence), key=self.evidence.__getitem__)

    def merged(self, other: "Suggestion") -> "Suggestion":
        """The same whichever is merged into which. Of two spellings, one with capitals is kept."""
        longest_first = sorted({*self.examples, *other.examples}, key=lambda each: (-len(each), each))
        return Suggestion(
            min(self.name, other.name, key=lambda name: (name.islower() or name.isupper(), name)),
            self.posts + other.posts,
            self.evidence + other.evidence,
            min(filter(None, [self.first_seen, other.first_seen]), default=None),
            longest_first[:EXAMPLES],
        )


def to_csv(suggestions: Iterable[Suggestion]) -> bytes:
    table = io.StringIO()
    writer = csv.writer(table)
    writer.writerow(
        ["name", "label", "posts", "confidence", "first_seen", *(f"example{n + 1}" for n in range(EXAMPLES))]
    )
    for each in suggestions:
        confidence = f"{each.evidence.total() / each.posts:.2f}"
        examples = map(_inert, [*each.examples, *[""] * EXAMPLES][:EXAMPLES])
        writer.writerow([_inert(each.name), each.label, each.posts, confidence, each.first_seen, *examples])
    return table.getvalue().encode("utf-8-sig")  # Without the mark, Excel reads another encoding.


def _inert(cell: str) -> str:
    """A spreadsheet would run a cell that starts like a formula."""
    return "'" + cell if cell.startswith(("=", "+", "-", "@")) else cell
