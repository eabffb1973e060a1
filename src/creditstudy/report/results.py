"""The files that record a verdict: model.json, model.sql and metrics.json."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from creditstudy.card.card import Card
from creditstudy.card.sql import to_sql
from creditstudy.validation.verdict import Verdict


def save(card: Card, verdict: Verdict, folder: str | Path) -> None:
    folder = Path(folder)
    folder.mkdir(parents=True, exist_ok=True)
    card.save(folder / "model.json")
    (folder / "model.sql").write_bytes(to_sql(card).encode())
    text = json.dumps(_rounded(_metrics(card, verdict)), indent=2, ensure_ascii=False)
    (folder / "metrics.json").write_bytes(f"{text}\n".encode())


def _metrics(card: Card, v: Verdict) -> dict[str, Any]:
    def keyed(figures: Any) -> dict[str, float]:
        return {name.replace(" ", "_"): value for name, value in figures.items()}

    return {
        "rows": len(v.data.train),
        "holdout_rows": len(v.data.test or ()),
        "recommended": v.recommended,
        "beats_chance": v.recommended in v.beats_chance,
        "excluded": v.data.excluded,
        "set_aside": v.data.set_aside,
        "models": {name: _model(v, name) for name in v.nested},
        "cutoff_points": card.cutoff,
        "rule": keyed(v.rules.iloc[0]) | {"referred": v.referred},
        "holdout": keyed(v.holdout),
    }


def _model(v: Verdict, name: str) -> dict[str, Any]:
    aucs, nested = v.aucs[name], v.nested[name]
    kinds = {
        "apparent": aucs.apparent,
        "oob" if name == "forest" else "loo": aucs.left_out,
        "nested": nested.auc_interval,
        "holdout": aucs.holdout,
    }
    figures: dict[str, Any] = {}
    for kind, auc in kinds.items():
        if auc:
            figures |= {f"{kind}_auc": auc.value, f"{kind}_auc_interval": [auc.low, auc.high]}
    return figures | {
        "gini": 2 * nested.auc.value - 1,
        "ks": nested.ks,
        "brier": nested.brier,
        "log_loss": nested.log_loss.value,
    }


def _rounded(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _rounded(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_rounded(item) for item in value]
    if isinstance(value, float):
        return None if np.isnan(value) else round(value, 6)
    return value
