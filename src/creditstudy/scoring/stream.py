"""Score a file of any length, a batch at a time, into a CSV that is safe in a spreadsheet."""

import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from creditstudy.errors import StudyError
from creditstudy.scoring.card import Card, load_model
from creditstudy.scoring.decide import decide, find_columns, identifier_name
from creditstudy.table.files import Source


def score_file(model: Path, applications: Path, out: Path) -> Counter[str]:
    """Write `out` whole or not at all. Returns the number of each decision."""
    card = load_model(model)
    source = Source(applications, [card.identifier, *(each.name for each in card.characteristics)])
    if out.exists() and (out.is_dir() or out.samefile(model) or out.samefile(applications)):
        raise StudyError(
            f"--out {out} is {'a folder' if out.is_dir() else 'an input'}. Name a new file."
        )
    where, decisions = find_columns(card, _names(card, source)), Counter[str]()
    out.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=out.parent, prefix=".scoring-") as folder:
        part = Path(folder, "scored.csv")
        with part.open("wb") as file:
            for batch in source.batches():
                scored = _scored(
                    card, batch.select(list(where.values())).rename_columns(list(where))
                )
                pyarrow.csv.write_csv(
                    scored, file, pyarrow.csv.WriteOptions(include_header=not file.tell())
                )
                decisions.update(
                    {
                        c["values"]: c["counts"]
                        for c in pc.value_counts(scored["decision"]).to_pylist()
                    }
                )
        if not decisions:
            raise StudyError(f"{applications.name} has no rows below its header. Export it again.")
        part.replace(out)
    return decisions


def _names(card: Card, source: Source) -> list[str]:
    """A file with no header has the training file's columns, with or without the target."""
    names = source.layout.names
    layouts = [card.header, [name for name in card.header if name != card.target]]
    return next((h for h in layouts if not source.layout.header and len(h) == len(names)), names)


def _scored(card: Card, batch: pa.Table) -> pa.Table:
    results = decide(card, len(batch), batch.column)
    if card.identifier in batch.column_names:
        results = {identifier_name(card, results): batch[card.identifier]} | results
    table = pa.table(results)
    return pa.table([*map(_inert, table.columns)], _inert(pa.array(table.column_names)).to_pylist())


def _inert(cells: Any) -> Any:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    if not (pa.types.is_string(cells.type) or pa.types.is_large_string(cells.type)):
        return cells
    if pc.ascii_ltrim(cells, "=+-@\t\r\n ").equals(cells):  # The usual case, and a quick test.
        return cells
    return pc.replace_substring_regex(cells, r"^(\s*[-=+@]|[\t\r])", r"'\1")
