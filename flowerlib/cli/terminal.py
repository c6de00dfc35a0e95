"""Users' text on its way to a terminal."""

import sys

from flowerlib.text import printable


def complain(message: str) -> None:
    """Write a warning or an error to standard error."""
    print(*map(printable, message.split("\n")), sep="\n", file=sys.stderr)
