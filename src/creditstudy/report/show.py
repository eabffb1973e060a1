"""What a notebook shows: sentences and tables. Every piece of text is escaped here."""

import re
from html import escape
from typing import Any

import numpy as np
import pandas as pd
from IPython.display import display

from creditstudy.card.card import Card
from creditstudy.errors import StudyError
from creditstudy.report import findings
from creditstudy.report.figure import COLOURS
from creditstudy.report.worries import worries
from creditstudy.solvers.metrics import Interval
from creditstudy.validation.verdict import Verdict

NOT_MATH = "tex2jax_ignore mathjax_ignore"  # So that Jupyter leaves a $ in users' text alone.


def _show(html: str, text: str) -> None:
    display({"text/html": f'<div class="{NOT_MATH}">{html}</div>', "text/plain": text}, raw=True)


def say(*sentences: object, lead: str = "") -> None:
    """A paragraph, after an optional bold lead. False or empty sentences are left out."""
    if text := " ".join(str(sentence) for sentence in sentences if sentence):
        bold = f"<strong>{escape(lead)}</strong> " if lead else ""
        _show(f"<p>{bold}{escape(text)}</p>", f"{lead} {text}".strip())


def agree(what: str, ours: Any, theirs: Any, within: float = 1e-6, stop: bool = False) -> None:
    """Say whether two sets of numbers agree. With `stop`, it is an error if they do not."""
    ours, theirs = np.ravel(ours), np.ravel(theirs)
    if len(ours) != len(theirs):
        problem = f"{what} disagree: there are {len(ours)} numbers against {len(theirs)}."
    elif (gaps := np.abs(ours - theirs)).max(initial=0) <= within:
        return say(f"{what} agree to within {np.format_float_positional(within)}.")
    else:
        k = gaps.argmax()
        problem = f"{what} disagree by up to {gaps[k]:.3g}: {ours[k]:.6g} against {theirs[k]:.6g}."
    if stop:
        raise StudyError(problem)
    say(problem)


def summary(verdict: Verdict) -> None:
    """The findings that open the report."""
    say(findings.headline(verdict))
    figures = findings.figures(verdict)
    tile = "<div><dt>{}</dt><dd><b>{}</b> {}</dd></div>"
    tiles = "".join(tile.format(*map(escape, figure)) for figure in figures)
    _show(f'<dl class="tiles">{tiles}</dl>', "\n".join(map(" ".join, figures)))
    say(findings.quality(verdict), lead="How good.")
    say(findings.rule(verdict), findings.price(verdict), lead="The rule.")
    say(findings.drivers(verdict), lead="What drives it.")
    _bullets("What to worry about.", worries(verdict))
    _bullets("Left out.", findings.left_out(verdict.data))


def _bullets(lead: str, items: list[str]) -> None:
    if items:
        entries = "".join(f"<li>{escape(item)}</li>" for item in items)
        _show(f"<p><strong>{lead}</strong></p><ul>{entries}</ul>", "\n- ".join([lead, *items]))


def points_table(card: Card) -> None:
    """The whole table of points, with a small plot of each characteristic's points and bad rate."""
    lines = [line for each in card.characteristics for line in each.lines if line.rows]
    widest = max((abs(line.points or 0) for line in lines), default=1)
    worst = max((line.bad_rate for line in lines), default=1)
    head = '<th>answer</th><th colspan="2">points</th><th colspan="2">bad rate</th>'
    html = f'<thead><tr>{head}<th class="number">rows</th></tr></thead>'
    html += (
        f'<tbody><tr><th>Base points</th><td class="number">{card.base_points}</td></tr></tbody>'
    )
    for each in card.characteristics:
        html += f'<tbody><tr><th colspan="6">{escape(each.title)} '
        html += f"<small>{escape(each.reason.code)}</small></th></tr>"
        for words, line in each.printed():
            cells = ""
            if line.points is not None and line.rows:
                reach = 50 * abs(line.points) / widest
                cells = _figure(f"{line.points:+d}".replace("+0", "0"))
                cells += (
                    _bar(50, reach, "good") if line.points > 0 else _bar(50 - reach, reach, "bad")
                )
                cells += _figure(f"{line.bad_rate:.1%}") + _bar(0, 100 * line.bad_rate / worst, "")
                cells += _figure(f"{line.rows:,}")
            if cells or line.over is not None or line.up_to is not None:
                html += f"<tr><td>{escape(words)}</td>{cells}</tr>"
        html += "</tbody>"
    _show(f'<div class="scroll"><table class="points">{html}</table></div>', "The table of points")


def _figure(text: str) -> str:
    return f'<td class="number">{text.replace("-", "−")}</td>'


def _bar(start: float, length: float, outcome: str) -> str:
    colour = COLOURS.get(outcome, "#8a939b")
    style = f"margin-left:{start:.0f}%;width:{length:.0f}%;height:0.7em;background-color:{colour}"
    return f'<td class="bar" style="width:6em"><div style="{style}"></div></td>'


def _cell(value: Any, spec: str) -> str:
    """A cell's HTML. The format "p" is for p-values."""
    if isinstance(value, Interval):
        ends = f" <small>{_cell(value.low, spec)} to {_cell(value.high, spec)}</small>"
        return _cell(value.value, spec) + ("" if np.isnan(value.low) else ends)
    if isinstance(value, str):
        return escape(value)
    if pd.isna(value):
        return "–"
    if spec == "p":
        return "&lt;0.001" if value < 0.001 else f"{value:.3f}"
    text = format(value, spec or (",d" if isinstance(value, int | np.integer) else ".3f"))
    return re.sub(r"^-(?=[0.%]*$)", "", text).replace("-", "−")


def _table(frame: pd.DataFrame, caption: str, formats: dict[str, str], grouped: bool) -> str:
    """If `grouped`, the first column's repeats are left blank and a rule starts each group."""
    kinds = [
        "" if all(isinstance(v, str) for v in frame[name]) else ' class="number"' for name in frame
    ]
    head = "".join(
        f"<th{kind}>{escape(str(name))}</th>" for name, kind in zip(frame, kinds, strict=True)
    )
    rows, previous = [], None
    for first, *rest in frame.itertuples(index=False):
        repeat = grouped and first == previous
        values, previous = ["" if repeat else first, *rest], first
        cells = (
            f"<td{kind}>{_cell(v, formats.get(str(name), ''))}</td>"
            for v, name, kind in zip(values, frame, kinds, strict=True)
        )
        rows.append(('<tr class="more">' if repeat else "<tr>") + "".join(cells) + "</tr>")
    title = f'<p class="caption">{escape(caption)}</p>' if caption else ""
    html = f"<table><thead><tr>{head}</tr></thead><tbody>{''.join(rows)}</tbody></table>"
    return f'{title}<div class="scroll">{html}</div>'


def table(
    frame: pd.DataFrame,
    caption: str,
    formats: dict[str, str] | None = None,
    most: int = 25,
    grouped: bool = False,
) -> None:
    """A table, with its index if that has a name, folded after about `most` rows."""
    if frame.empty:
        return
    frame = frame.reset_index() if any(frame.index.names) else frame
    while grouped and most < len(frame) and frame.iat[most, 0] == frame.iat[most - 1, 0]:
        most += 1
    most = len(frame) if len(frame) <= most + 3 else most
    html = _table(frame.iloc[:most], caption, formats or {}, grouped)
    if len(frame) > most:
        rest = _table(frame.iloc[most:], "", formats or {}, grouped)
        html += f'<details class="rest"><summary>{len(frame) - most:,} more rows</summary>'
        html += f"{rest}</details>"
    _show(html, caption)
