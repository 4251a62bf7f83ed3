"""A fit shared among processes, and one that is killed and goes on from its checkpoint."""

import contextlib
import json
import os
import shutil
import signal
import subprocess
import time

import numpy as np
import psutil
import pytest

SHAPE = (300, 200, 12)


@pytest.fixture
def ratings(tmp_path):
    """Noisy low-rank cells, some of them repeated, and a file of cells to ask for."""
    draw = np.random.default_rng(0)
    cells = np.array([(draw.random(20_000) ** 2 * length).astype(int) for length in SHAPE])
    rows = [
        draw.normal(1, 0.4, (length, 3))[axis] for length, axis in zip(SHAPE, cells, strict=True)
    ]
    table = np.c_[cells.T + 1, np.prod(rows, 0).sum(1) + draw.normal(0, 0.3, 20_000)]
    np.savetxt(tmp_path / "ratings.tns", table, fmt="%d %d %d %.3f")
    np.savetxt(tmp_path / "asked.tns", table[:500], fmt="%d %d %d %.3f")
    return "ratings.tns"


def predictions(tenfill, model):
    tenfill("predict", model, "asked.tns", "-o", "out.tns")
    return np.loadtxt(tenfill.folder / "out.tns", usecols=-1)


@pytest.fixture
def mpirun(tenfill):
    if not (shutil.which("mpirun") and (tenfill.path.parent / "libtenfill_mpi.so").exists()):
        pytest.skip("tenfill was built without MPI")

    def start(processes, *words, through=()):
        launcher = ["mpirun", "--allow-run-as-root", "--oversubscribe", "-n", processes]
        local = ["--mca", "btl", "self,vader", "--mca", "mpi_yield_when_idle", 1]
        line = [*launcher, *local, *through, tenfill.path, "fit", *words, "--threads", 1, "--json"]
        return subprocess.Popen(
            list(map(str, line)),
            cwd=tenfill.folder,
            # Open MPI does not free all its memory.
            env={**os.environ, "ASAN_OPTIONS": "detect_leaks=0"},
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )

    return start


def summary_of(job):
    output, errors = job.communicate()
    assert job.returncode == 0, errors
    return json.loads(output)


def wait_for(path, job):
    while not path.exists():
        assert job.poll() is None, "the fit ended before its first checkpoint"
        time.sleep(0.002)


SHORT = {
    "als": ["--method", "als", "--effort", "quick"],
    "bayes": ["--method", "bayes", "--set", "rank=4", "--set", "iterations=30"],
}
# A second checkpoint is due after twenty times the first one's time, which a slow disk makes long.
LONG = {
    "als": ["--method", "als", "--set", "iterations=2400", "--set", "tolerance=0", "--no-validate"],
    "bayes": ["--method", "bayes", "--set", "rank=4", "--set", "iterations=1200", "--no-validate"],
}


@pytest.mark.parametrize("method", SHORT)
def test_many_processes_give_the_result_of_one(tenfill, mpirun, ratings, method):
    alone = tenfill("fit", ratings, "-o", "alone", *SHORT[method])
    assert alone["repeated"] > 0
    for processes in (1, 2, 3, 4):
        shared = summary_of(mpirun(processes, ratings, "-o", "shared", *SHORT[method]))
        for key in ("shape", "observed", "repeated", "iterations"):
            assert shared[key] == alone[key]
        assert shared["expected"] == pytest.approx(alone["expected"], rel=1e-5)
        assert predictions(tenfill, "shared") == pytest.approx(predictions(tenfill, "alone"), 1e-5)


def test_a_launcher_that_gives_only_the_rank_starts_one_job(mpirun, ratings):
    as_srun = ("env", "-u", "OMPI_COMM_WORLD_SIZE")
    shared = summary_of(mpirun(2, ratings, "-o", "model", *SHORT["als"], through=as_srun))
    assert any("2 processes shared" in note for note in shared["notes"])


@pytest.mark.parametrize("variable", ["PMI_SIZE", "SLURM_STEP_NUM_TASKS"])
def test_a_launcher_that_mpi_cannot_join_is_refused(tenfill, mpirun, ratings, variable):
    launched = {**os.environ, variable: "4", "ASAN_OPTIONS": "detect_leaks=0"}
    done = tenfill.run("fit", ratings, "-o", "model", *SHORT["als"], env=launched)
    assert done.returncode == 2 and f"unset {variable}" in done.stderr
    assert not (tenfill.folder / "model").exists()


def test_a_long_parcel_goes_in_pieces(tenfill, mpirun, ratings):
    # Each process sends the other some 2 MB of cells, which is several pieces.
    (tenfill.folder / "long.tns").write_text((tenfill.folder / ratings).read_text() * 20)
    words = ("long.tns", "--method", "als", "--set", "rank=2", "--set", "iterations=2")
    tenfill("fit", *words, "-o", "alone", "--effort", "quick")
    summary_of(mpirun(2, *words, "-o", "shared", "--effort", "quick"))
    np.testing.assert_allclose(
        predictions(tenfill, "shared"), predictions(tenfill, "alone"), atol=1e-3
    )


def test_processes_agree_on_the_ids_of_a_table(tenfill, mpirun, tmp_path):
    draw = np.random.default_rng(1)
    rows = [f"u{k // 20},film {draw.integers(40)},{draw.integers(1, 6)}" for k in range(2000)]
    (tmp_path / "stars.csv").write_text("\n".join(["user,film,stars", *rows]) + "\n")
    words = ["stars.csv", "--index", "user,film", "--value", "stars", *SHORT["bayes"]]
    tenfill("fit", *words, "-o", "alone")
    summary_of(mpirun(3, *words, "-o", "shared"))
    alone, shared = (tenfill.run("top", name, "--for", "user=u77") for name in ("alone", "shared"))
    assert "film" in alone.stdout
    assert shared.stdout == alone.stdout


def test_a_process_that_dies_ends_the_job_and_the_checkpoint_resumes_it(tenfill, mpirun, ratings):
    words = [ratings, "-o", "model", *LONG["bayes"], "--checkpoint", "progress"]
    job = mpirun(2, *words)
    wait_for(tenfill.folder / "progress", job)
    psutil.Process(job.pid).children()[-1].kill()
    job.communicate()
    assert job.returncode != 0
    assert not (tenfill.folder / "model").exists()

    summary_of(mpirun(3, *words))
    tenfill("fit", ratings, "-o", "whole", *LONG["bayes"])
    assert predictions(tenfill, "model") == pytest.approx(predictions(tenfill, "whole"), 1e-5)


def test_a_bad_line_in_one_share_ends_the_job(tenfill, mpirun, ratings):
    with (tenfill.folder / ratings).open("a") as file:
        file.write("1 0 1 2.5\n")
    job = mpirun(2, ratings, "-o", "model", *SHORT["als"])
    errors = job.communicate()[1]
    assert job.returncode == 2
    assert "20001" in errors.replace(",", "")
    assert not (tenfill.folder / "model").exists()


def test_other_methods_refuse_to_be_shared(mpirun, ratings):
    job = mpirun(2, ratings, "-o", "model", "--method", "nncp")
    assert "als or bayes" in job.communicate()[1]
    assert job.returncode == 2


def killed_fit(tenfill, *words):
    """Kills a fit soon after its second checkpoint, when it is well under way."""
    line = [tenfill.path, "fit", *words, "--checkpoint", "progress", "--threads", "1"]
    progress = tenfill.folder / "progress"
    for _ in range(5):
        with subprocess.Popen(line, cwd=tenfill.folder) as job:
            wait_for(progress, job)
            with contextlib.suppress(FileNotFoundError):
                first = progress.read_bytes()
                while progress.read_bytes() == first:
                    time.sleep(0.002)
                job.kill()
        if job.returncode != 0:
            break
        # A busy disk put the second checkpoint past the end of the fit.
        (tenfill.folder / "model").unlink()
        os.sync()
    assert job.returncode == -signal.SIGKILL


@pytest.mark.parametrize("method", LONG)
def test_a_killed_fit_goes_on_to_the_same_bytes(tenfill, ratings, method):
    words = [ratings, *LONG[method]]
    killed_fit(tenfill, *words, "-o", "model")
    assert not (tenfill.folder / "model").exists()
    resumed = tenfill.run("fit", *words, "-o", "model", "--checkpoint", "progress", "--threads", 1)
    assert "from the checkpoint" in resumed.stderr
    assert not (tenfill.folder / "progress").exists()
    tenfill("fit", *words, "-o", "whole", "--threads", 1)
    assert (tenfill.folder / "model").read_bytes() == (tenfill.folder / "whole").read_bytes()


def test_a_checkpoint_of_another_fit_is_refused_and_kept(tenfill, ratings):
    words = ["-o", "model", *LONG["als"]]
    killed_fit(tenfill, ratings, *words)
    saved = (tenfill.folder / "progress").read_bytes()
    text = (tenfill.folder / ratings).read_text()
    (tenfill.folder / "other.tns").write_text(text + "1 1 1 2\n")
    for call in (["other.tns"], [ratings, "--seed", 1], [ratings, "--set", "rank=3"]):
        assert "another" in tenfill.refuses("fit", *call, *words, "--checkpoint", "progress")
    assert (tenfill.folder / "progress").read_bytes() == saved


def test_a_file_that_is_no_checkpoint_is_left_alone(tenfill, ratings):
    tenfill("fit", ratings, "-o", "earlier", "--method", "bias")
    for name in ("earlier", "asked.tns"):
        before = (tenfill.folder / name).read_bytes()
        assert name in tenfill.refuses(
            "fit", ratings, "-o", "m", *SHORT["als"], "--checkpoint", name
        )
        assert (tenfill.folder / name).read_bytes() == before
