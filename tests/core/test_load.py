"""Several searches at once, cancelling, limits and a read-only install."""

import os
import runpy
import shutil
import subprocess
import sys
import threading
import time
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import joblib
import numpy as np
import pytest
import scipy.sparse
from Orange.data import Table
from threadpoolctl import threadpool_info, threadpool_limits

from orangecontrib import roughsets as rs
from orangecontrib.roughsets.core.exact.relations.balls import pairs, walk
from orangecontrib.roughsets.core.runtime import threads as scheduler
from orangecontrib.roughsets.core.runtime.compiled import jit
from orangecontrib.roughsets.core.runtime.jobs import run_jobs
from orangecontrib.roughsets.core.runtime.threads import CORES, Threads

from ..tables import five_of_fifty, make, noise, wdbc


def test_four_reductions_at_once_are_right_and_share_the_cores(monkeypatch):
    tables = [noise(3000, 12, seed) for seed in range(3)] + [wdbc()]
    expected = [rs.RoughReducer().find(table) for table in tables]
    busy, counts, kernel = set(), [], pairs.sum_candidates

    def watched(*arguments):
        busy.add(threading.get_ident())
        counts.append(len(busy))
        kernel(*arguments)
        busy.discard(threading.get_ident())

    monkeypatch.setattr(pairs, "sum_candidates", watched)
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(rs.RoughReducer().find, tables)) == expected
    assert 1 <= max(counts) <= joblib.cpu_count()


@pytest.mark.parametrize("table", [noise(4000, 10), five_of_fifty(30_000, 0.05)])
@pytest.mark.parametrize("reducer", [rs.RoughReducer(), rs.PredictiveReducer()])
def test_cancelling_ends_the_work_and_gives_the_cores_back(table, reducer):
    def cancel(done):
        if done > 0.2:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        reducer.find(table, cancel)
    cores = CORES
    taken = [cores.free.acquire(timeout=30) for _ in range(cores.count)]
    cores.free.release(sum(taken))
    assert all(taken)


def test_joblibs_number_of_jobs_is_obeyed():
    def threads():
        return set(run_jobs(lambda _: threading.get_ident(), [()] * 8, None, None))

    assert Threads(print).count == joblib.cpu_count()
    with joblib.parallel_config(n_jobs=1):
        assert (Threads(print).count, threads()) == (1, {threading.get_ident()})
        assert Threads(print, -1).count == joblib.cpu_count()


def test_progress_rises_to_one():
    seen = []
    rs.RoughReducer().find(wdbc(), seen.append)
    assert seen == sorted(seen)
    assert len(set(seen)) > 5
    assert seen[-1] == 1


def test_the_largest_kernels_are_compiled_once():
    # An argument that is strided in one call would compile the kernel a second time.
    for measure in (rs.Hybrid(), rs.Dependency()):
        rs.RoughReducer(measure=measure).find(noise(3000, 12))
    kernels = walk._gather, walk._count, pairs._narrow, pairs.sum_candidates
    assert [len(kernel.signatures) for kernel in kernels] == [1, 1, 1, 1]


def huge_sparse():
    domain = make(np.zeros((2, 10_000)), [0, 1]).domain
    values = scipy.sparse.eye(100_000, 10_000, format="csr")
    return Table.from_numpy(domain, values, np.arange(100_000) % 2.0)


@pytest.mark.parametrize(
    "build, cause",
    [
        (huge_sparse, "limit of 250,000,000 cells. Sample the rows"),
        (lambda: make(np.zeros((5000, 2)), np.arange(5000)), "5,000 classes.*identifier"),
    ],
)
@pytest.mark.parametrize(
    "work",
    [rs.RoughReducer(), rs.decision_table, rs.all_reducts, rs.ReductEnsembleLearner()],
    ids=["reducer", "decision_table", "all_reducts", "ensemble"],
)
def test_work_past_a_limit_is_refused_before_memory_is_taken(build, cause, work):
    table = build()
    tracemalloc.start()
    try:
        with pytest.raises(ValueError, match=cause):
            work(table)
        assert tracemalloc.get_traced_memory()[1] < 30e6
    finally:
        tracemalloc.stop()


def test_a_read_only_install_works_with_no_cache_and_numba_switched_off(tmp_path):
    # Root ignores permissions, so files stand where the cache folders would have to be.
    package = tmp_path / "orangecontrib" / "roughsets"
    shutil.copytree(Path(rs.__file__).parent, package, ignore=shutil.ignore_patterns("__pycache__"))
    blocked = package / "core" / "__pycache__"
    for folder in list(package.rglob("__init__.py")):
        folder.with_name("__pycache__").touch()
    script = (
        "from Orange.data import Table; from orangecontrib import roughsets as rs; import os\n"
        "zoo = Table('zoo'); print(rs.__file__)\n"
        f"os.environ['XDG_CACHE_HOME'] = os.environ['HOME'] = {str(blocked)!r}\n"
        "print(len(rs.RoughReducer().find(zoo[list(range(101)) * 40]).names))"
    )
    environment = {
        k: v for k, v in os.environ.items() if k not in ("NUMBA_CACHE_DIR", "PYTHONPATH")
    }
    run = subprocess.run(
        [sys.executable, "-c", script],
        cwd=tmp_path,
        env={**environment, "NUMBA_DISABLE_JIT": "1"},
        capture_output=True,
        text=True,
    )
    assert run.stdout.split() == [str(package / "__init__.py"), "5"], run.stderr
    assert not list(tmp_path.rglob("*.nbi"))


def test_on_windows_the_cache_is_not_looked_for_in_the_package(monkeypatch):
    # In a read-only Windows folder, numba's probe would try two billion names.
    monkeypatch.setattr(os, "name", "nt")
    settings = runpy.run_path(jit.__file__)["_SETTINGS"]
    monkeypatch.undo()
    monkeypatch.setattr(jit, "_SETTINGS", settings)
    monkeypatch.setattr(jit.numba.config, "CACHE_DIR", "")

    def nothing():
        pass

    folder = Path(jit.kernel(nothing).stats.cache_path)
    assert not folder.is_relative_to(Path(__file__).parent)
    assert not jit.numba.config.CACHE_LOCATOR_CLASSES


def test_a_small_table_is_searched_without_numba():
    script = (
        "import sys; from Orange.data import Table; from orangecontrib import roughsets as rs\n"
        "rs.RoughReducer().find(Table('heart_disease')); rs.all_reducts(Table('zoo'))\n"
        "print('numba' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "False"


def test_blas_is_left_as_it_was_when_scikit_learns_own_limit_overlaps_a_search():
    def threads():
        return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}

    limits = []

    def begin_as_scikit_learn_would(done):
        if done > 0.1 and not limits:
            limits.append(threadpool_limits(1, "blas"))

    with threadpool_limits(2, "blas"):
        before = threads()
        rs.PredictiveReducer(n_jobs=1).find(wdbc(), begin_as_scikit_learn_would)
        limits[0].restore_original_limits()
        assert threads() == before


def test_a_search_inside_a_search_needs_no_core_of_its_own():
    zoo, inner = Table("zoo"), []
    taken = sum(CORES.free.acquire(timeout=30) for _ in range(CORES.count - 1))

    def search_too(done):
        if 0 < done < 0.8 and not inner:
            inner.append(rs.check_reduct(zoo, rs.RoughReducer(), folds=3))

    outer = threading.Thread(target=rs.RoughReducer().find, args=(zoo, search_too), daemon=True)
    outer.start()
    outer.join(100)
    hangs = outer.is_alive()
    for _ in range(taken):
        CORES.free.release()
    assert inner and not hangs


@pytest.mark.parametrize("levels", [3, [3, 0]])
def test_codes_that_name_nothing_never_reach_a_kernel(levels):
    good, bad = (make([[0, 1], [code, 2], [2, 0]], [0, 1, 0], levels) for code in (1, -1))
    model = rs.NeighborhoodLearner(granulation=rs.Granulation())(good)
    for work in (rs.RoughReducer(), rs.RoughRulesLearner(general=False), model):
        with pytest.raises(ValueError, match="negative category codes in 'a0'"):
            work(Table.from_numpy(good.domain, bad.X, bad.Y))
    past, missing = (make([[0, 1], [code, 1], [2, 0]], [0, 1, 0], levels) for code in (1e9, np.nan))
    assert rs.RoughReducer().find(past) == rs.RoughReducer().find(missing)
    with pytest.raises(ValueError, match="codes that name no class"):
        rs.RoughReducer().find(make([[0], [1], [2]], [0, 1, -1], 3))


def test_the_cache_follows_every_source_and_survives_cut_files(tmp_path):
    package = tmp_path / "made_up"
    (package / "inner").mkdir(parents=True)
    shutil.copy(jit.__file__, package)
    (package / "inner" / "limits.py").write_text("from ..base import REACH\n")
    (package / "top.py").write_text(
        "from .inner.limits import REACH\nfrom .jit import kernel\n"
        "@kernel\ndef reach():\n    return REACH\nprint(reach())"
    )

    def printed(reach):
        (package / "base.py").write_text(f"REACH = {reach}\n")
        command = [sys.executable, "-B", "-m", "made_up.top"]
        return int(subprocess.check_output(command, cwd=tmp_path))

    assert [printed(1), printed(2)] == [1, 2]
    for ending, size in (("nbc", 40), ("nbi", 0)):
        files = list(package.rglob(f"*.{ending}"))
        assert len(files) == 2
        for file in files:
            os.truncate(file, size)
        assert printed(2) == 2


@pytest.fixture
def three_cores(monkeypatch):
    monkeypatch.setattr(joblib, "cpu_count", lambda: 3)
    monkeypatch.setattr(scheduler, "CORES", scheduler._Cores())


def test_a_cancel_is_noticed_while_only_a_helper_still_works(three_cores):
    started = threading.Event()
    owner = threading.get_ident()

    def check():
        if started.is_set():
            raise InterruptedError

    def work(_):
        if threading.get_ident() == owner:
            started.wait(30)
            return
        time.sleep(0.1)  # until the owner has taken the other item
        started.set()
        for _ in range(500):
            shared.pause()
            time.sleep(0.01)

    shared = Threads(check, 2)
    with pytest.raises(InterruptedError):
        shared.map(work, range(2))


@pytest.mark.parametrize("failing", [0, 1])
def test_a_helpers_error_is_raised_and_not_that_of_a_helper_which_it_ended(three_cores, failing):
    shared = Threads(lambda: None)
    together = threading.Barrier(3, timeout=30)

    def work(_):
        together.wait()
        name = threading.current_thread().name
        if name == f"roughsets_{failing}":
            shared.map(lambda _: 1 / 0, [None])
        while name.startswith("roughsets"):
            shared.pause()
            time.sleep(0.01)

    with pytest.raises(ZeroDivisionError):
        shared.map(work, range(3))
