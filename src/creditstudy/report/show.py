"""What a notebook shows: sentences, tables and figures. Every piece of text is escaped here."""

import base64
import inspect
import re
from collections.abc import Callable, Iterable, Sequence
from html import escape
from typing import Any

import numpy as np
import pandas as pd
from IPython.display import display
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from creditstudy.errors import count
from creditstudy.report.figure import Picture
from creditstudy.solvers.metrics import Interval

NOT_MATH = "tex2jax_ignore mathjax_ignore"  # So that Jupyter leaves a $ in users' text alone.


def _show(html: str, text: str) -> None:
    display({"text/html": f'<div class="{NOT_MATH}">{html}</div>', "text/plain": text}, raw=True)


def _joined(parts: Iterable[object]) -> str:
    return " ".join(str(part) for part in parts if part)


def say(*sentences: object, lead: str = "") -> None:
    """A paragraph, after an optional bold lead. False or empty sentences are left out."""
    if text := _joined(sentences):
        bold = f"<strong>{escape(lead)}</strong> " if lead else ""
        _show(f"<p>{bold}{escape(text)}</p>", _joined([lead, text]))


def bullets(items: Sequence[str], lead: str) -> None:
    entries = "".join(f"<li>{escape(item)}</li>" for item in items)
    _show(f"<p><strong>{escape(lead)}</strong></p><ul>{entries}</ul>", "\n- ".join([lead, *items]))


def tiles(*figures: tuple[str, str, str]) -> None:
    """A row of headline figures, each as (name, value, note)."""
    cells = "".join(
        f"<div><dt>{escape(a)}</dt><dd><b>{escape(b)}</b> {escape(c)}</dd></div>"
        for a, b, c in figures
    )
    _show(f'<dl class="tiles">{cells}</dl>', "\n".join(map(" ".join, figures)))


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


def _folded(summary: str, html: str) -> str:
    return f'<details class="rest"><summary>{summary}</summary>{html}</details>'


def table(
    frame: pd.DataFrame,
    caption: str,
    formats: dict[str, str] | None = None,
    most: int = 25,
    grouped: bool = False,
) -> None:
    """A table, folded after about `most` rows. Integers print whole; other numbers to 3 places."""
    if frame.empty:
        return
    while grouped and most < len(frame) and frame.iat[most, 0] == frame.iat[most - 1, 0]:
        most += 1
    most = len(frame) if len(frame) <= most + 3 else most
    html = _table(frame.iloc[:most], caption, formats or {}, grouped)
    if len(frame) > most:
        html += _folded(
            f"{len(frame) - most:,} more rows",
            _table(frame.iloc[most:], "", formats or {}, grouped),
        )
    _show(html, caption)


def figures(*pictures: Picture, most: int = 6) -> None:
    """Figures side by side where there is room, folded after the first `most`."""

    def gallery(some: Sequence[Picture]) -> str:
        images = (
            f'<img alt="{escape(p.alt)}" '
            f'src="data:image/svg+xml;base64,{base64.b64encode(p.svg).decode()}">'
            for p in some
        )
        return f'<div class="gallery">{" ".join(images)}</div>'

    if pictures:
        rest = (
            _folded(count(len(pictures) - most, "more figure"), gallery(pictures[most:]))
            if pictures[most:]
            else ""
        )
        _show(gallery(pictures[:most]) + rest, "\n".join(picture.alt for picture in pictures))


def source(*functions: Callable[..., Any]) -> None:
    """The code that really runs."""
    code = "\n\n".join(inspect.getsource(function) for function in functions)
    _show(highlight(code, PythonLexer(), HtmlFormatter(cssclass="highlight source")), code)
