"""The verdict in words. Every sentence here is computed from the study's own results."""

import re

import numpy as np

from creditstudy.data.dataset import Data
from creditstudy.errors import count, listed
from creditstudy.models.cutoff import aim
from creditstudy.settings import Recipe
from creditstudy.validation.verdict import Verdict

NAMES = {
    "scorecard": "the scorecard",
    "ridge": "ridge on thresholds",
    "stepwise": "the stepwise regression",
    "forest": "the random forest",
}
POLICIES = {
    "stated": "is the one that the study states",
    "accuracy": "gives the best leave-one-out accuracy, as the study asks",
    "past approval rate": "comes closest to the share that was approved in the past",
    "provisional": "is provisional: it declines those whose chance of bad is above the bad rate",
}
REVERSALS = {
    "skipped by the study": "Empty “skip_rows” to use them.",
    "outcome blank or indeterminate": "Name their outcome under “good” or “bad” to use them.",
    "a blank cell (complete cases only)": "Remove “missing” to use them.",
    "same applicant as a hold-out row": "Set “applicant = []” if they are different people.",
}
OMISSIONS = {
    "weak": "It adds too little to the others to be worth its lines.",
    "contrary": "Beside the others, its points would run against its bad rate or stated direction.",
    "crowded out": "The table already has as many characteristics as it may.",
}


def headline(v: Verdict) -> str:
    if v.data.leaks and v.recommended not in v.beats_chance:
        return (
            f"With {listed(v.data.leaks, 3)} left out as a suspected leak, the model is no better "
            "than chance. If that is known when the application is made, put it back with “keep”."
        )
    if not v.beats_chance:
        return "No model beats chance on this data, so none should be used to decide."
    if v.recommended not in v.beats_chance:
        return (
            "The recommended table of points does not beat chance, though "
            f"{NAMES[v.beats_chance[0]]} does. Do not use it to decide."
        )
    auc = v.chosen.auc.value
    if (holdout := v.aucs[v.recommended].holdout) and holdout.high < v.chosen.auc_interval.low:
        return (
            f"The model does not hold up: its AUC falls from {auc:.2f} on the training rows to "
            f"{holdout.value:.2f} on the hold-out."
        )
    grade = ["weakly", "moderately well", "well", "very well"][
        np.searchsorted([0.65, 0.75, 0.85], auc)
    ]
    doubt = ", but it may rest on columns recorded after the outcome" if v.data.leaks else ""
    return f"The model separates good and bad applicants {grade}{doubt}."


def figures(v: Verdict) -> list[tuple[str, str, str]]:
    auc, (ours, everyone, nobody) = v.chosen.auc_interval, v.rules.to_dict("records")
    bad_rate = f"{ours['bad rate']:.1%}" if ours["approved"] else "none"
    referred = f"; {v.referred:.1%} are referred" if v.referred else ""
    last = ("Good declined", f"{ours['good declined']:.0%}", "of the good applicants")
    if judged_by_cost(v):
        name, digits = ("Cost per applicant", ".3g") if v.study.costs else ("Error rate", ".1%")
        rival, verb = min((everyone["cost"], "approved"), (nobody["cost"], "declined"))
        last = (name, f"{ours['cost']:{digits}}", f"{rival:{digits}} if all are {verb}")
    return [
        ("Nested AUC", f"{auc.value:.3f}", f"95% interval {auc.low:.3f} to {auc.high:.3f}"),
        ("Approved", f"{ours['approved']:.0%}", f"at {v.card.cutoff} points or more{referred}"),
        ("Bad among approved", bad_rate, f"{everyone['bad rate']:.1%} among everyone"),
        last,
    ]


def judged_by_cost(v: Verdict) -> bool:
    return bool(v.study.costs) or aim(v.study) == "accuracy"


def drivers(v: Verdict) -> str:
    titles = [each.title for each in v.card.characteristics]  # The most telling come first.
    size = f"{len(titles)} of the {count(v.data.train.X.shape[1], 'predictor')}"
    text = f"The table has {count(v.card.lines, 'line')} on {size}. From the most telling down: "
    text += f"{listed(titles, 60)}."
    if not titles:
        text = "Nothing: no column earned any points, so everyone gets the same answer."
    if ages := [n for n in v.study.age or [] if n in v.data.train.X and n not in v.study.direction]:
        text += f" Points are not allowed to fall as {listed(ages)} rises (setting: age)."
    if coded := [c.name for c in v.card.characteristics if v.study.codes(c.name)]:
        text += f" Special codes have their own lines in {listed(coded, 3)} (setting: special)."
    contrary = [name for name, why in v.omitted.items() if why == "contrary"]
    if observed := [name for name in contrary if name not in v.study.direction]:
        text += f" Left out, as points could only run against the bad rate: {listed(observed)}."
    if stated := [name for name in contrary if name in v.study.direction]:
        text += f" Left out, as points could only run against the stated way: {listed(stated)}."
    return text


def left_out(data: Data) -> list[str]:
    """Each kind of column and row that no model saw, and how to reverse that."""
    kinds: dict[str, list[str]] = {}
    for name, why in data.excluded.items():
        kinds.setdefault(re.sub(r" \(out-of-fold.*| of “.*", "", why), []).append(name)
    found = [f"{listed(names, 30)}: {why}." for why, names in kinds.items()]
    if any(why not in ("empty", "constant") and "the study" not in why for why in kinds):
        found.append("To put a column back, name it in “keep” (--keep COLUMN).")
    for why, rows in data.set_aside.items():
        found.append(f"{count(rows, 'row')} set aside: {why}. {REVERSALS[why]}")
    return found


def stand_ins(v: Verdict, name: str) -> str:
    found = [f"“{other}” (AUC {auc:.2f})" for other, auc in v.proxies[name].items()]
    return f"Scored characteristics that predict “{name}”: {', '.join(found) or 'none'}."


def quality(v: Verdict) -> str:
    best = max(v.data.train.X.columns, key=lambda name: v.data.strength[name])
    return (
        f"It ranks a good applicant above a bad one {v.chosen.auc.value:.0%} of the time. A coin "
        f"would manage 50%, and the strongest single column, “{v.data.columns[best].title}”, "
        f"{v.data.strength[best]:.0%}. These figures come from the {v.data.train}, each judged by "
        "a model fitted without it."
        + (
            f" On the {v.data.test} the AUC is {v.aucs[v.recommended].holdout}."
            if v.data.test
            else ""
        )
    )


def policy(recipe: Recipe) -> str:
    """How the cut-off is chosen, to follow "This cut-off …"."""
    if recipe.approval_rate:
        return f"comes closest to the study's target of approving {recipe.approval_rate:.0%}"
    if recipe.costs and aim(recipe) == "costs":
        return (
            f"breaks even when approving a bad applicant costs {recipe.costs.approve_bad:g} "
            f"and declining a good one costs {recipe.costs.decline_good:g}"
        )
    return POLICIES[aim(recipe)]


def rule(v: Verdict) -> str:
    return (
        f"Add up the table of points ({NAMES[v.recommended]}) and approve at {v.card.cutoff} or "
        f"more, where the chance of good is {v.card.probability(v.card.cutoff):.0%}. This cut-off "
        f"{policy(v.study)}."
    )


def price(v: Verdict) -> str:
    ours, approve, decline = v.rules["cost"]
    verb = "declines or refers" if v.referred else "declines"
    declines = f"It {verb} {v.rules['good declined'].iloc[0]:.0%} of the good applicants"
    if not judged_by_cost(v):
        return f"{declines} and {v.rules['bad declined'].iloc[0]:.0%} of the bad."
    if v.study.costs:
        does, yes, no = f"costs {ours:.3g} per applicant", f"{approve:.3g}", f"{decline:.3g}"
    else:
        does, yes, no = f"is wrong for {ours:.1%} of all", f"{approve:.1%}", f"{decline:.1%}"
    return (
        f"{declines}. It {does}, against {yes} for approving everyone and {no} for declining all."
    )


def brevity(v: Verdict) -> str:
    short, long = v.nested["scorecard"], v.nested["ridge"]
    gap = (long.auc - short.auc).interval
    return (
        f"The scorecard averages {short.lines:.0f} lines and ridge {long.lines:.0f}. Ridge's "
        f"nested AUC minus the scorecard's is {gap:+.3f}."
    )


def challengers(v: Verdict) -> str:
    gaps = {name: (v.nested[name].auc - v.chosen.auc).interval for name in v.nested}
    better = [
        f"{NAMES[name].capitalize()} ranks better than the table of points, by {gap} of AUC."
        for name, gap in gaps.items()
        if gap.low > 0
    ]
    return " ".join(better)
