"""All that one batch says of a table of points, and what to do about it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from creditstudy.card.card import Card
from creditstudy.common.few import FEW
from creditstudy.monitoring import changes, feeds
from creditstudy.monitoring.counts import Counts, guests_among
from creditstudy.monitoring.drift import LARGE, Drift
from creditstudy.monitoring.outcomes import LEVEL, Outcomes

MANY_REFERRED = 0.2
FEWEST = FEW  # Rows, for a finding or for any figure of outcomes.
ENOUGH = 50  # Rows, for the lack of a finding to mean anything.
OLD_ENOUGH = 100  # Loans, to speak for a batch whose others are too young.
CONVINCING = 100  # Rows of each outcome, to outweigh drift.
BOOKED = 0.95  # Where so many rows with outcomes pass, they are the loans that were granted.
STRAYS = 5  # Fewer rows with a new outcome are slips.
NEW_SHARE = 0.05  # Of the bad rows. So few with a new outcome would change no advice.
COLLAPSED = 1 / 3  # A bad rate below this share of the expected is more likely youth than luck.
RUNNING = 1 / 3  # If so many loans still run, the others are the early endings.

CHECK, WAIT = "check the file", "wait"
ADVICE = {
    "few rows": WAIT,
    "no dates": CHECK,
    "new outcome": CHECK,
    "empty column": CHECK,
    "referrals": CHECK,
    "thinned": CHECK,
    "young": WAIT,
    "perhaps young": WAIT,
    "ranking": "rebuild",
    "calibration": "recalibrate",
    "failing early": WAIT,
    "drift": "recalibrate",
    "": "keep",
}


@dataclass
class Reading:
    """What came to light as the file was read."""

    notes: list[str] = field(default_factory=list)  # On its sheet and layout.
    weight: str = ""  # The column of weights, if it has one.
    thinned: str = ""  # "yes" if it was weighted as the training sample was; or "perhaps".
    excluded: int = 0  # Rows set aside by the study's `exclude`.
    by: str = ""
    as_of: str = ""  # As stated, or as the window took it.
    windowed: bool = False  # Whether the loans' ages were checked.
    lacking: list[str] = field(default_factory=list)  # Columns that the window needs.
    others: dict[str, int] = field(default_factory=dict)  # Outcomes that count as none.
    new: dict[str, int] = field(default_factory=dict)  # Those that training never saw.
    bad_rows: int = 0  # As written, whatever their age.


@dataclass(repr=False)
class Checkup:
    counts: Counts
    reading: Reading = field(default_factory=Reading)
    segments: dict[str, "Checkup"] = field(default_factory=dict)
    periods: dict[str, Counts] = field(default_factory=dict)  # Oldest first.
    apart: bool = False  # A segment other than a period, which differs from the whole by nature.
    first: str = ""  # For the latest periods of a batch, the one that they start with.
    guests: Sequence[Counts] = ()  # Other parts, whose few outcomes are counted with this one's.

    def __repr__(self) -> str:
        return f"<{self.rows:,} applications: {self.advice}>"

    @property
    def card(self) -> Card:
        return self.counts.card

    @property
    def rows(self) -> int:
        return int(self.counts.rows.sum())

    @property
    def judged(self) -> int:
        """The rows whose outcome counts."""
        return int(self.counts.rows[:2].sum())

    @property
    def approved(self) -> float:
        return self.counts.approved

    @property
    def referred(self) -> float:
        return self.counts.referred

    @property
    def causes(self) -> dict[str, float]:
        """The share of applications that each flag is raised for, commonest first."""
        return {c: n / self.counts.weight.sum() for c, n in self.counts.causes.most_common()}

    @cached_property
    def drift(self) -> Drift:
        return Drift(self.counts)

    @cached_property
    def outcomes(self) -> Outcomes | None:
        return Outcomes(sum(self.guests, self.counts)) if self.judged >= FEWEST else None

    @cached_property
    def gaps(self) -> list[feeds.Gap]:
        return [] if self.apart else feeds.gaps(self.counts, self.drift, self._picked)

    @property
    def booked(self) -> bool:
        """Whether the rows are granted loans, which must differ from training's applicants."""
        return self._picked and self.judged + self.counts.marked["young"] >= FEWEST

    @property
    def _picked(self) -> bool:
        below = [band for band in self.card.bands if (band.up_to or np.inf) < self._cutoff]
        passed = self.counts.weight[:, self.counts.points >= self._cutoff].sum()
        return bool(below and passed >= BOOKED * self.counts.weight.sum())

    @property
    def _cutoff(self) -> int:
        """The lowest that may have granted these loans: the model's, or else its parent's."""
        card = self.card
        return (
            min(card.cutoff, card.parent.cutoff + card.parent.moved) if card.parent else card.cutoff
        )

    @cached_property
    def by_period(self) -> dict[str, "Checkup"]:
        """The periods that are large enough to show, oldest first, whatever the segments are."""
        guests = guests_among(self.periods)
        parts = {name: Checkup(each, guests=guests[name]) for name, each in self.periods.items()}
        return {name: part for name, part in parts.items() if part.rows >= FEWEST}

    @cached_property
    def latest(self) -> "Checkup":
        """The periods since the applicants last changed, or else the whole batch."""
        return self._since_change(self.periods, changes.of_applicants)

    @cached_property
    def tested(self) -> "Checkup":
        """The periods since the outcomes last changed, or else the whole batch."""
        periods = {name: each for name, each in self.periods.items() if each.weight[:2].any()}
        return self._since_change(periods, changes.of_outcomes)

    def _since_change(
        self, periods: dict[str, Counts], measure: Callable[[Sequence[Counts]], changes.Measures]
    ) -> "Checkup":
        counts = list(periods.values())
        if not (k := changes.last_change(counts, measure)):
            return self
        return Checkup(sum(counts[k + 1 :], counts[k]), self.reading, first=list(periods)[k])

    @cached_property
    def finding(self) -> str:
        """The first of ADVICE's that applies."""
        latest, known, marked = self.latest, self.tested.outcomes, self.counts.marked
        if self.rows < FEWEST:
            return "few rows"
        found = {
            "no dates": marked["undated"] > self.judged + marked["young"],
            "new outcome": self._new_outcomes_matter,
            "empty column": latest.gaps,
            "referrals": latest.referred >= MANY_REFERRED,
            "thinned": self.reading.thinned == "perhaps",
            "young": marked["young"] and self.judged < min(OLD_ENOUGH, marked["young"]),
            "perhaps young": self.tested.looks_young,
            "ranking": known and known.ranks_worse,
            "calibration": known and known.mispredicts,
            "failing early": self.failing_early,
            "drift": latest.drift.matters and not (self.apart or latest.booked),
            "few rows": self.rows < ENOUGH,
        }
        return next((name for name in found if found[name]), "")

    @property
    def _new_outcomes_matter(self) -> bool:
        """Whether they could move the count of bad loans, and by more than its sampling error."""
        usual = self.card.origin.unnamed * self.rows  # Training had these, but named none.
        rows, bad = sum(self.reading.new.values()) - usual, self.reading.bad_rows
        return bool(rows >= max(STRAYS, NEW_SHARE * bad, np.sqrt(bad)))

    @property
    def running(self) -> float:
        """The share of the loans that have not ended, where no window says what to make of them."""
        running = self.counts.marked["running"]
        return running / (running + self.judged or 1)

    @property
    def looks_young(self) -> bool:
        """Whether youth could explain a fault, in loans whose age nobody has checked."""
        known = self.outcomes
        if self.reading.as_of or not (known and (known.mispredicts or known.ranks_worse)):
            return False
        return bool(known.actual.value < COLLAPSED * known.expected or self.running > RUNNING)

    @cached_property
    def failing_early(self) -> tuple[str, Outcomes] | None:
        """Young loans that are already worse than they should be in the end, and since when."""
        periods = {name: each for name, each in self.periods.items() if each.marked["young"]}
        counts = list(periods.values())
        runs = {name: sum(counts[k + 1 :], counts[k]) for k, name in enumerate(periods)}
        runs = runs or {"": self.counts}
        so_far = {
            name: Outcomes(run.so_far())
            for name, run in runs.items()
            if run.young[0].sum() >= ENOUGH
        }
        worse = [
            (name, each)
            for name, each in so_far.items()
            if each.mispredicts
            and each.actual.low > each.expected
            and each.p_value < LEVEL / len(runs)
        ]
        return min(worse, key=lambda run: run[1].p_value, default=None)

    @property
    def since(self) -> str:
        """The period from which the rows behind the advice start, unless they are all the rows."""
        if self.finding in ("empty column", "referrals", "drift"):
            return self.latest.first
        if self.finding in ("perhaps young", "ranking", "calibration", ""):
            return self.tested.first
        return ""

    @property
    def alarmed(self) -> list[str]:
        """The segments that have a finding, other than that it is too soon to tell."""
        return [
            name for name, part in self.segments.items() if part.finding and part.advice != WAIT
        ]

    @property
    def advice(self) -> str:
        if self.finding == "drift" and self._convincing:
            return "keep"
        if self.finding == "drift" and self.latest.drift.score.excess > LARGE:
            return "rebuild"
        return ADVICE[self.finding]

    @property
    def _convincing(self) -> bool:
        """Whether there are many outcomes, or as many as the model was recalibrated on."""
        known, parent = self.latest.outcomes, self.card.parent
        if parent and self.judged >= parent.outcome_rows:
            return True
        return bool(known and known.fewest >= CONVINCING)
