"""The one disk cache. Nothing that happens to it changes a result.

The `flowerlib` command reads only what the command has stored. Any other Python reads that too,
but stores apart, so that nothing done in a notebook's kernel can reach a later book.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import wraps
from typing import Any, ParamSpec, TypeVar

from flowerlib.runtime import store
from flowerlib.runtime.fingerprint import NO_KEY, fingerprint, one_look
from flowerlib.runtime.runs import is_command
from flowerlib.runtime.threads import one_core

Value = TypeVar("Value")
Item = TypeVar("Item")
Arguments = ParamSpec("Arguments")


def fetch(key: str, compute: Callable[[], Value], refresh: bool = False) -> Value:
    """Return what is stored under a `fingerprint`, computing it first if need be."""
    return fetch_each([key], lambda _: key, lambda _: [compute()], refresh)[0]


def fetch_each(
    items: Sequence[Item],
    key: Callable[[Item], str],
    compute: Callable[[list[Item]], Iterable[Value]],
    refresh: bool = False,
) -> list[Value]:
    """Return one value per item, computing all the missing ones in one call."""
    with one_look():
        keys = [key(item) for item in items]
        values = [None if refresh or each is NO_KEY else _load(each) for each in keys]
        if missing := [index for index, value in enumerate(values) if value is None]:
            with one_core():
                for index, value in zip(missing, compute([items[i] for i in missing]), strict=True):
                    values[index] = value
                    if keys[index] is not NO_KEY:
                        store.write(_names(keys[index])[0], value)
    return values  # type: ignore[return-value]


def of_one_photo(key: str) -> str:
    """Mark a key as that of one photo's mask or descriptors, which are the first to be evicted."""
    return key if key is NO_KEY else key + store.PER_PHOTO


def cached(function: Callable[Arguments, Value]) -> Callable[Arguments, Value]:
    """Store a function's results under its arguments and all the code that it reaches."""

    @wraps(function)
    def wrapper(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Value:
        return fetch(fingerprint(function, args, kwargs), lambda: function(*args, **kwargs))

    return wrapper


def _names(key: str) -> list[str]:
    return [key] if is_command() else [f"{key}-python", key]


def _load(key: str) -> Any:
    return next((value for value in map(store.read, _names(key)) if value is not None), None)
