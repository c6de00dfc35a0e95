"""`train`, `predict` and `evaluate`, as people run them."""

import csv
import io
import json
import os
import re
import shutil
import signal
import subprocess
import sys

import cv2
import numpy as np
import pytest

from flowerlib import FlowerClassifier, pipeline
from flowerlib.cli import main
from flowerlib.datasets.drawn import draw

NAMES = {"=1+1": 0, "<b>[red]": 2, "$x^$ 菊\x1b": 4}


def lay_out(folder, seeds):
    for name, label in NAMES.items():
        (folder / name).mkdir(parents=True)
        for seed in seeds:
            cv2.imwrite(folder / name / f"<i>{seed}.jpg", draw(label, seed)[0][..., ::-1])
    return folder


def process(*arguments, python=(), **options):
    command = [sys.executable, *python, "-m", "flowerlib", *map(str, arguments)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen(command, text=True, **pipes | options)


@pytest.fixture
def run(monkeypatch, capsys):
    def call(*arguments):
        monkeypatch.setattr(sys, "argv", ["flowerlib", *map(str, arguments)])
        with pytest.raises(SystemExit) as end:
            main()
        return end.value.code, *capsys.readouterr()

    return call


@pytest.fixture(scope="module")
def training(tmp_path_factory):
    return lay_out(tmp_path_factory.mktemp("photos") / "train", range(3))


@pytest.fixture(scope="module")
def new(training):
    return lay_out(training.with_name("new"), [9])


@pytest.fixture(scope="module")
def model(training):
    """Trained by the default method, from photos and a cache that are gone afterwards."""
    copy, path = shutil.copytree(training, training.with_name("copy")), training.with_name("model")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("FLOWERLIB_CACHE", str(copy / ".cache"))
        out, errors = process("train", copy, "-o", path).communicate()
    assert (out, errors) == (f"{path}: fisher, 9 photos, 3 classes\n", "")
    shutil.rmtree(copy)
    return path


def test_predictions_are_ranked_and_are_the_estimators(run, model, new):
    status, out, errors = run("predict", model, new, "--format", "json", "--top", 2)
    records = json.loads(out)
    assert (status, errors, len(records)) == (0, "", 3)
    estimator = FlowerClassifier.load(model)
    for record in records:
        assert list(record) == ["path", "label", "probability", "top"]
        assert record["path"] == str(new / record["label"] / "<i>9.jpg")
        expected = np.sort(estimator.predict_proba([record["path"]])[0])[:0:-1]
        assert [each["probability"] for each in record["top"]] == pytest.approx(expected, abs=1e-4)


def test_names_stay_text(run, model, new):
    table = run("predict", model, new)[1]
    assert "<b>[red]" in table and r"$x^$ 菊\x1b" in table and "\x1b" not in table
    rows = list(csv.DictReader(io.StringIO(run("predict", model, new, "--format", "csv")[1])))
    assert [row["label"] for row in rows] == [r"$x^$ 菊\x1b", "<b>[red]", "'=1+1"]


def test_predict_answers_for_the_rest_and_fails(run, model, new, tmp_path):
    (tmp_path / "bad.jpg").write_text("text")
    (tmp_path / "empty").mkdir()
    given = [tmp_path / "bad.jpg", tmp_path / "lost.jpg", new / "=1+1", tmp_path / "empty"]
    status, out, errors = run("predict", model, *given, "--format", "json")
    records = json.loads(out)
    assert status == 1 and records.pop(2)["label"] == "=1+1"
    assert [list(record) for record in records] == [["path", "error"]] * 3
    assert all(name in errors for name in ("bad.jpg", "lost.jpg", "empty"))
    rows = list(csv.reader(io.StringIO(run("predict", model, *given, "--format", "csv")[1])))
    assert [len(row) for row in rows] == [8] * 5


def test_unreadable_photos_stop_the_work_unless_skipped(run, training, tmp_path, empty_cache):
    folder, output = shutil.copytree(training, tmp_path / "photos"), tmp_path / "model"
    output.write_text("old")
    for name in ("one.jpg", "two.png"):
        (folder / "=1+1" / name).write_text("text")
    for command in (["train", folder, "-o", output], ["evaluate", folder]):
        status, out, errors = run(*command)
        assert (status, out) == (1, "") and "one.jpg" in errors and "two.png" in errors
    assert output.read_text() == "old" and not empty_cache.exists()
    status, out, errors = run("train", folder, "-o", output, "--skip-unreadable")
    assert status == 0 and "9 photos" in out and "two.png" in errors


@pytest.mark.parametrize(
    "command, message",
    [
        ("train {lost} -o {out}", "lost: No such file"),
        ("train {model} -o {out}", "Not a directory"),
        ("train {training} -o {training}", "is a folder"),
        ("train {training} -o {out}.jpg", "a photo's name"),
        ("train {training} -o {model}/inside", "cannot write"),
        ("train {training} -o {out} --method best", "choose from"),
        ("train {training} -o {out} --jobs 0", "0 jobs"),
        ("train {training} -o {out} --seed -1", "--seed"),
        ("train {training} -o {out} --weights {training}", "no pretrained weights"),
        ("train {training} -o {out} --method dinov2 --weights {lost}", "not a folder"),
        ("evaluate {training} --format xml", "choose from table, json"),
        ("evaluate {training} --report {training}", "is a folder"),
        ("predict {lost} {training}", "lost: No such file"),
        ("predict {training}/=1+1/<i>0.jpg {training}", "not a flowerlib model"),
        ("predict {model} {training} --top 0", "--top"),
    ],
)
def test_bad_requests_get_a_message(run, model, training, tmp_path, command, message):
    paths = {"lost": tmp_path / "lost", "out": tmp_path / "out"}
    words = [word.format(model=model, training=training, **paths) for word in command.split()]
    status, out, errors = run(*words)
    assert status and not out and message in errors and not any(tmp_path.iterdir())


def test_an_output_that_is_no_plain_file_is_left_alone(run, training, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    status, _, errors = run("train", training, "-o", tmp_path / "pipe")
    assert status == 1 and "a device or a pipe" in errors and (tmp_path / "pipe").is_fifo()


def test_an_interrupted_train_leaves_the_model_whole(run, training, tmp_path, monkeypatch):
    (tmp_path / "model").write_text("old")
    for place, name in ((pipeline, "encode"), (np, "save")):
        with monkeypatch.context() as patch:
            patch.setattr(place, name, lambda *_, **__: signal.raise_signal(signal.SIGINT))
            assert run("train", training, "-o", tmp_path / "model", "--seed", 5) == (130, "", "")
        assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_a_closed_pipe_is_no_error_message(model, new):
    with process("predict", model, new) as running:
        running.stdout.close()
        assert running.stderr.read() == ""


def imports(*arguments):
    with process(*arguments, python=["-X", "importtime"]) as running:
        log = running.communicate()[1]
    assert running.returncode == 0
    return set(re.findall(r"\| +(\w+)", log))


def test_heavy_libraries_stay_out(model, new):
    assert not imports("--help") & {"numpy", "cv2", "PIL"}
    loaded = imports("predict", model, new / "=1+1" / "<i>9.jpg")
    assert "cv2" in loaded
    assert not loaded & {"sklearn", "scipy", "pandas", "joblib", "pillow_heif", "matplotlib"}


def test_cross_validation_as_json(run, training):
    status, out, _ = run("evaluate", training, "--format", "json")
    summary = json.loads(out)
    assert (status, summary["protocol"], summary["scored_photos"]) == (0, "cross-validation", 9)
    assert [row["label"] for row in summary["classes"]] == sorted(NAMES)
    assert summary["arr"] == pytest.approx(100 * np.trace(summary["confusion"]) / 9)


def test_the_report_is_one_page_in_which_names_stay_text(run, training, new, tmp_path):
    test = shutil.copytree(new, tmp_path / "test")
    shutil.copy(training / "=1+1" / "<i>0.jpg", test / "<b>[red]")
    report = ("--report", tmp_path / "page.html")
    status, out, errors = run("evaluate", training, "--test", test, *report)
    assert "Warning" not in errors
    assert status == 0 and "ARR, the mean over classes: 83.3 %" in out
    assert "shared with the test folder: 1 pair" in out and "two classes: 1 pair" in out
    page = (tmp_path / "page.html").read_text("utf-8")
    assert "ARR of 83.3 %" in page and "test/&lt;b&gt;[red]/&lt;i&gt;0.jpg" in page
    assert not re.search("<b>|<i>|<script|<link|href=|\x1b|Exercises", page)
    assert re.findall(r'src="(.{10})', page) == ["data:image"] * 2


def test_a_dask_cluster_gives_the_same_model(run, model, training, new, tmp_path, empty_cache):
    distributed = pytest.importorskip("distributed")
    (tmp_path / "bad.jpg").write_text("text")
    predict = ["predict", model, new, tmp_path / "bad.jpg", "--format", "json"]
    with distributed.LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        processes=True,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
        local_directory=tmp_path,
    ) as cluster:
        address = cluster.scheduler_address
        assert run("train", training, "-o", tmp_path / "model", "--scheduler", address)[0] == 0
        assert cluster.scheduler.n_tasks > 0
        assert run(*predict, "--scheduler", address)[:2] == run(*predict)[:2]
    assert (tmp_path / "model").read_bytes() == model.read_bytes()
