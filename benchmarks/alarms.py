"""How often monitoring raises an alarm: with nothing amiss, and with each kind of change."""

import numpy as np
from common import mixed_table, print_table

import creditstudy

POPULATIONS, BATCHES = 20, 10


def changed(batch, model, rng):
    """The batch as it is, with its weightiest amount halved, and with twice its bad rate."""
    column = next(each.name for each in model.characteristics if each.numeric)
    bad = np.mean(batch["status"] == "bad")
    fails = rng.random(len(batch)) < bad / (1 - bad)
    shifted = batch.assign(**{column: batch[column] / 2})
    return column, [batch, shifted, batch.assign(status=batch["status"].mask(fails, "bad"))]


def results():
    found = {}
    for seed in range(POPULATIONS):
        rng, everyone = np.random.default_rng(seed), mixed_table(1_020_000, 9, seed)
        everyone = everyone.drop(columns="application_id")
        for training in (1000, 20_000):
            model = creditstudy.fit(everyone[:training], "status", "good")
            for rows in (500, 100_000):
                for start in 20_000 + rows * np.arange(BATCHES):
                    column, batches = changed(everyone[start : start + rows], model, rng)
                    same, shifted, doubled = (creditstudy.monitor(model, each) for each in batches)
                    first = next(iter(shifted.drift.shifts)) == column
                    caught = doubled.advice != "keep"
                    found.setdefault((training, rows), []).append(
                        (bool(same.finding), first, caught)
                    )
    for sizes, runs in found.items():
        yield *(f"{n:,}" for n in sizes), len(runs), *(f"{x:.1%}" for x in np.mean(runs, axis=0))


if __name__ == "__main__":
    header = ["Training rows", "Batch rows", "Runs", "False alarms", "Halved column named first"]
    print_table("Alarms", [*header, "Doubled bad rate caught"], results())
