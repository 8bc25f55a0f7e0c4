"""Names that the tagger found and no dictionary holds, as a table that `dictionary add` reads back."""

import csv
import io
from collections.abc import Iterable
from datetime import date
from typing import NamedTuple

EXAMPLES = 3


class Suggestion(NamedTuple):
    name: str
    label: str
    posts: int
    evidence: float  # The sum of the confidences, by which names are ranked.
    first_seen: date | None
    examples: list[str]

    def merged(self, other: "Suggestion") -> "Suggestion":
        """The same whichever is merged into which. Of two spellings, one with capitals is kept."""
        return Suggestion(
            min(self.name, other.name, key=lambda name: (name.islower() or name.isupper(), name)),
            self.label,
            self.posts + other.posts,
            self.evidence + other.evidence,
            min(filter(None, [self.first_seen, other.first_seen]), default=None),
            sorted({*self.examples, *other.examples}, key=lambda example: (-len(example), example))[
                :EXAMPLES
            ],
        )


def to_csv(suggestions: Iterable[Suggestion]) -> bytes:
    table = io.StringIO()
    writer = csv.writer(table)
    writer.writerow(
        ["name", "label", "posts", "confidence", "first_seen", *(f"example{n + 1}" for n in range(EXAMPLES))]
    )
    for name, label, posts, evidence, first_seen, examples in suggestions:
        padded = [*examples, *[""] * EXAMPLES][:EXAMPLES]
        writer.writerow(
            [_inert(name), label, posts, f"{evidence / posts:.2f}", first_seen, *map(_inert, padded)]
        )
    return table.getvalue().encode("utf-8-sig")  # Without the mark, Excel reads another encoding.


def _inert(cell: str) -> str:
    """A spreadsheet would run a cell that starts like a formula."""
    return "'" + cell if cell.startswith(("=", "+", "-", "@")) else cell
