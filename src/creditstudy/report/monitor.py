"""Make a monitoring page: read the batch, run the notebook, render, publish."""

import json
from pathlib import Path

from creditstudy import paths
from creditstudy.read.download import sha256
from creditstudy.report import kernel, notebooks, publish

NOTEBOOK = "notebooks/monitor.ipynb"


def monitor(model: Path, batch: Path, out: Path | None, **options: str) -> None:
    out, inputs = out or paths.REPORTS / f"monitor-{batch.name.split('.')[0]}", [model, batch]
    publish.check(out, ["index.html", "metrics.json", NOTEBOOK], inputs)
    given = {"model": str(model.absolute()), "batch": str(batch.absolute())}
    given |= {name: options.get(name, "") for name in ("by", "sheet", "encoding", "decimal")}
    with kernel.started() as python:
        print(python.call("read_batch", given))
        done = notebooks.execute(python, paths.HOME / NOTEBOOK, given | {"out": ".."})
        metrics = (python.folder / "metrics.json").read_bytes()

    import nbformat

    from creditstudy.report import page

    facts = {"Command": page.command("monitor", [model, batch], options)}
    facts |= {"Model": model.name, "Its SHA-256": sha256(model)}
    facts |= {"Batch": batch.name, "SHA-256": sha256(batch)}
    html = page.render("Model monitoring", batch.name, {"monitor": done}, facts)
    files = {"index.html": html.encode(), "metrics.json": metrics}
    for path in publish.publish(files | {NOTEBOOK: nbformat.writes(done).encode()}, out, inputs):
        print(f"Your edited copy is kept as {path}")
    print(f"{json.loads(metrics)['summary']}\nPage: {out / 'index.html'}")
