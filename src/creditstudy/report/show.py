"""What a notebook shows: sentences and tables. Every piece of text is escaped here."""

import re
from html import escape
from typing import Any

import numpy as np
import pandas as pd
from IPython.display import display

from creditstudy.errors import StudyError
from creditstudy.solvers.metrics import Interval

NOT_MATH = "tex2jax_ignore mathjax_ignore"  # So that Jupyter leaves a $ in users' text alone.


def show(html: str, text: str) -> None:
    display({"text/html": f'<div class="{NOT_MATH}">{html}</div>', "text/plain": text}, raw=True)


def say(*sentences: object, lead: str = "") -> None:
    """A paragraph, after an optional bold lead. False or empty sentences are left out."""
    if text := " ".join(str(sentence) for sentence in sentences if sentence):
        bold = f"<strong>{escape(lead)}</strong> " if lead else ""
        show(f"<p>{bold}{escape(text)}</p>", f"{lead} {text}".strip())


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


def bullets(lead: str, items: list[str]) -> None:
    if items:
        entries = "".join(f"<li>{escape(item)}</li>" for item in items)
        show(f"<p><strong>{lead}</strong></p><ul>{entries}</ul>", "\n- ".join([lead, *items]))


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
    show(html, caption)
