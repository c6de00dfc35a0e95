"""Run the notebooks and turn them into the static book."""

from pathlib import Path

_PACKAGE = Path(__file__).parents[1]
# The folder of _config.yml, _toc.yml, book/ and notebooks/: inside a wheel, or the checkout.
SOURCES = _PACKAGE / "_sources" if (_PACKAGE / "_sources").is_dir() else _PACKAGE.parent
