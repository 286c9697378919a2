import contextlib
import multiprocessing

import psutil

from tests.support.jobs import act, hang_with_child
from verifier.workers import Cap, Failure, run_capped


def test_workers_stay_warm():
    answers = dict(run_capped(act, range(20), workers=2))
    assert sorted(answers) == list(range(20))
    assert len(set(answers.values())) == 2


def test_one_bad_job_does_not_stop_the_rest():
    items = ["first", "refuse", "raise", "second", "die", "grow", "last"]
    answers = dict(run_capped(act, items, Cap(megabytes=200), workers=1))
    assert answers["refuse"].about("a.xlsx") == "Cannot read it."
    assert "KeyError('oops')" in answers["raise"].about("a.xlsx")
    assert "the reader stopped" in answers["die"].reason
    assert (
        answers["grow"].about("a.xlsx")
        == "Cannot check a.xlsx: it needs more than the limit of 200 MB of memory."
    )
    assert answers["first"] == answers["second"] != answers["last"] > 0


def test_a_job_that_hangs_is_cut_off_with_its_children(tmp_path):
    ((_, answer),) = run_capped(hang_with_child, [tmp_path / "pid"], Cap(seconds=3))
    assert answer == Failure("it took more than the limit of 3 seconds")
    with contextlib.suppress(psutil.NoSuchProcess):
        child = psutil.Process(int((tmp_path / "pid").read_text(encoding="utf-8")))
        assert child.status() == psutil.STATUS_ZOMBIE or child.wait(10) is None


def test_stopping_early_leaves_no_worker():
    before = set(multiprocessing.active_children())
    answers = run_capped(act, range(20), workers=2)
    next(answers)
    answers.close()
    assert set(multiprocessing.active_children()) == before
