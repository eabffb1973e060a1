"""All four models side by side, the one recommended, and the files that record it."""

import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import pandas as pd

from creditstudy.cache import shared
from creditstudy.models import forest, stepwise
from creditstudy.scoring.card import Card
from creditstudy.scoring.sql import to_sql
from creditstudy.table.dataset import Data
from creditstudy.table.screen import is_age
from creditstudy.validation import business, metrics
from creditstudy.validation.metrics import Interval
from creditstudy.validation.nested import MODELS, Nested, recommend


@dataclass
class Aucs:
    """How a model ranks its training rows, those rows left out, and the hold-out."""

    rows: str
    apparent: Interval
    left_out: Interval
    holdout: Interval | None


@shared
def aucs(data: Data, name: str) -> Aucs:
    model = MODELS[name](data.train)
    challengers = {"stepwise": stepwise.learns_from, "forest": forest.learns_from}
    seen = challengers[name](data.train) if name in challengers else data.train
    return Aucs(
        repr(seen),
        metrics.auc_interval(seen.y, model.predict(seen.X)),
        metrics.auc_interval(*model.left_out(data.train)),
        metrics.auc_interval(data.test.y, model.predict(data.test.X)) if data.test else None,
    )


class Verdict:
    """Each part is computed when first asked for, so a caller pays only for what it uses."""

    def __init__(self, data: Data) -> None:
        self.data, self.study = data, data.study
        self._tables = {name: Nested(data.train, name) for name in ("scorecard", "ridge")}
        self.recommended = recommend(*self._tables.values())
        self.chosen = self._tables[self.recommended]

    @cached_property
    def nested(self) -> dict[str, Nested]:
        return {name: self._tables.get(name) or Nested(self.data.train, name) for name in MODELS}

    @cached_property
    def aucs(self) -> dict[str, Aucs]:
        return {name: aucs(self.data, name) for name in MODELS}

    @cached_property
    def card(self) -> Card:
        card: Card = MODELS[self.recommended](self.data.train).card
        return msgspec.structs.replace(
            card, identifier=self.data.identifier, header=self.data.header
        )

    @property
    def beats_chance(self) -> list[str]:
        return [name for name, nested in self.nested.items() if nested.auc_interval.low > 0.5]

    def auc_table(self) -> pd.DataFrame:
        return pd.DataFrame(
            {
                "model": name,
                "apparent": a.apparent,
                "leave-one-out": a.left_out,
                "nested": self.nested[name].auc_interval,
            }
            | ({"hold-out": a.holdout} if a.holdout else {})
            for name, a in self.aucs.items()
        )

    def measures(self) -> pd.DataFrame:
        """Nested figures, and those of giving everyone the overall good rate."""
        y, rate = self.data.train.y, self.data.train.y.mean()
        rows = [
            (name, 2 * n.auc.value - 1, n.ks, n.brier, n.log_loss.value)
            for name, n in self.nested.items()
        ]
        rows.append(("no model", 0, 0, rate * (1 - rate), metrics.log_losses(y, rate).mean()))
        return pd.DataFrame(rows, columns=["model", "Gini", "KS", "Brier", "log-loss"])

    def differences(self) -> pd.DataFrame:
        return pd.DataFrame(
            {
                "model": name,
                "AUC": (n.auc - self.chosen.auc).interval,
                "log-loss": (n.log_loss - self.chosen.log_loss).interval,
            }
            for name, n in self.nested.items()
            if name != self.recommended
        )

    def selection(self) -> pd.DataFrame:
        """In how many folds each model used each column, strongest columns first."""
        names = sorted(self.data.train.X.columns, key=lambda name: -self.data.strength[name])
        counts = {
            m: [self.nested[m].selected[n] for n in names]
            for m in ("scorecard", "ridge", "stepwise")
        }
        return pd.DataFrame({"column": names} | counts)

    def drivers(self) -> pd.Series:
        """The standard deviation of each characteristic's points over the training rows."""
        X = self.data.train.X
        spread = {
            c.title: c.points[c.bins.assign(X[c.name])].std() for c in self.card.characteristics
        }
        return pd.Series(spread, dtype=float).sort_values(ascending=False, kind="stable")

    def rules(self) -> pd.DataFrame:
        """The study's rule, chosen anew in each fold, and the two rules that need no model."""
        y = self.data.train.y
        rules = {
            "the rule": self.chosen.approved,
            "approve everyone": y >= 0,
            "decline everyone": y < 0,
        }
        return pd.DataFrame(
            {name: business.effect(y, a, self.study.costs) for name, a in rules.items()}
        ).T

    def trade_off(self, steps: int) -> pd.DataFrame:
        """What fixed cut-offs would do to the nested predictions, indexed by points."""
        p = self.chosen.p
        cutoffs = sorted(
            {self.card.points_for(q) for q in np.quantile(p, np.arange(1, steps) / steps)}
        )
        return pd.DataFrame(
            [
                business.effect(
                    self.chosen.y, p >= self.card.probability(np.array(c)), self.study.costs
                )
                for c in cutoffs
            ],
            cutoffs,
        )

    @cached_property
    def audits(self) -> dict[str, pd.DataFrame]:
        tables = {
            name: business.audit(
                self.data.audit[name],
                self.chosen.y,
                self.chosen.approved,
                is_age(self.data.columns[name]),
            )
            for name in self.data.audit.columns
        }
        return {name: table for name, table in tables.items() if len(table) > 1}

    @cached_property
    def holdout(self) -> dict[str, float]:
        """The saved model and its rule on the hold-out, if there is one."""
        if not (test := self.data.test):
            return {}
        points = self.card.total(test.X)
        psi, by_chance = metrics.psi(self.card.total(self.data.train.X), points)
        effect = business.effect(test.y, points >= self.card.cutoff, self.study.costs)
        return effect | {
            "referred": float(self.card.refers(test.X).mean()),
            "psi": psi,
            "psi by chance": by_chance,
        }

    def save(self, folder: str | Path) -> None:
        """Write model.json, model.sql and metrics.json."""
        folder = Path(folder)
        folder.mkdir(parents=True, exist_ok=True)
        self.card.save(folder / "model.json")
        (folder / "model.sql").write_text(to_sql(self.card), "utf-8")
        text = json.dumps(_rounded(self._metrics()), indent=2, ensure_ascii=False)
        (folder / "metrics.json").write_text(text + "\n", "utf-8")

    def _metrics(self) -> dict[str, Any]:
        models: dict[str, dict[str, Any]] = {}
        for name, a in self.aucs.items():
            nested, left_out = self.nested[name], "oob" if name == "forest" else "loo"
            kinds = {
                "apparent": a.apparent,
                left_out: a.left_out,
                "nested": nested.auc_interval,
                "holdout": a.holdout,
            }
            models[name] = {}
            for kind, auc in kinds.items():
                if auc:
                    models[name] |= {
                        f"{kind}_auc": auc.value,
                        f"{kind}_auc_interval": [auc.low, auc.high],
                    }
            models[name] |= {
                "gini": 2 * nested.auc.value - 1,
                "ks": nested.ks,
                "brier": nested.brier,
                "log_loss": nested.log_loss.value,
            }

        def keyed(figures: Any) -> dict[str, float]:
            return {name.replace(" ", "_"): value for name, value in figures.items()}

        return {
            "rows": len(self.data.train),
            "holdout_rows": len(self.data.test or ()),
            "recommended": self.recommended,
            "beats_chance": self.recommended in self.beats_chance,
            "excluded": self.data.excluded,
            "models": models,
            "cutoff_points": self.card.cutoff,
            "rule": keyed(self.rules().iloc[0]),
            "holdout": keyed(self.holdout),
        }


def _rounded(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _rounded(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_rounded(item) for item in value]
    return (None if np.isnan(value) else round(value, 6)) if isinstance(value, float) else value
