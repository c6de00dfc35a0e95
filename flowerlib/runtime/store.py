"""The cache's files: private, checked when read, and within a size limit."""

import hashlib
import math
import os
import pickle
import re
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from flowerlib.errors import FlowerError
from flowerlib.runtime.files import cache_folder

ENTRY = re.compile(r"[0-9a-f]{32}(-photo)?(-python)?\.entry")  # nothing else is ever removed
PER_PHOTO, CHEAPER = "-photo", 50  # per byte, one photo's entry is so much quicker to compute again
DEFAULT_GB = 5.0
BLOCK = 4096  # what a disk gives to the smallest file
_counting = threading.Lock()
_room: dict[tuple[Path, int], float] = {}  # bytes that may be written before the next count


def folder() -> Path:
    """Return the folder of the entries."""
    return cache_folder() / "flowerlib-entries"


def limit() -> int:
    """Return the most bytes that the entries may take."""
    text = os.environ.get("FLOWERLIB_CACHE_GB") or DEFAULT_GB
    with suppress(ValueError):
        if 0 <= float(text) < math.inf:
            return round(1e9 * float(text))
    raise FlowerError(f"FLOWERLIB_CACHE_GB must be a number of gigabytes, as in 2.5, not {text!r}")


def read(name: str) -> Any:
    """Return an entry's value, or None if it is missing, unfinished or damaged."""
    path = folder() / f"{name}.entry"
    try:
        content = memoryview(path.read_bytes())
        if content[:32] != _checksum(name, content[32:]):
            return None
        with suppress(OSError):
            os.utime(path)  # what was used last is removed last
        return pickle.loads(content[32:])
    except (OSError, ImportError, AttributeError):  # or its class has moved
        return None


def write(name: str, value: Any) -> None:
    """Write an entry in place: the checksum hides it until it is whole."""
    content = pickle.dumps(value, protocol=5)
    try:
        if _make_room(len(content) + BLOCK):
            folder().mkdir(0o700, parents=True, exist_ok=True)
            with open(folder() / f"{name}.entry", "wb", opener=_private) as file:
                file.writelines([_checksum(name, content), content])
    except OSError as error:
        raise FlowerError(
            f"cannot write to the cache in {cache_folder()} ({error.strerror}): "
            "free some space, or set FLOWERLIB_CACHE to another folder"
        ) from error


def entries() -> list[tuple[int, int, str]]:
    """Return each entry's time since its last use, its bytes and its path."""
    found, now = [], time.time_ns()
    with suppress(FileNotFoundError), os.scandir(folder()) as files:
        for file in files:
            with suppress(FileNotFoundError):  # another run has just removed it
                if ENTRY.fullmatch(file.name) and file.is_file(follow_symlinks=False):
                    status = file.stat()
                    size = math.ceil(status.st_size / BLOCK) * BLOCK
                    found.append((max(now - status.st_mtime_ns, 0), size, file.path))
    return found


def trim(most: float) -> None:
    """Remove entries until `most` bytes are left.

    The large, cheap and long unused go first: a prediction spares all the descriptors behind it.
    """

    def waste(entry: tuple[int, int, str]) -> int:
        age, size, path = entry
        return age * size * (CHEAPER if PER_PHOTO in path.rpartition(os.sep)[2] else 1)

    found = sorted(entries(), key=waste, reverse=True)
    total = sum(size for _, size, _ in found)
    for _, size, path in found:
        if most and total <= most:
            break
        with suppress(PermissionError):  # on Windows, another run has it open
            Path(path).unlink(missing_ok=True)
            total -= size


def _make_room(size: int) -> bool:
    """Count the entries after each twentieth of the limit, since other runs write too."""
    place, most = folder(), limit()
    with _counting:
        if size > _room.get((place, most), 0):
            step = max(size, most / 20)
            trim(most - step if size <= most / 2 else most)
            if size > most / 2:  # it would push out more than it is worth
                return False
            _room[place, most] = step
        _room[place, most] -= size
    return True


def _checksum(name: str, content: bytes | memoryview) -> bytes:
    digest = hashlib.sha256(name.encode())
    digest.update(content)
    return digest.digest()


def _private(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)
