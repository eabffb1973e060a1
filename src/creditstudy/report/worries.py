"""What could make a report's figures mislead. Every sentence is computed from its results."""

from creditstudy.errors import listed
from creditstudy.features.candidates import MAX_COLUMNS
from creditstudy.models.cutoff import aim
from creditstudy.report.findings import challengers, judged_by_cost
from creditstudy.validation.screen import STRONG
from creditstudy.validation.verdict import Verdict

STRONG_PROXY = 0.75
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


def worries(v: Verdict) -> list[str]:
    """The gravest first."""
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
    if back := [name for name in data.train.X.columns if name in v.study.protected]:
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
    for name, proxies in v.proxies.items():
        if strong := [other for other, auc in proxies.items() if auc >= STRONG_PROXY]:
            found.append(f"The points for {listed(strong)} may stand in for “{name}”.")
    ours, *trivial = v.rules["cost"]
    if judged_by_cost(v) and ours >= min(trivial):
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
    if v.referred >= 0.02:
        found.append(
            f"{v.referred:.0%} of held-out applications had an answer that training had not seen, "
            "and would be referred to a person."
        )
    if data.unreadable:
        found.append(
            "Cells that are not readable as numbers were taken as blank in "
            f"{listed(data.unreadable)}. Scoring refers such applications."
        )
    if data.train.X.shape[1] > MAX_COLUMNS:
        found.append(
            f"Of {data.train.X.shape[1]:,} predictors, each fit considered only the {MAX_COLUMNS} "
            "strongest."
        )
    return [*found, *filter(None, [challengers(v)]), MEANING[v.study.outcome]]
