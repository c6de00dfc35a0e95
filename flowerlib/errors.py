"""The error that users are meant to read."""

from collections.abc import Collection


class FlowerError(ValueError):
    """Bad input. The message names the file or value, and the way out."""


def check_choice(what: str, value: object, choices: Collection[str]) -> None:
    """Refuse a `value` that is not among `choices`."""
    if not isinstance(value, str) or value not in choices:
        raise FlowerError(f"unknown {what} {value!r}: choose from {', '.join(choices)}")


def check_at_least(what: str, value: float, least: float) -> None:
    """Refuse a `value` below `least`, or one that is not a number."""
    if not value >= least:
        raise FlowerError(f"{what} must be at least {least}, not {value!r}")
