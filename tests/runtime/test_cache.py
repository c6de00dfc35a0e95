import os
import subprocess
import sys

import numpy as np
import pytest

from flowerlib import kernels
from flowerlib.errors import FlowerError
from flowerlib.runtime import cache, runs, store
from flowerlib.runtime.fingerprint import NO_KEY, fingerprint
from flowerlib.scene import Scene
from flowerlib.segmentation.otsu import Otsu
from flowerlib.study.experiment import run

KEY = fingerprint("key")
pytestmark = pytest.mark.usefixtures("empty_cache")


def command(*arguments):
    line = [sys.executable, "-m", "flowerlib", "cache", *arguments]
    return subprocess.run(line, capture_output=True, text=True)


def test_only_missing_values_are_computed():
    asked = []

    def compute(items):
        asked.append(items)
        return [item.upper() for item in items]

    def key(item):
        return NO_KEY if item == "big" else fingerprint(item)

    assert cache.fetch_each(["one", "big"], key, compute) == ["ONE", "BIG"]
    assert cache.fetch_each(["two", "one", "big"], key, compute) == ["TWO", "ONE", "BIG"]
    assert asked == [["one", "big"], ["two", "big"]]
    assert cache.fetch(key("one"), lambda: "new", refresh=True) == "new"


def test_every_damage_to_an_entry_has_it_computed_again():
    cache.fetch(KEY, lambda: "the first")
    (entry,) = store.folder().iterdir()
    good = entry.read_bytes()
    for place in range(len(good)):
        for damaged in (good[:place], good[:place] + bytes([good[place] ^ 1]) + good[place + 1 :]):
            entry.write_bytes(damaged)
            assert cache.fetch(KEY, lambda: "again") == "again"
    assert cache.fetch(KEY, lambda: "not needed") == "again"


def test_a_replaced_function_is_obeyed_and_leaves_nothing_behind(small_paper, split, monkeypatch):
    def predictions(method):
        return run(method, [split]).predictions[0].tolist()

    honest = predictions(small_paper)
    with monkeypatch.context() as patch:
        patch.setattr(kernels, "compare", lambda _, a, b: np.zeros((len(a), len(b)), np.float32))
        assert len(set(predictions(small_paper))) == 1  # although these settings were cached
        assert len(set(predictions(small_paper.but(C=11)))) == 1
    assert predictions(small_paper) == honest
    assert len(set(predictions(small_paper.but(C=11)))) == 5


def test_what_a_kernel_stores_never_reaches_the_command(monkeypatch):
    monkeypatch.delenv(runs.VARIABLE, raising=False)
    assert cache.fetch(KEY, lambda: "a kernel's") == "a kernel's"
    monkeypatch.setenv(runs.VARIABLE, "a run")
    assert cache.fetch(KEY, lambda: "the command's") == "the command's"
    cache.fetch(fingerprint("other"), lambda: "shared")
    monkeypatch.delenv(runs.VARIABLE)
    assert cache.fetch(fingerprint("other"), lambda: "not needed") == "shared"


def test_a_mask_and_its_segmenter_s_own_result_are_kept_apart(drawn):
    for _ in range(2):
        scene = Scene(drawn.everything.photos[0], Otsu(), 200)
        assert np.array_equal(scene.get(Otsu()), scene.mask)


def test_large_unused_entries_make_room(monkeypatch):
    monkeypatch.setenv("FLOWERLIB_CACHE_GB", "0.001")
    cache.fetch(fingerprint("small"), lambda: "kept")
    for number in range(60):
        cache.fetch(fingerprint(number), lambda: bytes(50_000))
        for _, _, path in store.entries():  # a clock that is fine enough on any disk
            os.utime(path, (os.stat(path).st_mtime - 10,) * 2)  # noqa: PTH116
        assert cache.fetch(KEY, lambda: "in use" * (number == 0) or "lost") == "in use"  # noqa: B023
        assert sum(size for _, size, _ in store.entries()) <= 1e6
    assert cache.fetch(fingerprint("small"), lambda: "lost") == "kept"
    assert cache.fetch(fingerprint(59), lambda: "lost") != "lost"
    assert cache.fetch(fingerprint(0), lambda: "lost") == "lost"
    assert len(cache.fetch(fingerprint("huge"), lambda: bytes(2_000_000))) == 2_000_000
    assert 10 < len(store.entries()) < 21


def test_a_photo_s_descriptors_are_evicted_before_the_vectors_made_from_them(empty_cache):
    descriptors = cache.of_one_photo(fingerprint("descriptors"))
    for key, size in ((KEY, 2_000_000), (descriptors, 200_000)):
        cache.fetch(key, lambda size=size: bytes(size))
    for _, _, path in store.entries():
        os.utime(path, (0, 0))
    store.trim(2_100_000)
    assert cache.fetch(KEY, lambda: "again") != "again" == cache.fetch(descriptors, lambda: "again")


def test_clearing_and_eviction_remove_nothing_else(empty_cache, monkeypatch):
    cache.fetch(KEY, lambda: bytes(30_000_000))
    others = [
        empty_cache / "ab" / ("c" * 30),
        store.folder() / "notes.entry",
        empty_cache / "a.txt",
    ]
    for path in others:
        path.parent.mkdir(exist_ok=True)
        path.write_text("mine")
    shown = command().stdout
    assert str(empty_cache) in shown and "0.03 GB in 1 file" in shown and "Limit:" in shown
    monkeypatch.setenv("FLOWERLIB_CACHE_GB", "0.01")
    cache.fetch(fingerprint("small"), lambda: 1)
    assert len(store.entries()) == 1
    assert "in 0 files" in command("--clear").stdout
    assert {path for path in empty_cache.rglob("*") if path.is_file()} == set(others)


@pytest.mark.skipif(os.name == "nt", reason="POSIX modes")
def test_the_cache_is_private():
    cache.fetch(KEY, lambda: 1)
    assert [
        path.stat().st_mode & 0o077 for path in (store.folder(), *store.folder().iterdir())
    ] == [0, 0]


@pytest.mark.parametrize("text", ["5GB", "-1", "nan"])
def test_a_limit_that_is_no_size_is_named(text, monkeypatch):
    monkeypatch.setenv("FLOWERLIB_CACHE_GB", text)
    assert command().stderr.startswith("error: FLOWERLIB_CACHE_GB must be")


def test_an_unwritable_cache_says_the_way_out(empty_cache):
    empty_cache.write_text("a file, not a folder")
    with pytest.raises(FlowerError, match="FLOWERLIB_CACHE"):
        cache.fetch(KEY, lambda: 1)
