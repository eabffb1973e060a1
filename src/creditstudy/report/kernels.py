"""A fresh kernel for every notebook, forked from one process that has done the slow imports."""

import multiprocessing
import os
import shutil
import signal
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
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
    os.environ["MPLBACKEND"] = "module://matplotlib_inline.backend_inline"  # As in any kernel.
    os.environ["PYTHONSAFEPATH"] = "1"  # A random.py in the user's folder is not a library.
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
        with suppress(OSError):  # It was killed: leave no rows behind. Renaming stops new writes.
            shutil.rmtree(scratch.rename(f"{scratch}-abandoned"))
        os.kill(os.getpid(), signal.SIGKILL)

    os.setpgid(0, 0)  # Ctrl-C is for the parent to handle.
    os.environ[cache.FOLDER] = str(scratch)
    threading.Thread(target=follow_parent, daemon=True).start()
    job(*args)


def _serve(name: Path, folder: Path) -> None:
    from ipykernel.kernelapp import IPKernelApp

    sys.modules["debugpy"] = None  # type: ignore[assignment]  # Slow to import, and no use here.
    os.chdir(folder)
    os.environ["IPYTHONDIR"] = str(name.parent / "ipython")  # No start-up scripts, no history.
    with name.with_suffix(".log").open("w") as file:
        for stream in (sys.stdout, sys.stderr):
            os.dup2(file.fileno(), stream.fileno())
    IPKernelApp.launch_instance(["-f", f"{name}.json", "--HistoryManager.enabled=False"])


def with_kernel(scratch: Path, folder: Path, job: Callable[[Any], Any]) -> Any:
    """Call `job` with the manager of a new kernel that works in `folder`.

    The job runs in a thread. In the main one, papermill would take over Ctrl-C.
    """
    from jupyter_client.manager import AsyncKernelManager

    class Forked(AsyncKernelManager):
        has_kernel = True

        async def is_alive(self) -> bool:  # type: ignore[override]
            return bool(process.is_alive())

        _async_is_alive = is_alive

        def client(self, **options: Any) -> Any:
            client = super().client(**options)
            clients.callback(client.stop_channels)
            return client

    def attend() -> Any:
        with clients:
            return job(manager)

    clients, name = ExitStack(), scratch / os.urandom(4).hex()
    manager = Forked(transport="ipc", ip=str(name), connection_file=f"{name}.json")
    manager.write_connection_file()
    with ThreadPoolExecutor(1) as thread, child(scratch, _serve, name, folder) as process:
        return thread.submit(attend).result()
