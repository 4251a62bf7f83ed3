"""The command's flags, JSON keys, exit codes and streams."""

import json
import os
import pty
import resource
import shutil
import signal
import subprocess
import time

import numpy as np
import pytest

KEYS = {"method", "settings", "shape", "observed", "filled", "left_missing", "iterations"}
KEYS |= {"converged", "fit_seconds", "expected", "warnings"}
FILL = ["fill", "in.npy", "-o", "out.npy"]
MEAN = [*FILL, "--method", "mean"]
ENDLESS = [*FILL, "--method", "halrtc", "--set", "tolerance=0", "--set", "iterations=100000000"]


@pytest.fixture(autouse=True)
def given(tmp_path):
    random = np.random.default_rng(0)
    cube = np.einsum("ir,jr,kr->ijk", *(random.random((n, 2)) for n in (12, 10, 8)))
    cube[random.random(cube.shape) < 0.3] = np.nan
    np.save(tmp_path / "in.npy", cube)
    return cube


def names_in(folder):
    return sorted(path.name for path in folder.iterdir())


def test_the_summary_is_one_json_object_that_counts_every_cell(tenfill, given):
    done = tenfill.run(*FILL, "--method", "tnn", "--set", "theta=0.2", "--json")
    summary = json.loads(done.stdout)
    assert summary.keys() >= KEYS
    assert summary["shape"] == [12, 10, 8]
    assert summary["settings"]["theta"] == 0.2
    assert (summary["filled"], summary["left_missing"]) == (np.isnan(given).sum(), 0)
    assert summary["observed"] == np.isfinite(given).sum()


def test_the_default_is_auto_with_an_expected_error(tenfill):
    summary = tenfill(*FILL, "--effort", "quick")
    assert summary["method"] == "auto"
    assert 0 <= summary["expected"]["mae"] <= summary["expected"]["rmse"]
    assert summary["expected"]["rmse"] < summary["baseline"]["rmse"]
    assert tenfill(*MEAN, "--no-validate")["expected"] is None


def test_messages_go_to_standard_error_and_quiet_stops_them(tenfill):
    done = tenfill.run(*MEAN)
    assert done.stdout == ""
    assert "Filled" in done.stderr
    assert "\033" not in done.stderr
    assert tenfill.run(*MEAN, "--quiet").stderr == ""


def test_running_out_of_iterations_is_said_even_when_quiet(tenfill):
    done = tenfill.run(*FILL, "--method", "halrtc", "--set", "iterations=2", "--json", "--quiet")
    assert json.loads(done.stdout)["converged"] is False
    assert "converged" in done.stderr


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ([], "no command"),
        (["fil"], "no command 'fil'"),
        (["fill", "in.npy"], "needs -o"),
        (["fill", "-o", "out.npy"], "needs IN"),
        (["fill", "absent.npy", "-o", "out.npy"], "absent.npy"),
        (["fill", "in.npy", "-o", "out.what"], "extension"),
        ([*FILL, "more.npy"], "did not expect 'more.npy'"),
        ([*FILL, "--fast"], "no flag '--fast'"),
        ([*FILL, "--seed"], "--seed"),
        ([*FILL, "--seed", "1", "--seed", "2"], "more than once"),
        ([*FILL, "--threads", "-1"], "--threads"),
        ([*FILL, "--effort", "hard"], "thorough"),
        ([*FILL, "--level", "90"], "between 0 and 1"),
        ([*FILL, "--method", "magic"], "halrtc"),
        ([*FILL, "--method", "tnn", "--set", "tehta=1"], "theta"),
        ([*FILL, "--method", "tnn", "--set", "theta"], "KEY=VALUE"),
        ([*FILL, "--method", "tnn", "--set", "iterations=many"], "whole number"),
        ([*FILL, "--ordered", "3"], "no axis '3'"),
        ([*FILL, "--bounds", "5:1"], "leave no value"),
        ([*FILL, "--bounds", "depth=0:1"], "depth"),
        ([*FILL, "--validate", "--no-validate"], "opposite"),
        ([*FILL, "--lower", "low.npy", "--no-validate"], "held out"),
        ([*FILL, "--lower", "./out.npy"], "two outputs"),
        ([*FILL, "--history", "in.npy"], "destroy an input"),
        (["fill", "in.npy", "-o", "-", "--json"], "standard output"),
        (["fit", "in.npy", "-o", "in.npy"], "destroy an input"),
        (["predict", "in.npy", "in.npy", "-o", "out.csv"], "model"),
        (["methods", "magic"], "magic"),
        (["synth", "-o", "out.npy", "--shape", "4,0"], "--shape"),
    ],
)
def test_a_wrong_call_names_its_cause_and_writes_nothing(tenfill, tmp_path, words, cause):
    assert cause in tenfill.refuses(*words)
    assert names_in(tmp_path) == ["in.npy"]


@pytest.mark.parametrize(
    ("value", "cause"), [(np.nan, "nothing is observed"), (np.inf, "infinite")]
)
def test_bad_values_are_refused_with_the_files_name(tenfill, tmp_path, value, cause):
    np.save(tmp_path / "in.npy", np.full((3, 3), value))
    message = tenfill.refuses(*FILL)
    assert cause in message
    assert "in.npy" in message


@pytest.mark.parametrize("flag", ["--upper", "--flags", "--history"])
def test_an_unwritable_output_is_found_before_the_fit(tenfill, tmp_path, flag):
    assert "cannot be written" in tenfill.refuses(*ENDLESS, flag, "absent/file.npy")
    assert names_in(tmp_path) == ["in.npy"]


def test_a_failed_write_leaves_every_earlier_output_whole(tenfill, tmp_path):
    (tmp_path / "out.npy").write_text("earlier")
    done = tenfill.run(
        *MEAN, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))
    )
    assert done.returncode == 1
    assert names_in(tmp_path) == ["in.npy", "out.npy"]
    assert (tmp_path / "out.npy").read_text() == "earlier"


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_terminal_shows_progress_and_an_interrupt_writes_nothing(tenfill, tmp_path, stop):
    (tmp_path / "out.npy").write_text("earlier")
    screen, terminal = pty.openpty()
    with subprocess.Popen([tenfill.path, *ENDLESS], cwd=tmp_path, stderr=terminal) as job:
        os.close(terminal)
        try:
            shown = b""
            while shown.count(b"%") < 2:
                shown += os.read(screen, 1000)
        finally:
            job.send_signal(stop)
    os.close(screen)
    assert job.returncode == 128 + stop
    assert names_in(tmp_path) == ["in.npy", "out.npy"]
    assert (tmp_path / "out.npy").read_text() == "earlier"


@pytest.mark.parametrize("method", ["halrtc", "als"])
def test_one_thread_uses_one_core(tenfill, tmp_path, method):
    tenfill("synth", "--shape", "200,200", "-o", "in.npy")
    plain = {name: value for name, value in os.environ.items() if "THREADS" not in name}
    words = [*FILL, "--method", method, "--set", "iterations=20", "--threads", "1", "--quiet"]
    threads = 1
    with subprocess.Popen([tenfill.path, *words], cwd=tmp_path, env=plain) as job:
        while job.poll() is None:
            threads = max(threads, len(os.listdir(f"/proc/{job.pid}/task")))
            time.sleep(0.001)
    assert (job.returncode, threads) == (0, 1)


def test_intervals_flags_and_history_go_with_the_fill(tenfill, tmp_path, given):
    extras = ["--lower", "low.npy", "--upper", "high.npy", "--flags", "flags.npy"]
    tenfill(*FILL, "--method", "als", *extras, "--history", "steps.csv", "--bounds", "0.1:")
    low, out, high, flags = (
        np.load(tmp_path / f"{n}.npy") for n in ("low", "out", "high", "flags")
    )
    gaps = np.isnan(given)
    assert np.array_equal(flags != 0, gaps)
    assert np.array_equal(low[~gaps], given[~gaps])
    assert np.array_equal(high[~gaps], given[~gaps])
    assert ((low >= 0.1) & (low <= out) & (out <= high))[gaps].all()
    assert (low < high)[gaps].any()
    steps = np.genfromtxt(tmp_path / "steps.csv", delimiter=",", names=True)
    assert np.isfinite([steps[n][-1] for n in ("cost", "train_rmse", "validation_rmse")]).all()


def test_the_output_may_be_the_input(tenfill, tmp_path):
    tenfill("fill", "in.npy", "-o", "in.npy", "--method", "mean")
    assert np.isfinite(np.load(tmp_path / "in.npy")).all()


def test_an_unflagged_missing_code_is_never_copied_in_silence(tenfill, tmp_path, given):
    np.save(tmp_path / "in.npy", np.nan_to_num(given, nan=-999))
    assert "--missing -999" in tenfill.refuses(*MEAN)
    assert "--missing -999" in tenfill.run("inspect", "in.npy").stdout
    assert tenfill(*MEAN, "--missing", "nan")["filled"] == 0
    assert tenfill(*MEAN, "--missing", "-999")["filled"] == np.isnan(given).sum()
    np.save(tmp_path / "in.npy", np.nan_to_num(given, nan=0))
    assert "--missing 0" in tenfill(*MEAN)["warnings"][0]


def test_inspect_tells_the_shape_and_the_gaps(tenfill, given):
    seen = tenfill("inspect", "in.npy", "--ordered", "1")
    assert (seen["shape"], seen["missing"]) == ([12, 10, 8], np.isnan(given).sum())
    assert [axis["ordered"] for axis in seen["axes"]] == [False, True, False]
    assert "12 x 10 x 8" in tenfill.run("inspect", "in.npy").stdout


def test_synth_writes_data_that_agrees_with_its_truth(tenfill, tmp_path):
    tenfill("synth", "--shape", "9x8x7", "--observed", "0.5", "-o", "a.npy", "--truth", "b.npy")
    data, truth = np.load(tmp_path / "a.npy"), np.load(tmp_path / "b.npy")
    known = np.isfinite(data)
    assert 0.4 < known.mean() < 0.6
    assert np.array_equal(data[known], truth[known])


def test_the_version_names_the_kernels(tenfill):
    lines = tenfill.run("--version").stdout.splitlines()
    assert [line.split()[0] for line in lines] == ["tenfill", "instruction", "BLAS:"]


def test_bash_completes_commands_flags_and_methods(tenfill):
    if not shutil.which("bash"):
        pytest.skip("bash is not installed")

    def offers(*words):
        call = f"""COMP_WORDS=(tenfill {" ".join(words)}); COMP_CWORD={len(words)}
            _tenfill tenfill {words[-1]} {("tenfill", *words)[-2]}; echo "${{COMPREPLY[*]}}" """
        script = tenfill.run("completion").stdout + call
        return subprocess.check_output(["bash", "-c", script], text=True).split()

    assert offers("fi") == ["fill", "fit"]
    assert offers("fill", "x", "--max") == ["--max-gap"]
    assert offers("fill", "--method", "hal") == ["halrtc"]


def test_skipped_timestamps_lengthen_a_gap_but_are_not_counted(tenfill, tmp_path):
    hours = {0: "1", 1: "", 2: "2", 3: "", 6: "3", 7: "4"}
    rows = [f"2024-01-01 0{hour}:00,{value},1" for hour, value in hours.items()]
    (tmp_path / "in.csv").write_text("\n".join(["time,a,b", *rows]))
    words = ["fill", "in.csv", "-o", "out.csv", "--method", "mean"]
    counts = [
        [summary[key] for key in ("shape", "filled", "left_missing")]
        for summary in (
            tenfill(*words, *more) for more in ([], ["--max-gap", 2], ["--complete-time"])
        )
    ]
    assert counts == [[[6, 2], 2, 0], [[6, 2], 1, 1], [[8, 2], 6, 0]]


def test_too_few_cells_are_filled_but_get_no_bounds(tenfill, tmp_path):
    np.save(tmp_path / "in.npy", [[1, 2], [3, np.nan]])
    assert "too few" in tenfill.refuses(*FILL, "--lower", "low.npy")
    assert tenfill(*FILL)["expected"] is None


def test_cuda_without_a_card_is_refused_with_the_cause(tenfill, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    tenfill("synth", "--shape", "6,7,8", "-o", "gaps.npy")
    message = tenfill.refuses("fill", "gaps.npy", "-o", "out.npy", "--device", "cuda")
    assert any(cause in message for cause in ("driver", "card", "plug-in", "libraries"))
    assert not (tenfill.folder / "out.npy").exists()
    assert tenfill("fill", "gaps.npy", "-o", "out.npy")["device"] == "cpu"
