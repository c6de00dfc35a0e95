import base64
import errno
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import time

import nbformat
import pytest

from flowerlib.building import output, pages
from flowerlib.building.run import build
from flowerlib.errors import FlowerError
from flowerlib.runtime import store


def start(sources, out, *options, before=""):
    """Start the command, on these sources, in a process of its own."""
    code = (
        "import os, pathlib, signal, sys, flowerlib.building, flowerlib.__main__\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        f"flowerlib.building.SOURCES = pathlib.Path(sys.argv.pop(1))\n{before}\n"
        "flowerlib.__main__.main()"
    )
    command = [sys.executable, "-c", code, sources, "book", "--out", out, *options]
    return subprocess.Popen(command, stderr=subprocess.PIPE, text=True)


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
    shown = {path.stem: path.read_text("utf-8") for path in out.glob("html/[bn]*/*.html")}
    assert len(shown) == 5
    for page in shown.values():
        assert "drawn by code" in page and tmp_path.name not in page
    assert "no result to show" in shown["index"] and "recorded verdict" not in shown["index"]
    assert "ran in" in shown["01_second"] and "<td><p><strong>said" in shown["01_second"]
    assert shown["01_second"].count("<figcaption>") == 1
    assert "barbar" not in shown["01_second"]
    assert "noise" not in shown["01_second"] and "noise" in capsys.readouterr().err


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
        del now[out / "failed" / output.WRITTEN]
        assert now == good


def test_a_warning_in_a_page_fails_the_run(sources, tmp_path):
    (sources / "book" / "index.md").write_text("# Tiny\n\n[Nowhere](missing.md)\n")
    with pytest.raises(FlowerError, match=r"index.md:3.*missing"):
        build(tmp_path / "out", sources=sources)
    assert not (tmp_path / "out" / "html").exists()


def test_recording_replaces_what_was_recorded_and_nothing_else(sources, tmp_path):
    recorded = sources / "book" / "results"
    (tmp_path / "old").mkdir()
    (tmp_path / "old" / "stale.csv").write_text("old")
    output.replace({recorded: tmp_path / "old"})
    build(tmp_path / "out", record=True, sources=sources)
    names = {path.name for path in recorded.iterdir()}
    assert names == {"summary.csv", "run.json", "chart.png", "verdict.md", output.WRITTEN}
    assert summary(sources / "book")[1:] == ["first,3,1,", "second,1,1,"]


def test_working_in_the_notebooks_neither_breaks_the_book_nor_gets_into_it(sources, tmp_path):
    first, second = sorted(sources.glob("notebooks/*"))
    shutil.copyfile(second, second.with_name("01_second-Copy1.ipynb"))
    nbformat.write(nbformat.v4.new_notebook(), second.with_name("Untitled.ipynb"))
    first.write_text(first.read_text().replace("[1, 2]", "list(range(1, 5))"))
    notebook, new = nbformat.read(second, 4), nbformat.v4
    parameters = notebook.cells[2]
    parameters.source = parameters.source.replace("None  # one", '(\n"é/PRIVATE")  # one')
    parameters.outputs = [new.new_output("display_data", {"image/png": "PRIVATE0"})]
    notebook.cells[3:3] = [
        new.new_code_cell(parameters.source, metadata=parameters.metadata),
        new.new_code_cell("folder = 'PRIVATE'\nfolder, other = 'PRIVATE', 1"),
        new.new_markdown_cell(
            "#### My note\n![](attachment:a.png)", attachments={"a.png": {"image/png": "PRIVATE0"}}
        ),
    ]
    notebook.cells.insert(0, new.new_code_cell("%time 1"))
    notebook.metadata.update(
        widgets={"upload": "PRIVATE"}, kernelspec={"name": "mine", "display_name": ""}
    )
    nbformat.write(notebook, second)

    build(tmp_path / "out", "demo", sources=sources)

    assert summary(tmp_path / "out")[1:] == ["first,10,1,", "second,1,1,"]
    assert not [path for path, held in contents(tmp_path / "out").items() if b"PRIVATE" in held]
    page = (tmp_path / "out/html/notebooks/01_second.html").read_text("utf-8")
    assert "Photos of ours" in page and "<title>Chapter 01" in page
    offered = base64.b64decode(re.search(r'ipynb\+json;base64,([^"]+)', page)[1]).decode()
    assert "PRIVATE" not in offered and "None)  # one's own" in offered


def test_a_folder_that_was_asked_for_is_announced_but_not_named(sources, tmp_path):
    build(tmp_path / "out", "demo", {"folder": "PRIVATE"}, ["01"], sources=sources)
    page = (tmp_path / "out/html/notebooks/01_second.html").read_text("utf-8")
    assert "Photos of mine" in page and "your own folder" in page and "PRIVATE" not in page


def test_a_whole_book_leaves_a_fifth_of_the_cache_s_limit(
    sources, tmp_path, drawn, empty_cache, monkeypatch
):
    monkeypatch.setenv("FLOWERLIB_CACHE_GB", "0.01")
    monkeypatch.setattr("flowerlib.building.run.datasets.load", lambda *_: drawn)
    real = {"dataset": "oxford17"}
    store.write("a" * 32, bytes(3_000_000))
    store.write("b" * 32, "a result")
    build(tmp_path / "out", typed=real, only=["00"], sources=sources)
    assert store.read("a" * 32)
    build(tmp_path / "out", typed=real, sources=sources)
    assert (store.read("a" * 32), store.read("b" * 32)) == (None, "a result")


def test_a_full_disk_is_named_with_its_path(sources, tmp_path, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(pages, "stage", full)
    with pytest.raises(FlowerError, match="my-out: .*No space left"):
        build(tmp_path / "my-out", only=["00"], sources=sources)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"profile": "fast"}, "paper, full, quick, demo"),
        ({"only": ["7"]}, "00_first, 01_second"),
        ({"typed": {"sed": "1"}}, "'sed'.*seed, show_photos, sizes"),
        ({"typed": {"seed": "many"}}, "seed must be a whole number"),
        ({"typed": {"dataset": "roses"}}, "oxford17, drawn"),
        ({"typed": {"results_dir": "x"}}, "--out"),
        ({"record": True, "profile": "demo"}, "whole, default run"),
        ({"record": True, "only": ["00"]}, "whole, default run"),
        ({"record": True, "typed": {"seed": "1"}}, "whole, default run"),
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
    runs = [start(sources, tmp_path / seed, "-p", "seed", seed) for seed in ("1", "2")]
    assert [run.wait() for run in runs] == [0, 0]
    assert summary(tmp_path / "1")[1:] == ["first,4,1,", "second,2,1,"]
    assert summary(tmp_path / "2")[1:] == ["first,5,1,", "second,3,1,"]


@pytest.mark.skipif(os.name == "nt", reason="sends a POSIX signal")
def test_a_busy_folder_is_refused_and_ctrl_c_leaves_nothing(sources, tmp_path):
    out, flag = tmp_path / "out", tmp_path / "kernel"
    code = f"import os, time; Path({str(flag)!r}).write_text(str(os.getpid())); time.sleep(600)"
    # The second chapter runs alongside: let it sleep too, so that nothing else is printed.
    notebook = nbformat.read(second := sources / "notebooks" / "01_second.ipynb", 4)
    notebook.cells.insert(1, nbformat.v4.new_code_cell("import time; time.sleep(600)"))
    nbformat.write(notebook, second)
    run = start(sources, out, "-p", "code", code)
    try:
        while not flag.exists() and run.poll() is None:
            time.sleep(0.05)
        with pytest.raises(FlowerError, match="another run"):
            build(out, sources=sources)
        run.send_signal(signal.SIGINT)
        assert (run.communicate(timeout=60)[1], run.returncode) == ("", 130)
    finally:
        run.kill()
    assert [path.name for path in out.iterdir()] == [".flowerlib-book"]
    with pytest.raises(ProcessLookupError):
        os.kill(int(flag.read_text()), 0)


@pytest.mark.skipif(os.name == "nt", reason="sends a POSIX signal")
@pytest.mark.parametrize(
    "moment", ["typer", "numpy._core.multiarray", "zmq", "sphinx.builders.html"]
)
def test_ctrl_c_during_an_import_is_quiet(sources, tmp_path, moment):
    hook = (
        f"sys.addaudithook(lambda event, args: event == 'import' and args[0] == {moment!r} "
        "and os.kill(os.getpid(), signal.SIGINT))"
    )
    run = start(sources, tmp_path / "out", "--only", "00", before=hook)
    said = run.communicate(timeout=120)[1].splitlines()
    assert run.returncode == 130 and all(line.startswith(("[1/1]", "Building")) for line in said)
    assert {path.name for path in tmp_path.glob("out/*")} <= {".flowerlib-book"}
