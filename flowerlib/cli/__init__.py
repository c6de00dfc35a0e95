"""The command line. Each command imports what it needs when it runs, so `--help` is instant."""

import sys

import typer

from flowerlib.cli.benchmark import benchmark
from flowerlib.cli.book import book
from flowerlib.cli.compare import compare
from flowerlib.cli.evaluate import evaluate
from flowerlib.cli.predict import predict
from flowerlib.cli.terminal import complain
from flowerlib.cli.train import train
from flowerlib.errors import FlowerError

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
app.command()(evaluate)
app.command()(compare)
app.command()(benchmark)


def main() -> None:
    """Run a command. Typer itself ends quietly on Ctrl-C and on a closed pipe."""
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        app(prog_name="flowerlib")
    except FlowerError as error:
        complain(f"error: {error}")
        sys.exit(1)
    except OSError as error:
        place = error.filename2 or error.filename
        complain(f"error: {place}: {error.strerror}" if place else f"error: {error}")
        sys.exit(1)
