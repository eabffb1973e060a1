"""The figures. Each draws counts or a thinned curve, so its size does not grow with the rows."""

from collections.abc import Mapping, Sequence
from itertools import cycle

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, MaxNLocator, NullFormatter

from creditstudy.arrays import Array
from creditstudy.bins import exact
from creditstudy.card.characteristic import Characteristic
from creditstudy.data.rows import Rows
from creditstudy.features.fine import level_bins
from creditstudy.features.tally import Tally, tally
from creditstudy.features.thresholds import Threshold
from creditstudy.report.figure import BAD, GOOD, GREY, OUTCOMES, panel, picture, short
from creditstudy.solvers import metrics
from creditstudy.solvers.metrics import Interval

Drawn = tuple[Axes, str]


def plain_label(x: float, _: object) -> str:
    return f"{x:,.10g}".replace("-", "−")


def percent_label(x: float, _: object) -> str:
    return f"{100 * x:.4g}%"


def _label_bars(axes: Axes, labels: Sequence[object]) -> None:
    axes.set_yticks(range(len(labels)), [short(label, 24) for label in labels])
    axes.set_ylim(len(labels) - 0.5, -0.5)
    axes.tick_params(axis="y", length=0)
    axes.xaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))


def _counts(title: str, labels: Sequence[str], good: Array, bad: Array, rows: Rows) -> Drawn:
    """A seaborn countplot, drawn from the counts so that a million rows cost no more than ten."""
    axes, n = panel(title, f"number of {rows.role}", bars=len(labels)), len(labels)
    sns.barplot(
        x=np.r_[good, bad], y=[*range(n)] * 2, hue=["good"] * n + ["bad"] * n,
        orient="h", palette=OUTCOMES, saturation=1, errorbar=None, legend=False, ax=axes,
    )  # fmt: skip
    _label_bars(axes, labels)
    rates = [f"{b / (g + b):.0%} bad" if g + b else "" for g, b in zip(good, bad, strict=True)]
    for k, rate in enumerate(rates):
        axes.text(1.02, k, rate, transform=axes.get_yaxis_transform(), va="center", color=BAD)
    axes.figure.legend(
        [c[0] for c in axes.containers],
        list(OUTCOMES),
        loc="outside lower right",
        ncols=2,
        borderpad=0,
    )
    axes.xaxis.set_major_formatter(plain_label)
    return axes, "; ".join(f"{label}: {rate}" for label, rate in zip(labels, rates, strict=True))


@picture
def countplot(rows: Rows, column: str) -> Drawn:
    """The twelve commonest levels; any others share a bar."""
    values = rows.X[column]
    counts = values.value_counts()
    binned = tally(rows, column, level_bins(values, counts.iloc[12] + 1 if len(counts) > 12 else 1))
    labels = [g[0] if len(g) == 1 else f"{len(g):,} other levels" for g in binned.bins.groups or ()]
    used = np.flatnonzero(binned.count)
    shown = [[*labels, "(blank)"][k] for k in used]
    return _counts(rows.columns[column].title, shown, binned.good[used], binned.bad[used], rows)


@picture
def threshold(rows: Rows, rule: Threshold) -> Drawn:
    bad, good = rule.counts(rows).T
    return _counts(f"Is {rule.names[0]}?", ["no", "yes"], good, bad, rows)


@picture
def distribution(rows: Rows, column: str, special: Sequence[float]) -> Drawn:
    """Each outcome's histogram. The outer 1% at each end is counted in the end bars."""
    x = rows.X[column].to_numpy()
    known = ~np.isnan(x) & ~np.isin(x, special)
    x, y = x[known], rows.y[known]
    low, high = np.quantile(x, [0.01, 0.99], method="nearest") if len(x) else (0, 0)
    low, high = (x.min(), x.max()) if low == high and len(x) else (low, high)
    origin = float(f"{low:.6g}") if abs(low) > 1e5 * (high - low) > 0 else 0
    whole = (x == np.floor(x)).all() and high - low <= 30
    edges = (
        np.arange(low - origin - 0.5, high - origin + 1)
        if whole
        else np.histogram_bin_edges([low - origin, high - origin], 24)
    )
    axes = panel(
        rows.columns[column].title,
        f"{column} − {origin:g}" if origin else column,
        "share of each outcome",
    )
    for k, (name, colour) in zip((1, 0), OUTCOMES.items(), strict=True):
        counts = np.histogram(np.clip(x[y == k], low, high) - origin, edges)[0]
        axes.stairs(
            counts / max(int(counts.sum()), 1),
            edges,
            fill=True,
            facecolor=(colour, 0.2),
            edgecolor=colour,
            linewidth=1.3,
            label=name,
        )
    axes.xaxis.set(
        major_locator=MaxNLocator(4, integer=bool(whole), steps=[1, 2, 5, 10]),
        major_formatter=plain_label,
    )
    axes.yaxis.set(major_locator=MaxNLocator(4, steps=[1, 2, 5, 10]), major_formatter=percent_label)
    axes.legend()
    return axes, f"Histograms for good and bad {rows.role}, from {low:g} to {high:g}."


@picture
def correlations(matrix: pd.DataFrame, rows: Rows) -> Drawn:
    axes, n = (
        panel(f"Rank correlations, {rows}", "column number", bars=len(matrix) + 1),
        len(matrix),
    )
    sns.heatmap(
        matrix.to_numpy(), mask=~np.tri(n, dtype=bool), vmin=-1, vmax=1, cmap="PRGn", cbar=False,
        annot=True, fmt="z.1f", linewidths=1, xticklabels=[str(j + 1) for j in range(n)],
        yticklabels=[short(f"{j}. {name}") for j, name in enumerate(matrix.index, 1)], ax=axes,
    )  # fmt: skip
    axes.set_xlabel("column number")
    axes.tick_params(length=0, labelrotation=0)
    return axes, f"A grid of the correlations among {len(matrix)} numeric columns."


@picture
def woe(title: str, binned: Tally) -> Drawn:
    used = np.flatnonzero(binned.count)
    labels, values = [binned.bins.labels()[k] for k in used], binned.woe[used]
    axes = panel(title, "weight of evidence", bars=len(used))
    axes.barh(range(len(used)), values, 0.65, color=[GOOD if v > 0 else BAD for v in values])
    axes.axvline(0, color=GREY, linewidth=0.8)
    _label_bars(axes, labels)
    return axes, "; ".join(
        f"{label[:40]}: {v:+.1f}" for label, v in zip(labels, values, strict=True)
    )


@picture
def points(each: Characteristic) -> Drawn:
    """A numeric characteristic's points as a staircase, with its edges evenly spaced."""
    values, edges = each.points[: each.bins.ordinary], each.bins.edges
    axes = panel(f"Points for {each.title}", f"{each.name} (edges evenly spaced)", "points")
    axes.stairs(values, baseline=None, linewidth=1.5)
    axes.axhline(0, color=GREY, linewidth=0.8)
    ticks = range(0, len(edges), 1 + len(edges) * max(len(exact(e)) + 2 for e in edges) // 45)
    axes.set_xticks([k + 1 for k in ticks], [exact(edges[k]) for k in ticks])
    return axes, f"From {values[0]} points for the lowest values to {values[-1]} for the highest."


@picture
def bars(values: pd.Series, title: str, xlabel: str) -> Drawn:
    axes = panel(title, xlabel, bars=len(values))
    axes.barh(range(len(values)), values, 0.65)
    _label_bars(axes, list(values.index))
    return axes, f"From largest to smallest: {', '.join(values.index)}."


def _thinned(x: Array, y: Array, most: int = 250) -> tuple[Array, Array]:
    early = np.geomspace(1, len(x), 30) - 1
    keep = np.unique(np.r_[early, np.linspace(0, len(x) - 1, most)].round().astype(int))
    return np.asarray(x)[keep], np.asarray(y)[keep]


@picture
def curves(
    lines: Mapping[str, tuple[Array, Array]],
    title: str,
    xlabel: str,
    ylabel: str,
    log: str = "",
    percent: str = "",
    at: Mapping[str, float] | None = None,
    levels: Mapping[str, float] | None = None,
) -> Drawn:
    """Named lines. `log` and `percent` name axes; `at` and `levels` mark x and y values."""
    axes = panel(title, xlabel, ylabel)
    drawn = [axes.plot(*_thinned(x, y))[0] for x, y in lines.values()]
    styles = cycle(["--", ":", "-."])
    for rule, marks in [(axes.axvline, at), (axes.axhline, levels)]:
        drawn += [
            rule(value, color=GREY, linestyle=next(styles), linewidth=1.1)
            for value in (marks or {}).values()
        ]
    for name, axis in [("x", axes.xaxis), ("y", axes.yaxis)]:
        if name in log:
            axes.set(**{f"{name}scale": "log"})
            axis.set(major_formatter="{x:g}", minor_formatter=NullFormatter())
            axis.minorticks_off()
        if name in percent:
            axis.set(
                major_formatter=percent_label,
                major_locator=MaxNLocator(5, steps=[1, 2, 5, 10]),
            )
    names = [*lines, *(at or {}), *(levels or {})]
    if len(names) > 1:
        columns = 2 if max(map(len, names)) <= 26 else 1
        axes.figure.set_figheight(2.8 + 0.2 * len(names) / columns)  # type: ignore[union-attr]
        labels = [short(name, 52, 1) for name in names]
        axes.figure.legend(drawn, labels, loc="outside lower center", ncols=columns)
    return axes, f"Lines of {ylabel} against {xlabel}: {', '.join(names)}."


def _square(title: str, xlabel: str, ylabel: str, diagonal: str, low: float = 0) -> Axes:
    axes = panel(title, xlabel, ylabel)
    axes.figure.set_figheight(3.4)  # type: ignore[union-attr]
    axes.plot([low, 1], [low, 1], ":", color=GREY, label=diagonal)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set(major_formatter=percent_label, major_locator=MaxNLocator(5, steps=[1, 2, 5, 10]))
    return axes


@picture
def roc(predictions: Mapping[str, tuple[Array, ...]], title: str) -> Drawn:
    axes = _square(title, "bad applicants approved", "good applicants approved", "chance")
    for name, each in predictions.items():
        axes.plot(*_thinned(*metrics.roc(*each)), label=name)
    axes.legend(loc="lower right")
    return axes, f"ROC curves: {', '.join(predictions)}."


@picture
def calibration(y: Array, p: Array, title: str) -> Drawn:
    predicted, observed = zip(*metrics.calibration(y, p), strict=True)
    low = min(*predicted, *(share.low for share in observed))
    axes = _square(title, "predicted chance of good", "share that was good", "perfect", low)
    axes.errorbar(
        predicted,
        [s.value for s in observed],
        _whiskers(observed),
        fmt="o",
        ms=4,
        label="a group, with 95% interval",
    )
    axes.legend(loc="upper left")
    return axes, f"Predicted against observed good rates in {len(predicted)} groups."


def _whiskers(intervals: Sequence[Interval]) -> Array:
    return np.abs([[i.value - i.low for i in intervals], [i.high - i.value for i in intervals]])


@picture
def intervals(table: pd.DataFrame, title: str, xlabel: str) -> Drawn:
    """A row for each entry of the first column, and a dot with whiskers for each further column."""
    axes, kinds = panel(title, xlabel, bars=2 * len(table)), table.columns[1:]
    for k, kind in enumerate(kinds):
        place = np.arange(len(table)) + (k - (len(kinds) - 1) / 2) * 0.18
        axes.errorbar(
            [i.value for i in table[kind]],
            place,
            xerr=_whiskers(list(table[kind])),
            fmt="osD^"[k],
            ms=3.5,
            label=kind,
        )
    axes.axvline(0.5, color=GREY, linestyle=":", label="chance")
    _label_bars(axes, list(table.iloc[:, 0]))
    axes.figure.legend(loc="outside lower center", ncols=3)
    return axes, f"Estimates with 95% intervals: {', '.join(kinds)}."


@picture
def surface(
    lambdas: Array,
    cutoffs: Array,
    accuracy: Array,
    marks: Mapping[str, tuple[float, float]],
    title: str,
) -> Drawn:
    """Accuracy by (lambda, cut-off). Colour is spent on the ten points below the best."""
    axes = panel(title, "lambda", "cut-off")
    axes.figure.set_figheight(3.3)  # type: ignore[union-attr]
    top = accuracy.max()
    mesh = axes.pcolormesh(
        np.log10(lambdas),
        cutoffs,
        accuracy.T,
        cmap="Purples",
        vmin=top - 0.1,
        vmax=top,
        rasterized=True,
    )
    axes.figure.colorbar(mesh, format=FuncFormatter(percent_label), extend="min")
    for (name, (value, cutoff)), marker in zip(marks.items(), "oX", strict=False):
        axes.plot(
            np.log10(value),
            cutoff,
            marker,
            color="white",
            markeredgecolor="black",
            clip_on=False,
            label=name,
        )
    axes.xaxis.set(
        major_locator=MaxNLocator(5, integer=True), major_formatter=lambda x, _: f"{10**x:.3g}"
    )
    axes.figure.legend(loc="outside lower center", ncols=2)
    return axes, f"A heat map whose highest cell is {top:.1%}."
