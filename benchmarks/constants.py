"""What halving or doubling each of ridge's constants does: constants.py STUDY.toml ..."""

import sys
from unittest.mock import patch

import numpy as np
from common import print_table

import creditstudy
from creditstudy.models import ridge
from creditstudy.validation.nested import Nested


def aucs(studies):
    return np.array([Nested(data.train, "scorecard", data.recipe).auc.value for data in studies])


def results(studies):
    before = aucs(studies)
    for name in ("TREND", "BEND", "LEVEL", "BLANK"):
        for value in (getattr(ridge, name) / 2, getattr(ridge, name) * 2):
            with patch.object(ridge, name, value):
                gain = aucs(studies) - before
            error = gain.std(ddof=1) / len(gain) ** 0.5
            yield name, value, f"{gain.mean():+.4f}", f"{error:.4f}"


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit("Name two studies or more.")
    header = ["Constant", "Value", "Change in mean nested AUC", "Standard error"]
    print_table("Constants", header, results([*map(creditstudy.load, sys.argv[1:])]))
