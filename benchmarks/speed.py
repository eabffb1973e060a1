"""Each job beside its fastest peer, in one run, with a check that the answers agree."""

import os
import shutil
import subprocess
import sys
import tempfile
import warnings
from pathlib import Path

import nbformat
import numpy as np
import pandas as pd
import statsmodels.api as sm
from common import (
    SETS,
    best_time,
    mixed_table,
    optbinning_process,
    optbinning_scorecard,
    plain,
    print_table,
    real_data,
)
from glum import GeneralizedLinearRegressor
from optbinning.scorecard import ScorecardMonitoring
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from threadpoolctl import threadpool_limits

import creditstudy
from creditstudy.api import from_frame
from creditstudy.common import paths
from creditstudy.display import advice
from creditstudy.features.binning import candidates, monotone_bins
from creditstudy.solvers import search
from creditstudy.solvers.descent import sigmoid
from creditstudy.solvers.design import from_bins
from creditstudy.solvers.newton import newton
from creditstudy.solvers.ridge import glmnet_lambdas, ridge_path
from creditstudy.study.settings import DEFAULTS

BIN = Path(sys.executable).parent


def line(job, peer, theirs, ours, agreement):
    ratio = theirs / ours
    return (
        job,
        peer,
        f"{theirs:.3g}",
        f"{ours:.3g}",
        f"**{ratio:.{1 if ratio < 20 else 0}f}x**",
        agreement,
    )


def agree(ours, theirs, within, what):
    gap = np.abs(np.asarray(ours) - theirs).max()
    assert gap < within, f"The answers differ by {gap}"
    return f"{what} to {gap:.0e}"


def german():
    """The file as R's reference reads it: all twenty columns, seven of them numbers."""
    table = pd.read_csv(paths.STUDIES / "raw/german.data", sep=" ", header=None).add_prefix("V")
    y = (table.pop("V20") == 1).to_numpy(int)
    return table, [pd.get_dummies(table[[c]], drop_first=True).to_numpy(float) for c in table], y


def refitters(X, y):
    """For each peer, a function that refits without one row, starting from the full fit."""
    ones = sm.add_constant(X)
    start = sm.Logit(y, ones).fit(disp=0).params

    def scikit_learn(keep):
        model = LogisticRegression(C=np.inf, solver="newton-cholesky", tol=1e-8, warm_start=True)
        model.coef_, model.intercept_ = start[None, 1:].copy(), start[:1].copy()
        model.fit(X[keep], y[keep])
        return np.r_[model.intercept_, model.coef_[0]]

    def statsmodels(keep):
        model = sm.Logit(y[keep], ones[keep], check_rank=False)
        return model.fit(start, tol=1e-5, disp=0, skip_hessian=True).params

    def glum(keep):
        model = GeneralizedLinearRegressor(
            family="binomial", alpha=0, gradient_tol=1e-8, start_params=start
        )
        model.fit(X[keep], y[keep])
        return np.r_[model.intercept_, model.coef_]

    return {"scikit-learn": scikit_learn, "statsmodels": statsmodels, "glum": glum}


def leave_one_out(name, X, y):
    """Peers are timed on 100 folds, which is scaled up to all of them."""
    ours, p = best_time(lambda: creditstudy.leave_one_out(X, y))
    folds, timings = np.linspace(0, len(y) - 1, 100).astype(int), {}
    for peer, refit in refitters(X, y).items():
        seconds, theirs = best_time(
            lambda refit=refit: [
                sigmoid(np.r_[1, X[i]] @ refit(np.arange(len(y)) != i)) for i in folds
            ],
            2,
        )
        timings[peer] = seconds * len(y) / len(folds), theirs
    peer = min(timings, key=lambda peer: timings[peer][0])
    job = f"Leave-one-out, {name}{len(y):,} x {X.shape[1]}"
    return line(job, peer, timings[peer][0], ours, agree(p[folds], timings[peer][1], 1e-6, "p"))


def simulated(rows, columns):
    rng = np.random.default_rng(rows)
    X = rng.normal(size=(rows, columns))
    return X, (rng.random(rows) < sigmoid(1 + X @ rng.normal(size=columns) / columns**0.5)).astype(
        int
    )


def in_r(job, table):
    with tempfile.TemporaryDirectory() as folder:
        table.to_csv(f"{folder}/in.csv", index=False)
        script = Path(__file__).with_name("peers.R")
        subprocess.run(
            ["Rscript", script, job, f"{folder}/in.csv", f"{folder}/out.txt"], check=True
        )
        seconds, *answer = np.loadtxt(f"{folder}/out.txt")
    return seconds, np.array(answer)


def against_r():
    if (
        not shutil.which("Rscript")
        or subprocess.run(["Rscript", "-e", "library(glmnet)"], capture_output=True).returncode
    ):
        print("Skipped the two R peers: install Debian's r-cran-glmnet.", file=sys.stderr)
        return
    table, blocks, y = german()
    X = np.hstack(blocks)
    theirs, losses = in_r("ridge", pd.DataFrame(X).assign(y=y))
    ours, path = best_time(lambda: ridge_path(X, y, glmnet_lambdas(X, y)), 3)
    agreement = agree(path.log_loss[: len(losses)], losses, 5e-3, "log-loss")
    yield line(
        "Leave-one-out at 100 ridge values, German credit",
        "`cv.glmnet`",
        theirs,
        ours,
        agreement,
    )
    theirs, aics = in_r("step", table.assign(y=y))
    ours, (first, second) = best_time(lambda: search.two_stage(blocks, y))
    agreement = agree([step.aic for step in first + second], aics, 1e-3, "each AIC")
    yield line("Two-stage stepwise, German credit", "R `step`", theirs, ours, agreement)


def one_fit(rows):
    """A ridge fit to an indicator for each bin. Each library gets its own best input format."""
    bins, y = [t.bins.assign(rows.X[n]) for n, t in candidates(rows, DEFAULTS).items()], rows.y
    codes = [np.unique(each, return_inverse=True)[1].astype(np.uint8) for each in bins]
    blocks = [np.eye(code.max() + 1) for code in codes]
    frame = pd.DataFrame({f"x{j}": pd.Categorical(code) for j, code in enumerate(codes)})
    matrix = sparse.hstack(
        [sparse.csr_array(block)[code] for block, code in zip(blocks, codes, strict=True)], "csr"
    )
    l2 = np.r_[0, np.ones(matrix.shape[1])]
    ours, fit = best_time(lambda: newton(from_bins(codes, blocks, len(y)), y, l2))
    dense = sm.add_constant(matrix.toarray())
    peers = {
        "scikit-learn": lambda: (
            LogisticRegression(solver="newton-cholesky", tol=1e-9)
            .fit(matrix, y)
            .predict_proba(matrix)[:, 1]
        ),
        "glum": lambda: (
            GeneralizedLinearRegressor(
                family="binomial", alpha=1 / len(y), l1_ratio=0, gradient_tol=1e-9
            )
            .fit(frame, y)
            .predict(frame)
        ),
        "statsmodels": lambda: penalised_statsmodels(dense, y, l2),
    }
    timings = {peer: best_time(job, 2) for peer, job in peers.items()}
    peer = min(timings, key=lambda peer: timings[peer][0])
    agreement = agree(sigmoid(fit.log_odds), timings[peer][1], 1e-6, "p")
    return line(
        f"One fit, {len(y):,} rows, {matrix.shape[1]} bins",
        peer,
        timings[peer][0],
        ours,
        agreement,
    )


def penalised_statsmodels(X, y, l2):
    from statsmodels.base._penalized import PenalizedMixin
    from statsmodels.base._penalties import L2

    class Ridge(PenalizedMixin, sm.Logit):
        pass

    model = Ridge(y, X, penal=L2(l2), pen_weight=0.5, check_rank=False)
    return sigmoid(X @ model.fit(method="newton", start_params=np.zeros(len(l2)), disp=0).params)


def binning(rows):
    ours, binned = best_time(lambda: monotone_bins(rows, DEFAULTS).values())
    X = plain(rows.X)
    theirs, process = best_time(lambda: optbinning_process(rows.X).fit(X, rows.y), 2)
    iv, their_iv = (
        sum((t.good / t.good.sum() - t.bad / t.bad.sum()) @ t.woe for t in binned),
        process.summary()["iv"].sum(),
    )
    assert iv > 0.9 * their_iv, "Our bins hold much less information"
    job = f"Binning, {len(rows):,} x {X.shape[1]}"
    return line(job, "optbinning", theirs, ours, f"total IV {iv:.2f} and {their_iv:.2f}")


def whole_fit(name, rows):
    """From a DataFrame to a table of points. Ours also reads, screens and sets the cut-off."""
    table = plain(rows.X).assign(y=rows.y)
    ours, card = best_time(lambda: creditstudy.fit(table, target="y", good=1), 3)
    theirs, peer = best_time(lambda: optbinning_scorecard(rows.X, rows.y), 3)
    scores = card.score(table)["points"], peer.predict_proba(table)[:, 1]
    aucs = [roc_auc_score(rows.y, p) for p in scores]
    assert aucs[0] > aucs[1] - 0.02, "Our table fits much worse"
    job = f"`creditstudy.fit`, {name}, {len(rows):,} x {rows.X.shape[1]}"
    return line(job, "optbinning", theirs, ours, "apparent AUC {:.3f} and {:.3f}".format(*aucs))


def scoring(rows):
    """Ours also decides, flags and gives reasons. The peer only adds up points."""
    model = creditstudy.fit(rows.X.assign(y=rows.y), target="y", good=1)
    card = optbinning_scorecard(rows.X, 1 - rows.y)  # It awards points against the event.
    which = np.arange(1_000_000) % len(rows)
    many = plain(rows.X.iloc[which].reset_index(drop=True))
    ours, scored = best_time(lambda: model.score(many))
    theirs, points = best_time(lambda: card.score(many), 3)
    aucs = [roc_auc_score(rows.y[which], p) for p in (scored["points"], points)]
    assert abs(aucs[0] - aucs[1]) < 0.02, "The two sets of points rank differently"
    job = f"Scoring in Python, 1,000,000 x {many.shape[1]}"
    return line(job, "optbinning", theirs, ours, "apparent AUC {:.3f} and {:.3f}".format(*aucs))


def monitoring(rows):
    """Drift and ranking of a million rows. The peer also goes through the training rows again."""
    model = creditstudy.fit(rows.X.assign(y=rows.y), target="y", good=1)
    peer = ScorecardMonitoring(optbinning_scorecard(rows.X, 1 - rows.y), psi_method="quantile")
    which = np.arange(1_000_000) % len(rows)
    many, past = plain(rows.X.iloc[which].reset_index(drop=True)), plain(rows.X)
    batch = many.assign(y=rows.y[which])
    ours, found = best_time(lambda: advice.metrics(creditstudy.monitor(model, batch)))
    theirs, _ = best_time(lambda: peer.fit(many, 1 - rows.y[which], past, 1 - rows.y), 2)
    agreement = agree(found["psi"], peer.psi_table()["PSI"].iloc[-1], 1e-3, "PSI")
    return line(f"Monitoring, 1,000,000 x {many.shape[1]}", "optbinning", theirs, ours, agreement)


def whole_report():
    plot = "import seaborn as sns\nsns.countplot(x=list('abca'))"
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(plot)])
    notebook.metadata.kernelspec = {
        "name": "python3",
        "display_name": "Python 3",
        "language": "python",
    }
    with tempfile.TemporaryDirectory() as folder:
        nbformat.write(notebook, f"{folder}/plot.ipynb")

        def run(command, *arguments):
            environment = os.environ | {"PATH": f"{BIN}:{os.environ['PATH']}"}
            subprocess.run(
                [BIN / command, *arguments],
                cwd=folder,
                env=environment,
                check=True,
                capture_output=True,
            )

        def nine_plots():
            for k in range(9):
                run("papermill", "plot.ipynb", f"{k}.ipynb")
                run("jupyter-nbconvert", "--to", "html", f"{k}.ipynb")

        theirs, _ = best_time(nine_plots, 2)
        ours, _ = best_time(lambda: run("creditstudy", "report", "german-credit"), 2)
    job = f"The whole German report ({ours / theirs:.2f} of the peer's time)"
    return line(job, "nine one-plot notebooks", theirs, ours, "")


def results():
    with threadpool_limits(1):
        _, blocks, y = german()
        yield leave_one_out("German credit, ", np.hstack(blocks), y)
        for shape in [(500, 20), (2000, 30), (5000, 30)]:
            yield leave_one_out("", *simulated(*shape))
        yield from against_r()
        sets = {name: data.train for name in SETS if (data := real_data(name))}
        sets["simulated"] = from_frame(mixed_table(150_000, 30), target="status", good="good").train
        for rows in (rows for rows in sets.values() if len(rows) > 100_000):
            yield from (one_fit(rows), binning(rows), scoring(rows), monitoring(rows))
    yield from (whole_fit(name, rows) for name, rows in sets.items())
    yield whole_report()


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    header = ["Job", "Fastest peer", "Peer, s", "Ours, s", "Ratio", "Agreement"]
    print_table("Speed", header, results())
