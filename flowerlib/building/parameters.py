"""Check what the user asks for against the notebooks' own `parameters` cells."""

import ast
import json
import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from flowerlib.errors import FlowerError, check_choice

TRUTH = {
    **dict.fromkeys(("true", "yes", "on", "1"), True),
    **dict.fromkeys(("false", "no", "off", "0"), False),
}
NOTHING = ("none", "null", "~", "")
EXPECTED = {"int": "a whole number", "float": "a number", "bool": "true or false", "str": "text"}


@dataclass(frozen=True)
class Parameter:
    """One line of a `parameters` cell."""

    kind: str  # the annotation, such as "Optional[list[int]]"
    default: Any


def declared(notebook: Path) -> dict[str, Parameter]:
    """Return a notebook's parameters by name."""
    cells = json.loads(notebook.read_bytes())["cells"]
    return {
        ast.unparse(line.target): Parameter(
            ast.unparse(line.annotation), ast.literal_eval(line.value)
        )
        for cell in cells
        if "parameters" in cell["metadata"].get("tags", [])
        for line in ast.parse("".join(cell["source"])).body
        if isinstance(line, ast.AnnAssign) and line.value
    }


def assign(
    notebooks: Sequence[Path], profile: Mapping[str, Any], typed: Mapping[str, Any]
) -> dict[Path, dict[str, Any]]:
    """Return the value of every parameter of each notebook: typed, the profile's, or its own."""
    parameters = {notebook: declared(notebook) for notebook in notebooks}
    if "results_dir" in typed:
        raise FlowerError("results_dir is set by the book: give --out instead")
    valid = sorted({name for own in parameters.values() for name in own} - {"results_dir"})
    for name in typed:
        check_choice("parameter", name, valid)
    return {
        notebook: {
            name: convert(name, typed[name], parameter.kind)
            if name in typed
            else profile.get(name, parameter.default)
            for name, parameter in own.items()
        }
        for notebook, own in parameters.items()
    }


def convert(name: str, typed: Any, kind: str) -> Any:
    """Return text, or a list of texts, as a value of the annotation `kind`."""
    outer, _, inner = kind.removesuffix("]").partition("[")
    if outer == "Optional":
        return None if str(typed).lower() in NOTHING else convert(name, typed, inner)
    if outer == "list":
        if isinstance(typed, str):
            typed = re.findall(r"""[^\s,;'"]+""", typed.strip("[]() "))
        if not isinstance(typed, list) or not typed:
            raise FlowerError(f"parameter {name} must be a list of one or more values, as in 1,2,3")
        return [convert(name, item, inner) for item in typed]
    try:
        if isinstance(typed, str):
            return _READERS[kind](typed)
    except (KeyError, ValueError):
        pass
    raise FlowerError(f"parameter {name} must be {EXPECTED.get(kind, kind)}, not {typed!r}")


def read_file(path: Path) -> dict[str, Any]:
    """Return the `name: value` pairs of a YAML or JSON file, with the values left as text."""
    try:
        # The base loader guesses no types, so that a file and -p read a value alike.
        loader = yaml.BaseLoader(path.read_bytes())
        root = loader.get_single_node()
        pairs = loader.construct_pairs(root, deep=True) if root else []
    except (OSError, yaml.YAMLError) as error:
        raise FlowerError(f"cannot read {path} as lines of `name: value`: {error}") from error
    if not pairs:
        raise FlowerError(f"{path} sets no parameter: write lines such as `seed: 7`")
    names = [name for name, _ in pairs]
    for name in names:
        if not isinstance(name, str) or names.count(name) > 1:
            raise FlowerError(f"{path} must give each parameter once, by its name: see {name!r}")
    return dict(pairs)


def _finite(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise ValueError(text)
    return number


_READERS: dict[str, Any] = {
    "int": int,
    "float": _finite,
    "bool": lambda text: TRUTH[text.strip().lower()],
    "str": str,
}
