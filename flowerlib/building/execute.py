"""Execute a notebook with papermill, on this interpreter whatever kernels are installed."""

import logging
import os
import sys
from pathlib import Path
from subprocess import DEVNULL
from tempfile import TemporaryDirectory
from typing import Any
from weakref import WeakSet

import nbformat
import papermill
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient.exceptions import CellTimeoutError, DeadKernelError

from flowerlib.building import chapters
from flowerlib.errors import FlowerError
from flowerlib.runtime.files import writing


class _Kernel(AsyncKernelManager):
    def __init__(self, **options: Any) -> None:
        # With no folder of kernel specifications, "python3" is the running interpreter.
        super().__init__(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]), **options)
        _kernels.add(self)

    async def start_kernel(self, **options: Any) -> None:  # type: ignore[override]
        inline = {"MPLBACKEND": "module://matplotlib_inline.backend_inline"}
        # What a cell writes arrives as its output. The rest is the noise of a start or a stop.
        await super().start_kernel(env=os.environ | inline, stderr=DEVNULL, **options)


_kernels: WeakSet[_Kernel] = WeakSet()
logging.getLogger("papermill").addHandler(
    logging.NullHandler()
)  # our error says that a kernel died


def kill_kernels() -> None:
    """Make each `execute` that is under way fail."""
    for kernel in list(_kernels):
        if process := getattr(kernel.provisioner, "process", None):
            process.kill()


def execute(
    source: Path, parameters: dict[str, Any], target: Path, cell_timeout: int | None = None
) -> None:
    """Run `source` in a new process, and write it to `target` as far as it got."""
    progress: dict[str, Any] = {}  # the notebook so far, and the cell that is running
    with TemporaryDirectory(ignore_cleanup_errors=True) as no_start_up_files:
        try:
            papermill.execute_notebook(
                chapters.read(source),
                None,
                parameters,
                kernel_name="python3",
                kernel_manager_class=_Kernel,
                extra_arguments=[f"--ipython-dir={no_start_up_files}"],
                shutdown_kernel="immediate",
                progress_bar={"desc": source.stem, "leave": False, "disable": None},
                stderr_file=sys.stderr,
                execution_timeout=cell_timeout,
                on_notebook_start=progress.update,
                on_cell_execute=progress.update,
            )
        except (papermill.PapermillExecutionError, CellTimeoutError, DeadKernelError) as error:
            _write(progress["notebook"], target)
            first_line = progress["cell"].source.partition("\n")[0]
            raise FlowerError(
                f"{source.name} failed in cell [{_number(progress)}] (`{first_line}`): "
                f"{_cause(error, cell_timeout)}"
            ) from error
    _write(progress["notebook"], target)


def _number(progress: dict[str, Any]) -> int:
    """Return the number that Jupyter shows beside the running cell."""
    cells = progress["notebook"].cells
    return sum(cell.cell_type == "code" for cell in cells[: cells.index(progress["cell"]) + 1])


def _cause(error: Exception, cell_timeout: int | None) -> str:
    if isinstance(error, CellTimeoutError):
        return f"it ran for more than {cell_timeout} s: raise --cell-timeout"
    if isinstance(error, papermill.PapermillExecutionError):
        return f"{error.ename}: {error.evalue}"
    return "Python died, which most often means that memory ran out"


def _write(notebook: nbformat.NotebookNode, path: Path) -> None:
    with writing(path) as file:
        file.write(nbformat.writes(notebook).encode())
