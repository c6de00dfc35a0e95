import os

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def _own_folders(tmp_path_factory):
    """Keep the tests away from the user's cache and data."""
    os.environ["FLOWERLIB_CACHE"] = str(tmp_path_factory.mktemp("cache"))
    os.environ["FLOWERLIB_DATA"] = str(tmp_path_factory.mktemp("data"))


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("FLOWERLIB_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"
