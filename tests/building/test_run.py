import json
import os
import signal
import subprocess
import sys
import time

import pytest

from flowerlib.building import execute
from flowerlib.building.run import build
from flowerlib.errors import FlowerError


def start(sources, out, **typed):
    """Start a build in a process of its own."""
    code = (
        "import json, sys; from pathlib import Path; from flowerlib.building.run import build\n"
        "build(Path(sys.argv[2]), typed=json.loads(sys.argv[3]), sources=Path(sys.argv[1]))"
    )
    return subprocess.Popen([sys.executable, "-c", code, sources, out, json.dumps(typed)])


def summary(out):
    return (out / "results" / "summary.csv").read_text().splitlines()


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_run_gives_pages_notebooks_and_results(sources, tmp_path, monkeypatch, capsys):
    decoy = tmp_path / "jupyter" / "kernels" / "python3"
    decoy.mkdir(parents=True)
    spec = {"argv": ["another-python"], "display_name": "", "language": "python"}
    (decoy / "kernel.json").write_text(json.dumps(spec))
    monkeypatch.setenv("JUPYTER_PATH", str(tmp_path / "jupyter"))
    out, recorded = tmp_path / "my {book} é", contents(sources)
    typed = {"seed": "10", "sizes": "3, 4", "show_photos": "false", "data_dir": str(tmp_path)}

    assert build(out, "demo", typed, sources=sources).is_file()

    assert summary(out) == ["id,value,std,published", "first,17,1,", "second,10,1,"]
    assert len(list(out.glob("notebooks/*.ipynb"))) == 2
    assert contents(sources) == recorded
    record = json.loads((out / "results" / "run.json").read_text())
    assert record["parameters"]["01_second"] == {
        "dataset": "drawn",
        "seed": 10,
        "show_photos": False,
    }
    assert set(record["seconds"]) == {"00_first", "01_second"} and len(record["data"]) == 2
    pages = {path.stem: path.read_text("utf-8") for path in out.glob("html/[bn]*/*.html")}
    assert len(pages) == 4
    for page in pages.values():
        assert "drawn by code" in page and tmp_path.name not in page
    assert "no verdict" in pages["index"] and "recorded verdict" not in pages["index"]
    assert "Ran in" in pages["01_second"] and "<td><p><strong>said" in pages["01_second"]
    assert pages["01_second"].count("<figcaption>") == 1
    assert "noise" not in pages["01_second"] and "noise" in capsys.readouterr().err


def test_a_failure_names_its_cell_and_leaves_the_last_book(sources, tmp_path):
    out = tmp_path / "out"
    build(out, only=["0"], sources=sources)
    assert summary(out)[1:] == ["first,3,1,"]
    assert "was not run" in (out / "html/notebooks/01_second.html").read_text("utf-8")
    good = contents(out)

    faults = {
        "1 / 0": "ZeroDivisionError",
        "import time; time.sleep(600)": "more than 3 s",
        "import os; os._exit(1)": "Python died",
    }
    for code, cause in faults.items():
        timeout = 3 if "sleep" in code else None
        with pytest.raises(
            FlowerError, match=rf"00_first.ipynb failed in cell \[5\] .*exec.*{cause}"
        ):
            build(out, typed={"code": code}, cell_timeout=timeout, sources=sources)
        now = contents(out)
        assert code.encode() in now.pop(out / "failed" / "00_first.ipynb")
        assert now == good


def test_a_warning_in_a_page_fails_the_run(sources, tmp_path):
    (sources / "book" / "index.md").write_text("# Tiny\n\n[Nowhere](missing.md)\n")
    with pytest.raises(FlowerError, match=r"index.md:3.*missing"):
        build(tmp_path / "out", sources=sources)
    assert not (tmp_path / "out" / "html").exists()


def test_recording_replaces_the_recorded_results(sources, tmp_path, monkeypatch):
    monkeypatch.setattr(execute, "RESTART_AFTER", 0)
    build(tmp_path / "out", record=True, sources=sources)
    names = {path.name for path in (sources / "book" / "results").iterdir()}
    assert names == {"summary.csv", "run.json", "chart.png"}
    assert summary(sources / "book")[1:] == ["first,3,1,", "second,1,1,"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"profile": "fast"}, "paper, quick, demo"),
        ({"only": ["7"]}, "00_first, 01_second"),
        ({"typed": {"sed": "1"}}, "'sed'.*seed, show_photos, sizes"),
        ({"typed": {"seed": "many"}}, "seed must be a whole number"),
        ({"typed": {"dataset": "roses"}}, "oxford17, drawn"),
        ({"typed": {"results_dir": "x"}}, "--out"),
        ({"record": True, "profile": "demo"}, "full `paper` run"),
        ({"record": True, "only": ["00"]}, "full `paper` run"),
        ({"record": True, "typed": {"seed": "1"}}, "full `paper` run"),
    ],
)
def test_bad_options_are_refused_before_any_work(sources, tmp_path, options, message):
    with pytest.raises(FlowerError, match=message):
        build(tmp_path / "out", sources=sources, **options)
    assert not (tmp_path / "out").exists()


def test_someone_elses_folders_are_not_replaced(sources):
    before = contents(sources)
    with pytest.raises(FlowerError, match="not from an earlier book"):
        build(sources, sources=sources)
    assert contents(sources) == before


def test_two_runs_side_by_side(sources, tmp_path):
    runs = [start(sources, tmp_path / seed, seed=seed) for seed in ("1", "2")]
    assert [run.wait() for run in runs] == [0, 0]
    assert summary(tmp_path / "1")[1:] == ["first,4,1,", "second,2,1,"]
    assert summary(tmp_path / "2")[1:] == ["first,5,1,", "second,3,1,"]


@pytest.mark.skipif(os.name == "nt", reason="sends a POSIX signal")
def test_a_busy_folder_is_refused_and_ctrl_c_leaves_nothing(sources, tmp_path):
    out, flag = tmp_path / "out", tmp_path / "kernel"
    code = f"import os, time; Path({str(flag)!r}).write_text(str(os.getpid())); time.sleep(600)"
    run = start(sources, out, code=code)
    try:
        while not flag.exists() and run.poll() is None:
            time.sleep(0.05)
        with pytest.raises(FlowerError, match="another run"):
            build(out, sources=sources)
        run.send_signal(signal.SIGINT)
        assert run.wait(60) != 0
    finally:
        run.kill()
    assert [path.name for path in out.iterdir()] == [".flowerlib-book"]
    with pytest.raises(ProcessLookupError):
        os.kill(int(flag.read_text()), 0)
