"""The verdict in words. Every sentence here is computed from the study's own results."""

import numpy as np

from creditstudy.data.exclusions import is_protected
from creditstudy.errors import count, listed
from creditstudy.features.candidates import MAX_COLUMNS
from creditstudy.models.cutoff import aim
from creditstudy.settings import Recipe
from creditstudy.validation.screen import STRONG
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
OMISSIONS = {
    "weak": "It adds too little to the others to be worth its lines.",
    "contrary": "Beside the others, its points would run against its bad rate or stated direction.",
    "crowded out": "The table already has as many characteristics as it may.",
}
MEANING = {
    "decision": (
        "The target is a past decision, so the model imitates that decision, faults included. It "
        "does not measure risk."
    ),
    "repayment": (
        "The target is repayment, which is known only for loans that were granted. Declined "
        "applicants are unobserved, so the model is untested on people like them."
    ),
    "unknown": (
        "The study does not say what the target records (its “outcome”). If a past decision, the "
        "model imitates it and does not measure risk. If repayment, declined applicants are "
        "unobserved."
    ),
}


def headline(v: Verdict) -> str:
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
    last = ("Good declined", f"{ours['good declined']:.0%}", "of the good applicants")
    if _judged_by_cost(v):
        name, digits = ("Cost per applicant", ".3g") if v.study.costs else ("Error rate", ".1%")
        rival, verb = min((everyone["cost"], "approved"), (nobody["cost"], "declined"))
        last = (name, f"{ours['cost']:{digits}}", f"{rival:{digits}} if all are {verb}")
    return [
        ("Nested AUC", f"{auc.value:.3f}", f"95% interval {auc.low:.3f} to {auc.high:.3f}"),
        ("Approved", f"{ours['approved']:.0%}", f"at {v.card.cutoff} points or more"),
        ("Bad among approved", bad_rate, f"{everyone['bad rate']:.1%} among everyone"),
        last,
    ]


def _judged_by_cost(v: Verdict) -> bool:
    return bool(v.study.costs) or aim(v.study) == "accuracy"


def drivers(v: Verdict) -> str:
    titles = [each.title for each in v.card.characteristics]  # The most telling come first.
    if not titles:
        return "Nothing: no column earned any points, so everyone gets the same answer."
    text = (
        f"Points vary most with {listed(titles[:4])}. The table has {count(v.card.lines, 'line')} "
        f"on {len(titles)} of the {count(v.data.train.X.shape[1], 'predictor')}."
    )
    contrary = [name for name, why in v.omitted.items() if why == "contrary"]
    if observed := [name for name in contrary if name not in v.study.direction]:
        text += f" Left out, as points could only run against the bad rate: {listed(observed)}."
    if stated := [name for name in contrary if name in v.study.direction]:
        text += f" Left out, as points could only run against the stated way: {listed(stated)}."
    return text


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
    declines = f"It declines {v.rules['good declined'].iloc[0]:.0%} of the good applicants"
    if not _judged_by_cost(v):
        return f"{declines} and {v.rules['bad declined'].iloc[0]:.0%} of the bad."
    verb, digits = (
        ("costs {} per applicant", ".3g") if v.study.costs else ("is wrong for {} of all", ".1%")
    )
    return (
        f"{declines}. It {verb.format(format(ours, digits))}, against {approve:{digits}} for "
        f"approving everyone and {decline:{digits}} for declining everyone."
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


def worries(v: Verdict) -> list[str]:
    """What could make the figures mislead, the gravest first."""
    data, auc, found = v.data, v.chosen.auc_interval, []
    if data.leaks:
        found.append(
            f"Left out because each alone gives the outcome away: {listed(data.leaks)}. Related "
            "columns, also recorded after the outcome, may remain and inflate every figure here. "
            "Remove them with --drop COLUMN (DROP= in make)."
        )
    if strong := [name for name in data.train.X.columns if data.strength[name] >= STRONG]:
        found.append(
            f"Suspiciously strong alone (AUC of {STRONG} or more): {listed(strong)}. Check that "
            "this is known when the application is made."
        )
    if back := [name for name in data.train.X.columns if is_protected(data.columns[name], v.study)]:
        used = [c.name for c in v.card.characteristics if c.name in back]
        found.append(
            f"The study puts protected columns back among the predictors: {listed(back)}. The "
            f"table of points uses {listed(used) or 'none of them'}."
        )
    for name, audit in v.audits.items():
        group, ratio = min(audit[["group", "approval ratio"]].to_numpy(), key=lambda r: r[1].value)
        if ratio.value < 0.8 and ratio.high < 1:
            found.append(
                f"Approval is uneven by “{name}”: the group “{group}” is approved "
                f"{ratio.value:.2f} times as often as the most approved one."
            )
    ours, *trivial = v.rules["cost"]
    if _judged_by_cost(v) and ours >= min(trivial):
        found.append(
            "The rule does no better than "
            f"{'approving' if trivial[0] <= trivial[1] else 'declining'} everyone."
        )
    if aim(v.study) == "provisional":
        found.append(
            "The cut-off is provisional. Set “costs”, “approval_rate” or “cutoff” in study.toml "
            "to make it a business choice."
        )
    if auc.high - auc.low > 0.2:
        found.append(
            f"With only {v.chosen.auc.fewest:,} rows in the smaller class, every figure is very "
            "uncertain."
        )
    if v.holdout and v.holdout["psi"] > 0.1 + 2 * v.holdout["psi by chance"]:
        found.append(
            "The hold-out's scores are spread differently from the training rows' (PSI "
            f"{v.holdout['psi']:.2f})."
        )
    if (holdout := v.aucs[v.recommended].holdout) and holdout.high < auc.value:
        found.append(f"The model does clearly worse on the hold-out, with an AUC of {holdout}.")
    if (referred := v.chosen.referred.mean()) >= 0.02:
        found.append(
            f"{referred:.0%} of held-out applications had an answer that training had not seen, "
            "and would be referred to a person."
        )
    if data.unreadable:
        found.append(
            "Cells that are not readable as numbers were taken as blank in "
            f"{listed(data.unreadable)}."
        )
    if data.train.X.shape[1] > MAX_COLUMNS:
        found.append(
            f"Of {data.train.X.shape[1]:,} predictors, each fit considered only the {MAX_COLUMNS} "
            "strongest."
        )
    return [*found, *filter(None, [challengers(v)]), MEANING[v.study.outcome]]
