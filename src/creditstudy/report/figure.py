"""One look for every figure: a single panel, small enough to stay legible on a phone."""

import io
import re
import textwrap
import unicodedata
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from typing import Any, ParamSpec

import matplotlib as mpl
from cycler import cycler
from matplotlib.axes import Axes
from matplotlib.figure import Figure

P = ParamSpec("P")
GOOD, BAD, GREY, INK = "#0072b2", "#d55e00", "#8a939b", "#1f2933"
OUTCOMES = {"good": GOOD, "bad": BAD}
STYLE: Any = {
    "axes.edgecolor": GREY,
    "axes.prop_cycle": cycler(color=["#332288", "#009e73", "#cc79a7", "#b08900", "#56b4e9"]),
    "axes.spines.right": False,
    "axes.spines.top": False,
    "font.family": ["DejaVu Sans"],
    "font.size": 8.5,
    "legend.frameon": False,
    "lines.linewidth": 1.5,
    "svg.fonttype": "none",  # The browser draws the text, so every script has a font.
    "svg.hashsalt": "creditstudy",
    "text.color": INK,
    "text.parse_math": False,  # $10-$20 is a label.
}


@dataclass(frozen=True)
class Picture:
    svg: bytes
    alt: str

    def _repr_mimebundle_(self, **_: Any) -> tuple[dict[str, str], dict[str, Any]]:
        return {"image/svg+xml": self.svg.decode(), "text/plain": self.alt}, {}


def short(label: object, width: int = 22, lines: int = 2) -> str:
    """A label wrapped and cut to fit. East Asian characters count double."""
    text = "".join(c if c.isprintable() else " " for c in str(label))
    wide = sum(unicodedata.east_asian_width(c) in "WF" for c in text)
    width = round(width * len(text) / (len(text) + wide)) if text else width
    wrapped = textwrap.wrap(text, width)
    return "\n".join(wrapped[:lines]) + ("…" if len(wrapped) > lines else "")


def panel(title: str, xlabel: str, ylabel: str = "", bars: int = 0) -> Axes:
    """Axes for one figure. With `bars`, its height suits that many horizontal bars."""
    figure = Figure((4.1, max(1.15 + 0.3 * bars, 2) if bars else 2.9), layout="constrained")
    figure.suptitle(short(title, 54, 3), x=0.01, ha="left", size=9.5, weight="bold")
    figure.set_label(title)
    return figure.add_subplot(xlabel=short(xlabel, 44, 1), ylabel=ylabel)


def picture(draw: Callable[P, tuple[Axes, str]]) -> Callable[P, Picture]:
    """Draw in the house style. `draw` returns its axes and a description for the alt text."""

    @wraps(draw)
    def wrapper(*args: P.args, **kwargs: P.kwargs) -> Picture:
        with mpl.rc_context(STYLE), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing")
            axes, description = draw(*args, **kwargs)
            figure: Any = axes.figure
            figure.savefig(
                out := io.StringIO(),
                format="svg",
                metadata=dict.fromkeys(["Date", "Creator", "Format", "Type"]),
            )
        svg = out.getvalue().replace("'DejaVu Sans'", "Arial, Helvetica, sans-serif")
        svg = re.sub(r"<[^>]+>", _compact, svg[svg.index("<svg") :])
        return Picture(re.sub(r">\s+<", "><", svg).encode(), f"{figure.get_label()}. {description}")

    return wrapper


def _compact(tag: re.Match[str]) -> str:
    """Coordinates to a hundredth of a point, on one line."""
    return " ".join(re.sub(r"(\.\d\d)\d+", r"\1", tag[0]).split())
