"""Score a file of any length, a batch at a time."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from creditstudy.card.reasons import referrals
from creditstudy.card.sinks import sink_for
from creditstudy.card.stored import load_model
from creditstudy.errors import StudyError, count
from creditstudy.output import check_out, replacing


def score_file(
    model: Path,
    applications: Path,
    out: Path,
    id: Sequence[str] = (),
    explain: bool = False,
    **reading: str,
) -> str:
    """Write `out` whole or not at all. Returns an account of what was done."""
    card = load_model(model)
    check_out(out, model, applications)
    write, intake = sink_for(out), card.intake(applications, **reading)
    carried = card.carried(intake, id)
    decisions, causes = Counter[str](), Counter[str]()

    def scored() -> Iterator[pa.Table]:
        for batch in intake:
            table = card.results(batch, carried, explain)
            counts = pc.value_counts(table["decision"]).to_pylist()
            decisions.update({each["values"]: each["counts"] for each in counts})
            causes.update(referrals(card.characteristics, batch.answers))
            if not decisions:
                raise StudyError(
                    f"{applications.name} has no rows below its header. Export it again."
                )
            yield table

    with replacing(out) as part:
        write(scored(), part)
    each = ", ".join(f"{decisions[name]:,} {name}" for name in ("approve", "decline", "refer"))
    done = ", ".join(
        [f"Scored {count(decisions.total(), 'application')} ({each})", *intake.notes()]
    )
    lines = [f"{done}: {out}"]
    lines += [f"  {rows:,} referred for {cause}" for cause, rows in causes.most_common(3)]
    if 2 * max(causes.values(), default=0) > decisions.total():
        lines.append(
            "Check that this column has the units, codes and spelling that training had, and that "
            "--decimal and --encoding are right."
        )
    return "\n".join(lines)
