"""Which rows are one applicant, and so must stay together."""

from collections.abc import Callable

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy import sparse

from creditstudy.arrays import Array
from creditstudy.data.names import spells
from creditstudy.data.roles import names_a_contact, names_a_subject, without_missing
from creditstudy.read.columns import Column
from creditstudy.read.numbers import encode
from creditstudy.read.spelling import MISSING

MOST_RECORDS = 50  # More rows than this with one value are people with a placeholder, as a rule.
FEWEST_PAIRS = 20  # Fewer show nothing.
WITNESSES = 40  # So many other columns are asked whether two rows are one person.


def named_keys(table: pa.Table, columns: dict[str, Column]) -> list[str]:
    """Identifiers of a person or an account by their name, or else the first contact detail."""
    labels = [c.name for c in columns.values() if c.kind in ("identifier", "text")]
    named = [
        name for name in labels if columns[name].kind == "identifier" and names_a_subject(name)
    ]
    if any(spells(name, "person", "label?") for name in named):
        return named
    for name in [name for name in labels if names_a_contact(name)][:1]:
        cells = without_missing(table[name])
        if len(cells.unique()) > len(cells) / 5:
            named.append(name)
    return named


def shown_key(table: pa.Table, y: Array, is_label: Callable[[str], bool]) -> str:
    """The column, if any, whose equal values go with equal answers elsewhere, whatever its name.

    A branch or an amount fails: rows that share one still differ in most other ways.
    """
    size = min(len(y), max(10_000, int(20 * len(y) ** 0.5)))
    some = np.linspace(0, len(y) - 1, size).astype(int)
    codes = np.array([encode(cells)[0] for cells in table.take(some).columns]).reshape(-1, size)
    once = ~pd.DataFrame(codes.T).duplicated().to_numpy() & (y[some] >= 0)  # Copies show no key.
    codes, y = codes[:, once], y[some][once]
    witnesses = [j for j in range(len(codes)) if len(y) and np.ptp(codes[j])][:WITNESSES]
    found = {}
    for j, name in enumerate(table.column_names):
        counts = np.bincount(codes[j] + 1)
        rows = np.flatnonzero((codes[j] >= 0) & (counts[codes[j] + 1] <= MOST_RECORDS))
        pairs = _pairs(rows, codes[j][rows])
        if pairs.shape[1] < FEWEST_PAIRS or len(rows) < len(y) / 2:
            continue
        outcome = _agreement(y, pairs)
        others = np.array([_agreement(codes[k], pairs) for k in witnesses if k != j] or [0])
        alike = np.count_nonzero(others > 0.9)
        mostly_alike = alike >= max(len(others) * 2 / 3, 2 if outcome > 0.3 else 3)
        same_outcome = outcome > 0.9 or (outcome > 0.3 and alike >= 2)
        if mostly_alike or (same_outcome and is_label(name)):
            found[name] = (round(outcome + others.sum(), 2), len(rows) - pairs.shape[1])
    return max(found, key=lambda name: found[name], default="")


def _pairs(rows: Array, values: Array) -> Array:
    """Links from each row to the first row with its value."""
    _, first, same = np.unique(values, return_index=True, return_inverse=True)
    return np.array([rows, rows[first][same]])[:, np.arange(len(rows)) != first[same]]


def _agreement(values: Array, pairs: Array) -> float:
    """Cohen's kappa of linked rows, less two standard errors: near 1 if they agree, 0 by chance."""
    shares = np.bincount(values + 1) / len(values)
    chance, (a, b) = min(float(shares @ shares), 1 - 1e-9), values[pairs]
    differ = (np.count_nonzero(a != b) + 0.5) / (len(a) + 1)
    return float(1 - (differ + 2 * np.sqrt(differ * (1 - differ) / len(a))) / (1 - chance))


def copies(frame: pd.DataFrame, y: Array, empty: Array) -> tuple[Array, Array, int]:
    """Links between rows that are surely copies, and that may be; and how many repeat another.

    Equal rows are different people where chance would make them so, where they are nearly `empty`,
    or where their outcomes are no more alike than other rows'.
    """
    n = len(frame)
    same = (
        pd.factorize(pd.util.hash_pandas_object(frame, index=False))[0]
        if frame.shape[1]
        else np.arange(n)
    )
    size = np.bincount(same)[same]
    rows = np.flatnonzero((size > 1) & (y >= 0) & ~empty)
    pairs = _pairs(rows, same[rows])
    expected = np.full(pairs.shape[1], float(n))  # How many such rows chance would make.
    for name in frame if len(rows) else ():
        values = pd.factorize(frame[name], use_na_sentinel=False)[0]
        expected *= np.bincount(values)[values[pairs[0]]] / n
    usual = np.median(size[np.unique(pairs[1])]) if len(np.unique(pairs[1])) >= 10 else 0
    likely = (expected < 1) & (size[pairs[0]] <= max(MOST_RECORDS, 3 * usual))
    sure = likely & (expected < 0.01)
    if likely.sum() >= FEWEST_PAIRS and _agreement(y, pairs[:, likely]) < 0.5:
        sure, likely = np.zeros_like(sure), likely & (expected < 1e-6)
    return pairs[:, sure], pairs[:, likely], n - same.max() - 1


def numbered(keys: pa.Table, links: Array, n: int) -> Array:
    """Number the applicants: rows that share a key, or are linked, get the same number."""
    for cells in keys.columns:
        where, written = encode(cells)
        text = pd.Series(written.cast(pa.string()), dtype="str").str.strip().str.lower()
        codes = np.append(pd.factorize(text.mask(text.isin(MISSING)))[0], -1)[where]
        real = np.bincount(codes + 1)[codes + 1] <= max(n / 20, 25)  # Not a placeholder such as 0.
        rows = np.flatnonzero((codes >= 0) & real)
        links = np.hstack([links, _pairs(rows, codes[rows])])
    if not links.size:
        return np.arange(n)
    graph = sparse.coo_array((np.ones(links.shape[1]), tuple(links)), (n, n))
    return np.asarray(sparse.csgraph.connected_components(graph, directed=False)[1])
