"""The command line. Each command imports what it needs when it runs, so `--help` is instant."""

import atexit
import gc
import sys
import warnings
from typing import Annotated

import typer

from flowerlib.cli.benchmark import benchmark
from flowerlib.cli.book import book
from flowerlib.cli.cache import cache
from flowerlib.cli.compare import compare
from flowerlib.cli.evaluate import evaluate
from flowerlib.cli.info import info
from flowerlib.cli.predict import predict
from flowerlib.cli.sort import sort
from flowerlib.cli.terminal import complain
from flowerlib.cli.train import train
from flowerlib.errors import FlowerError
from flowerlib.runtime.memory import keep_freed_memory
from flowerlib.runtime.runs import start_run

app = typer.Typer(
    help="Recognise flowers in photos, and rebuild the book that explains how.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,  # plain text: a class called [red] is not a colour
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command()(book)
app.command()(train)
app.command()(predict)
app.command()(sort)
app.command()(evaluate)
app.command()(info)
app.command()(compare)
app.command()(cache)
app.command()(benchmark)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print("flowerlib", version("flowerlib"))
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", help="Show the version and exit.", callback=_print_version)
    ] = False,
) -> None:
    pass


def main() -> None:
    """Run a command, and exit with its status."""
    start_run()
    keep_freed_memory()
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    # Collecting garbage during the imports and at the exit would add a tenth to a prediction.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    warnings.filterwarnings("ignore", module=r"PIL\.")  # about flaws in photos that still open
    sys.exit(_run())


def _run() -> str | int | None:
    try:
        app(prog_name="flowerlib")
    except SystemExit as end:  # Typer's way to end, also on Ctrl-C and on a closed pipe
        return end.code
    except FlowerError as error:
        complain(f"error: {error}")
    except OSError as error:
        place = error.filename2 or error.filename
        complain(f"error: {place}: {error.strerror}" if place else f"error: {error}")
    return 1
