"""What a study's data keeps of its loans' history, for charts, findings and monitoring."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from creditstudy.common.arrays import Array
from creditstudy.common.few import with_the_largest
from creditstudy.data.history import History, suggested_window
from creditstudy.data.rows import Rows
from creditstudy.study.settings import Window

MOST_PERIODS = 30  # In a chart of vintages.


@dataclass(frozen=True)
class Timeline:
    """`window` has what was found filled in, and no `booked` if the file has no such date."""

    window: Window
    vintages: pd.DataFrame  # By period: rows, the shares with no outcome and young, the bad rate.
    booked: pd.Series  # Of the training rows.
    failed_later: Array  # Likewise.
    declined: Array  # Of the rows with no outcome: those not known to be loans.
    running: float  # Of the loans that are old enough, the share set aside as still running.
    unexplained: float  # As in History.
    first_young: str  # The date of the earliest loan that is too young.
    unread: str
    suggestion: str  # A window to set.


def timeline(
    past: History, used: Array, training: Array, unjudged: Array, everyone: Rows, rare: int
) -> Timeline:
    waiting = np.count_nonzero(unjudged & past.running & ~past.young & ~past.undated)
    loans = past.young | past.undated | past.running
    earliest = past.booked[past.young].min()
    return Timeline(
        window=past.window,
        vintages=_vintages(past, used | unjudged, everyone, rare),
        booked=past.booked[training].reset_index(drop=True),
        failed_later=past.failed_later[training],
        declined=~loans[unjudged],
        running=waiting / (waiting + np.count_nonzero(used)),
        unexplained=past.unexplained,
        first_young="" if pd.isna(earliest) else f"{earliest:%Y-%m}",
        unread=past.unread,
        suggestion=suggested_window(past),
    )


def _vintages(past: History, counted: Array, everyone: Rows, rare: int) -> pd.DataFrame:
    """By month, quarter or year, whichever gives few enough. No rate is that of a few people."""
    counted = counted & past.booked.notna().to_numpy()
    y, weight = np.where(past.young, past.written, past.y)[counted], everyone.weight[counted]
    rows = pd.DataFrame({"rows": 1, "no outcome": past.written[counted] < 0})
    rows["people"] = 1 if everyone.heads is None else everyone.heads[counted]
    rows["ended"] = rows["people"] * (y >= 0)
    rows["young"] = past.young[counted]
    rows["bad"], rows["judged"] = weight * (y == 0), weight * (y >= 0)
    for length in "MQY":
        sums = rows.groupby(past.booked[counted].dt.to_period(length).array).sum()
        if len(sums) <= MOST_PERIODS:
            break
    shares = sums[["no outcome", "young"]].div(sums["rows"], axis=0)
    together = sums.groupby(with_the_largest(sums["ended"].to_numpy(), rare)).transform("sum")
    shares["bad rate"] = (together["bad"] / together["judged"]).mask(sums["ended"].round(6) < rare)
    return pd.concat([sums["rows"], shares], axis=1)[sums["people"].round(6) >= rare]
