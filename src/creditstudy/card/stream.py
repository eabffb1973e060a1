"""Score a file of any length, a batch at a time, into a CSV that is safe in a spreadsheet."""

import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from creditstudy.card.card import Card
from creditstudy.card.reasons import UNREADABLE
from creditstudy.card.stored import load_model
from creditstudy.errors import StudyError
from creditstudy.read.files import Source
from creditstudy.read.numbers import Spellings, is_typed


def score_file(model: Path, applications: Path, out: Path, sheet: str = "") -> str:
    """Write `out` whole or not at all. Returns a line that says what was done."""
    card = load_model(model)
    expected = [card.identifier, *(each.name for each in card.characteristics)]
    source, decisions = Source(applications, expected, sheet), Counter[str]()
    if out.exists() and (out.is_dir() or out.samefile(model) or out.samefile(applications)):
        raise StudyError(
            f"--out {out} is {'a folder' if out.is_dir() else 'an input'}. Name a new file."
        )
    where = card.find_columns(_names(card, source))
    out.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=out.parent, prefix=".scoring-") as folder:
        part = Path(folder, "scored.csv")
        with part.open("wb") as file:
            for batch in source.batches():
                needed = batch.select(list(where.values())).rename_columns(list(where))
                scored = _scored(card, needed)
                options = pyarrow.csv.WriteOptions(include_header=not file.tell())
                pyarrow.csv.write_csv(scored, file, options)
                counts = pc.value_counts(scored["decision"]).to_pylist()
                decisions.update({count["values"]: count["counts"] for count in counts})
        if not decisions:
            raise StudyError(f"{applications.name} has no rows below its header. Export it again.")
        part.replace(out)
    each = ", ".join(f"{decisions[name]:,} {name}" for name in ("approve", "decline", "refer"))
    return ", ".join([f"Scored {decisions.total():,} applications ({each})", *source.skipped()])


def _check_decimals(card: Card, batch: pa.Table) -> None:
    """In a file with the other decimal mark, 35.000 would be misread without complaint."""
    numeric = [c for c in card.characteristics if c.numeric and not is_typed(batch[c.name])]
    spelled = [Spellings(batch[c.name][:5000].combine_chunks()) for c in numeric]
    seen = [(c, s.digits, s.evidence()) for c, s in zip(numeric, spelled, strict=True)]
    ours = sum(evidence[c.decimal].sum() for c, _, evidence in seen)
    other = sum(evidence["," if c.decimal == "." else "."].sum() for c, _, evidence in seen)
    for c, digits, evidence in seen:
        if other > ours and evidence["?"].any():
            raise StudyError(
                f"{digits[int(evidence['?'].argmax())]} in “{c.name}” is ambiguous: the model's "
                f"decimal mark is “{c.decimal}”, but this file uses the other. Save it as the "
                "training file was."
            )


def _names(card: Card, source: Source) -> list[str]:
    """A file with no header has the training file's columns, with or without the target."""
    names = source.layout.names
    layouts = [list(card.header), [name for name in card.header if name != card.target]]
    return next((h for h in layouts if not source.layout.header and len(h) == len(names)), names)


def _scored(card: Card, batch: pa.Table) -> pa.Table:
    results = card.decide(batch.column, len(batch))
    if pc.any(pc.match_substring(results["flags"], UNREADABLE)).as_py():
        _check_decimals(card, batch)
    if card.identifier in batch.column_names:
        results = {card.identifier_beside(results): batch[card.identifier]} | results
    table = pa.table(results)
    return pa.table([*map(_inert, table.columns)], _inert(pa.array(table.column_names)).to_pylist())


def _inert(cells: Any) -> Any:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    if not (pa.types.is_string(cells.type) or pa.types.is_large_string(cells.type)):
        return cells
    if pc.ascii_ltrim(cells, "=+-@\t\r\n ").equals(cells):  # The usual case, and a quick test.
        return cells
    return pc.replace_substring_regex(cells, r"^(\s*[-=+@]|[\t\r])", r"'\1")
