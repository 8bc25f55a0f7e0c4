"""Hits as a CSV file that a spreadsheet shows as text."""

import csv
import io
from collections.abc import Iterable

from ner.database import Hit

_COLUMNS = "title", "url", "source", "thread", "created", "setup", "symptom", "error", "fix"


def hits_as_csv(hits: Iterable[Hit]) -> bytes:
    lines = io.StringIO()
    writer = csv.writer(lines, quoting=csv.QUOTE_ALL)
    writer.writerow(_COLUMNS)
    for hit in hits:
        day, setup = hit.created and hit.created.date(), ", ".join(map(str, hit.setup))
        cells = hit._asdict() | {"created": day, "setup": setup}
        writer.writerow(_inert(str(cells[column] or "")) for column in _COLUMNS)
    return lines.getvalue().encode("utf-8-sig")  # Excel takes it for UTF-8 only with the mark.


def _inert(cell: str) -> str:
    """Spreadsheets run a cell that starts like a formula."""
    return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) else cell
