"""A checkup in words, and as metrics. Every sentence is computed from its figures."""

from collections.abc import Iterator, Mapping
from html import escape
from typing import Any

import numpy as np

from creditstudy.common.errors import count, listed
from creditstudy.display.show import percent, say, show, tiles
from creditstudy.monitoring import thinning
from creditstudy.monitoring.checkup import CHECK, RUNNING, STRAYS, WAIT, Checkup
from creditstudy.monitoring.drift import Drift
from creditstudy.monitoring.outcomes import Outcomes
from creditstudy.study.settings import Window


def summary(c: Checkup, story: Mapping[str, str] = {}) -> None:
    """The opening of a monitoring page: the advice, tiles, and the `story` under its leads."""
    say(headline(c))
    tiles(_figures(c))
    html = "".join(f"<p><strong>{escape(a)}</strong> {escape(b)}</p>" for a, b in story.items())
    show(f'<div class="story">{html}</div>', "\n".join(map(" ".join, story.items())))


def headline(c: Checkup) -> str:
    """The advice, its cause, and what to do next."""
    verb = c.advice.capitalize() + ("" if c.advice in (WAIT, CHECK) else " the model")
    text = f"{verb}: {f'since {c.since}, ' if c.since else ''}{cause(c)}"
    if c.alarmed and not c.finding:
        text += f"; but see {listed(c.alarmed, 3)}, below"
    return " ".join([f"{text}.", *_next_steps(c)])


def cause(c: Checkup) -> str:
    """Why a checkup advises what it does."""
    if c.advice == CHECK:
        return _fault_of_the_file(c)
    known, shifted = c.tested.outcomes, _shifted(c.latest.drift)
    also = f", and {shifted}" if c.latest.drift.matters and not c.latest.booked else ""
    if c.finding == "few rows":
        return f"a batch of {c.rows} is too small to judge the model by"
    if c.finding == "young":
        young = c.counts.marked["young"]
        return (
            f"{young:,} of the {count(young + c.judged, 'loan')} were younger than "
            f"the model's {count(_window(c).months or 0, 'month')} on {c.reading.as_of}{also}"
        )
    if known and c.finding == "perhaps young":
        if c.tested.running > RUNNING:
            return (
                f"{percent(c.tested.running)} of the loans are still running, and those that ended "
                "early are no fair sample"
            )
        return f"{misprediction(known)}, as if the loans were too young to have failed"
    if known and c.finding == "ranking":
        then = known.before[0].value if known.before else known.promised
        return f"its AUC has fallen from {then:.2f} to {known.auc.value:.2f}{also}"
    if known and c.finding == "calibration":
        return f"{misprediction(known)}{also}"
    if c.failing_early and c.finding == "failing early":
        return _failing_early(*c.failing_early)
    if c.finding == "drift":
        if c.advice == "keep":
            return f"{shifted}, but the outcomes show that it still ranks and predicts"
        return f"{shifted}, and too few outcomes are known to show that the points still hold"
    return _no_fault(c)


def _window(c: Checkup) -> Window:
    return c.card.origin.window or Window()


def _shifted(drift: Drift) -> str:
    if not drift.moved:
        return "the scores have shifted"
    return f"“{drift.moved[0]}” has shifted (PSI {drift.shifts[drift.moved[0]].psi:.2f})"


def _fault_of_the_file(c: Checkup) -> str:
    card, reading = c.card, c.reading
    if c.finding == "no dates":
        rule = f"the model judges a loan by its first {count(_window(c).months or 0, 'month')}"
        if reading.lacking:
            return f"{rule}, and the batch has no {listed(reading.lacking)} to do that by"
        return (
            f"{rule}, and {count(c.counts.marked['undated'], 'loan')} have no “{_window(c).booked}”"
        )
    if c.finding == "new outcome":
        return (
            f"“{card.target}” holds new outcomes in "
            f"{count(sum(reading.new.values()), 'row')}: {_named(reading.new) or 'all rare'}"
        )
    if c.finding == "empty column":
        gap, *more = c.latest.gaps
        empty = "blank" if gap.kind == "blank" else "zero, blank or a code"
        text = f"“{gap.column}” is {empty} in {percent(gap.now)} of the rows"
        if not np.isnan(gap.then):
            bound = "at most " if gap.kind == "stuck" and gap.then else ""
            text += f", against {bound}{percent(gap.then)} in training"
        return text + (f"; see also {listed((each.column for each in more), 3)}" if more else "")
    if c.finding == "thinned":
        return (
            "the model was weighted to a population's bad rate, but this batch's is nearer to that "
            "of the thinned training sample"
        )
    return (
        f"{percent(c.latest.referred)} of the applications are referred, most often for "
        f"“{next(iter(c.latest.causes))}”"
    )


def _named(outcomes: Mapping[str, int]) -> str:
    """Without the rarest, which could be a remark about one person."""
    return listed(value for value, rows in outcomes.items() if rows >= STRAYS)


def _no_fault(c: Checkup) -> str:
    known, drift = c.tested.outcomes, c.latest.drift
    if c.since:
        return "the outcomes show no fault in its predictions"
    if not c.card.bands:
        seen = "the outcomes show" if known else "the batch shows"
        return f"{seen} no fault, though the model has no counts to measure drift by"
    if c.booked and known:
        return "these loans, nearly all above the cut-off, show no fault in its predictions"
    if drift.moved and not drift.matters:
        return f"{_shifted(drift)}, but that moves scores by only {drift.reach:.1f} points"
    if slight := [name for name, shift in drift.shifts.items() if shift.excess]:
        psi = drift.shifts[slight[0]].psi
        return f"“{slight[0]}” has shifted (PSI {psi:.3f}), but nothing by enough to matter"
    if known:
        return "neither the applicants nor their outcomes show a change that matters"
    return "the applicants show no change that matters, though outcomes have yet to test it"


def _next_steps(c: Checkup) -> Iterator[str]:
    card = c.card
    steps = {
        "no dates": f"Add the dates, or remove “{card.target}” to check the applicants alone.",
        "new outcome": f"The model's good is {listed(card.good)} and its bad is "
        f"{listed(card.origin.bad)}. Write each as one of those, or blank it out.",
        "empty column": "Mend the feed. If the column is gone for good, rebuild without it.",
        "referrals": "If its units and codes are right, rebuild the model.",
        "thinned": f"Add a column “{thinning.WEIGHT}”: the loans that each row stands for, or 1.",
        "young": "If the outcomes were read later, give that date as `as_of` (--as-of).",
        "failing early": "If the file has all the loans that are still running, look into that "
        "now, and recalibrate once they are old enough on the date of `as_of` (--as-of).",
        "perhaps young": "If they are old enough, give the outcomes' date as `as_of` (--as-of).",
    }
    if c.finding in steps:
        yield steps[c.finding]
    if c.reading.thinned == "yes":
        yield "That takes the batch to be thinned as the training sample was."
    if c.failing_early and c.finding != "failing early":
        yield f"Meanwhile {_failing_early(*c.failing_early)}."


def _failing_early(since: str, so_far: Outcomes) -> str:
    return (
        f"the young loans{f' booked since {since}' if since else ''} are already "
        f"{percent(so_far.actual.value, 1)} bad, where {percent(so_far.expected, 1)} are expected "
        "in the end"
    )


def read(c: Checkup) -> str:
    """How the batch was read."""
    reading = c.reading
    parts = [f"Read {count(c.rows, 'application')}", *reading.notes]
    if reading.excluded:
        parts.append(f"setting aside {reading.excluded:,} more by the study's `exclude`")
    if reading.weight:
        parts.append(f"weighted by “{reading.weight}”")
    if reading.thinned == "yes":
        parts.append("weighted to the population's bad rate as the training sample was")
    return ", ".join(parts)


def ages(c: Checkup) -> Iterator[str]:
    """Which outcomes count, by the loans' ages and by their values."""
    reading, marked, window = c.reading, c.counts.marked, _window(c)
    months = count(window.months or 0, "month")
    if reading.windowed:
        yield (
            f"A loan counts once it is {months} old by “{window.booked}”. On {reading.as_of}, "
            f"{marked['young']:,} were too young."
        )
    elif c.judged and window.booked:
        yield (
            f"Training's loans were at least {months} old. The batch has no “{window.booked}”, so "
            "its outcomes are taken as final."
        )
    elif c.judged and reading.as_of:
        yield f"The model has no window, so the outcomes of {reading.as_of} are taken as final."
    if marked["undated"]:
        yield f"{count(marked['undated'], 'loan')} could not be dated."
    if others := _named(reading.others):
        yield f"These outcomes count as none: {others}."


def misprediction(known: Outcomes) -> str:
    if known.right_overall:
        return "its bad rates are right overall but wrong band by band"
    return (
        f"it expects {percent(known.expected, 1)} bad where {percent(known.actual.value, 1)} were"
    )


def _figures(c: Checkup) -> list[tuple[str, str, str]]:
    found = [
        ("Approved", percent(c.approved), f"of {c.rows:,}; {percent(c.referred, 1)} are referred")
    ]
    if c.card.bands:
        score = c.drift.score
        found.append(("Score PSI", f"{score.psi:.3f}", f"{score.by_chance:.3f} by sampling alone"))
    if known := c.tested.outcomes:
        since = f", since {c.tested.first}" if c.tested.first else ""
        then = f"{known.before[0].value:.3f} in development" if known.before else ""
        found += [(f"AUC{since}", f"{known.auc.value:.3f}", then)] if known.ranked else []
        expected = f"{percent(known.expected, 1)} expected"
        found.append((f"Bad rate{since}", percent(known.actual.value, 1), expected))
    return found


def metrics(c: Checkup) -> dict[str, Any]:
    def keyed(shift: Any) -> dict[str, float]:
        return {"psi": shift.psi, "psi_by_chance": shift.by_chance, "points_moved": shift.points}

    found = {"rows": c.rows, "advice": c.advice, "finding": c.finding, "summary": headline(c)}
    found |= {**keyed(c.drift.score), "approved": c.approved, "referred": c.referred}
    found |= {"since": c.since, "as_of": c.reading.as_of, "excluded_rows": c.reading.excluded}
    found |= {"young_rows": c.counts.marked["young"], "undated_rows": c.counts.marked["undated"]}
    found["referral_causes"] = c.causes
    found["characteristics"] = {name: keyed(shift) for name, shift in c.drift.shifts.items()}
    if c.outcomes:
        found |= outcome_metrics(c.outcomes)
    return found | {"segments": {name: metrics(part) for name, part in c.segments.items()}}


def outcome_metrics(known: Outcomes) -> dict[str, Any]:
    found: dict[str, Any] = {"outcome_rows": known.rows}
    measures = {"auc": known.auc, "gini": known.auc.gini, "ks": known.ks}
    for name, each in (measures | {"actual_bad_rate": known.actual}).items():
        found |= {name: each.value, f"{name}_interval": [each.low, each.high]}
    return found | {"expected_bad_rate": known.expected, "calibration_p": known.p_value}
