"""A fresh kernel for every notebook, forked from one process that has done the slow imports."""

import multiprocessing
import os
import shutil
import signal
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from creditstudy import cache

PRELOAD = ["ipykernel.kernelapp", "creditstudy.report.plots", "creditstudy.report.show"]
PRELOAD += ["creditstudy.report.findings", "matplotlib.backends.backend_svg"]


def warm_up() -> None:
    """Start importing, in another process, while this one reads the data."""
    from multiprocessing import forkserver

    if (
        len(os.fsencode(tempfile.gettempdir())) > 60
    ):  # Sockets go there, and their paths must be short.
        tempfile.tempdir = "/tmp"
    forkserver.set_forkserver_preload(PRELOAD)
    forkserver.ensure_running()


@contextmanager
def scratch_folder() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="creditstudy-", ignore_cleanup_errors=True) as folder:
        yield Path(folder)


@contextmanager
def child(scratch: Path, job: Callable[..., None], *args: Any) -> Iterator[Any]:
    """A process that shares the run's store and does not outlive this block, or this process."""
    process = multiprocessing.get_context("forkserver").Process(
        target=_begin, args=(scratch, job, args)
    )
    process.start()
    try:
        yield process
    finally:
        process.kill()
        process.join()


def _begin(scratch: Path, job: Callable[..., None], args: tuple[Any, ...]) -> None:
    def follow_parent() -> None:
        multiprocessing.parent_process().join()  # type: ignore[union-attr]
        shutil.rmtree(scratch, ignore_errors=True)  # It was killed: leave no rows behind.
        os.kill(os.getpid(), signal.SIGKILL)

    os.setpgid(0, 0)  # Ctrl-C is for the parent to handle.
    os.environ[cache.FOLDER] = str(scratch)
    threading.Thread(target=follow_parent, daemon=True).start()
    job(*args)


def _serve(connection: str, folder: Path, log: Path) -> None:
    from ipykernel.kernelapp import IPKernelApp

    sys.modules["debugpy"] = None  # type: ignore[assignment]  # Slow to import, and no use here.
    os.chdir(folder)
    os.environ["IPYTHONDIR"] = str(log.parent / "ipython")  # No start-up scripts, no history.
    with log.open("w") as file:
        for stream in (sys.stdout, sys.stderr):
            os.dup2(file.fileno(), stream.fileno())
    IPKernelApp.launch_instance(["-f", connection, "--HistoryManager.enabled=False"])


@contextmanager
def kernel(scratch: Path, folder: Path) -> Iterator[Any]:
    """A manager, for papermill, of a new kernel that works in `folder`."""
    from jupyter_client.manager import AsyncKernelManager

    class Forked(AsyncKernelManager):
        has_kernel = True

        async def is_alive(self) -> bool:  # type: ignore[override]
            return bool(process.is_alive())

        _async_is_alive = is_alive

        def client(self, **options: Any) -> Any:
            clients.append(super().client(**options))
            return clients[-1]

    clients: list[Any] = []
    name = scratch / os.urandom(4).hex()
    manager = Forked(transport="ipc", ip=str(name), connection_file=f"{name}.json")
    manager.write_connection_file()
    with child(
        scratch, _serve, manager.connection_file, folder, name.with_suffix(".log")
    ) as process:
        try:
            yield manager
        finally:
            for client in clients:
                client.stop_channels()
