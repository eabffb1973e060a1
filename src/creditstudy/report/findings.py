"""The verdict in words. Every sentence here is computed from the study's own results."""

import numpy as np

from creditstudy.data.exclusions import is_protected
from creditstudy.errors import listed
from creditstudy.features.candidates import MAX_COLUMNS
from creditstudy.models.cutoff import policy
from creditstudy.validation.screen import STRONG
from creditstudy.validation.verdict import Verdict

NAMES = {
    "scorecard": "the scorecard",
    "ridge": "ridge on thresholds",
    "stepwise": "the stepwise regression",
    "forest": "the random forest",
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
    name, digits = ("Cost per applicant", ".3g") if v.study.costs else ("Error rate", ".1%")
    rival, verb = min((everyone["cost"], "approved"), (nobody["cost"], "declined"))
    return [
        ("Nested AUC", f"{auc.value:.3f}", f"95% interval {auc.low:.3f} to {auc.high:.3f}"),
        ("Approved", f"{ours['approved']:.0%}", f"at {v.card.cutoff} points or more"),
        ("Bad among approved", bad_rate, f"{everyone['bad rate']:.1%} among everyone"),
        (name, f"{ours['cost']:{digits}}", f"{rival:{digits}} if all are {verb}"),
    ]


def drivers(v: Verdict) -> str:
    titles = [each.title for each in v.card.characteristics]  # The most telling come first.
    if not titles:
        return "Nothing: no column earned any points, so everyone gets the same answer."
    unused = v.data.train.X.shape[1] - len(titles)
    rest = f" The table uses {len(titles)} of the {len(titles) + unused:,} predictors."
    return f"Points vary most with {listed(titles[:4])}.{rest if unused else ''}"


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


def rule(v: Verdict) -> str:
    p = float(v.card.probability(v.card.cutoff))
    return (
        f"Add up the table of points ({NAMES[v.recommended]}) and approve at {v.card.cutoff} or "
        f"more, where the chance of good is {p:.0%}. This cut-off {policy(v.study)}."
    )


def price(v: Verdict) -> str:
    ours, approve, decline = v.rules["cost"]
    if v.study.costs:
        return (
            f"It costs {ours:.3g} per applicant, against {approve:.3g} for approving everyone and "
            f"{decline:.3g} for declining everyone."
        )
    return (
        f"It is wrong for {ours:.1%} of applicants, against {approve:.1%} for approving everyone "
        f"and {decline:.1%} for declining everyone."
    )


def why(v: Verdict) -> str:
    gap = v.nested["scorecard"].log_loss - v.nested["ridge"].log_loss
    return (
        f"We recommend {NAMES[v.recommended]}. Ridge is usually the more accurate of the two, so "
        "the scorecard is preferred only when its nested log-loss is lower by a standard error. "
        f"Here it is {abs(gap.value):.4f} {'higher' if gap.value > 0 else 'lower'}, and the "
        f"standard error is {gap.error:.4f}. This one choice between two is made on the folds "
        "that report it, which can flatter the chosen model slightly."
    )


def challengers(v: Verdict) -> str:
    gaps = {name: (v.nested[name].auc - v.chosen.auc).interval for name in ("stepwise", "forest")}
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
    if ours >= min(trivial):
        found.append(
            "The rule does no better than "
            f"{'approving' if trivial[0] <= trivial[1] else 'declining'} everyone."
        )
    if not (v.study.costs or v.study.approval_rate):
        found.append(
            "The cut-off treats both mistakes as equally costly. Set “costs” or “approval_rate” "
            "in study.toml to make it a business choice."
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
