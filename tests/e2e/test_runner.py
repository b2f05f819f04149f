"""Timeouts, signals, a full disk and other runs: no process outlives Assay, and no evidence is harmed."""
import os
import resource
import signal
import subprocess
from pathlib import Path

import pytest

from driver import ASSAY, codes
from workloads import CALLABLES, ONE_PAIR, UNPROFILED, line, logged, shell, suite, wait_until

# Leaves a child, and a daemon in a session of its own that ignores SIGTERM, and names all three in `pids`.
FAMILY = """
sleep 600 & echo $! $$ > family
(setsid sh -c 'trap "" TERM; echo $$ >> family; mv family pids; exec sleep 600' &)
until test -e pids; do sleep 0.01; done
"""
HANGS_AFTER_THREE = f"echo >> log; test $(wc -l < log) -le 3 && exit; {FAMILY} wait"


def is_alive(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


def survivors():
    pids = Path("pids").read_text().split()
    assert len(pids) == 3
    return [pid for pid in pids if is_alive(pid)]


@pytest.fixture
def start(tmp_path):
    """Starts `assay` in the background, with a temporary folder that the test can look into."""
    (tmp_path / "tmp").mkdir()
    started = []

    def start_assay(*arguments):
        started.append(subprocess.Popen([ASSAY, *map(str, arguments)], stdout=subprocess.PIPE, stderr=subprocess.PIPE,
                                        text=True, env={**os.environ, "TMPDIR": str(tmp_path / "tmp")}))
        return started[-1]

    yield start_assay
    for process in started:
        process.kill()
        process.communicate()


def test_a_timeout_ends_the_whole_tree_and_keeps_what_was_measured(assay):
    # A busy machine may need longer to get as far as the hang.
    for seconds in 1, 10, 100:
        Path("log").write_text("")
        assay.out = assay.folder / f"within-{seconds}"
        result = assay("run", "--pairs", 9, *UNPROFILED, "--out", assay.out, "--timeout", f"{seconds}s", "--",
                       "sh", "-c", HANGS_AFTER_THREE, expect=3)
        if Path("pids").exists():
            break
    assert survivors() == []
    record = assay.record()
    assert (record["failure"]["kind"], record["workload"]["successes"]) == ("timeout", 2)
    assert "timed out" in result.stdout and "--timeout" in result.stdout
    assay("verify", assay.out)


def test_endless_output_does_not_hold_off_the_timeout(assay):
    assay("run", *ONE_PAIR, "--timeout", "100ms", "--", "yes", expect=3)
    assert assay.record()["failure"]["kind"] == "timeout"


def test_a_hang_in_lockstep_is_blamed_on_the_arm_that_hung(assay):
    def blamed_arm(seed, timeout):
        assay.out = assay.folder / f"{seed}-within-{timeout}"
        assay("compare", *ONE_PAIR, "--pairing", "lockstep", "--warmups", 0, "--calls", 3000, "--timeout", timeout,
              "--seed", seed, "--out", assay.out, "--filter", "hangs late", line(CALLABLES, 1), line(CALLABLES, 2),
              expect=3)
        return assay.record()["failure"]["arm"]

    # The seeds vary which arm starts first. On a busy machine a short limit may really catch the baseline.
    for seed in 1, 2, 3, 4:
        assert any(blamed_arm(seed, timeout) == "candidate" for timeout in ("200ms", "3s", "30s"))


def test_what_a_finished_process_leaves_behind_is_ended(assay):
    assay("run", *ONE_PAIR, "--warmups", 0, "--", "sh", "-c", FAMILY)
    assert survivors() == []


def test_a_server_from_the_set_up_lives_until_the_run_ends(assay):
    assay("run", *ONE_PAIR, "--warmups", 0, "--setup", shell(FAMILY), "--", "sh", "-c", "kill -0 $(tail -1 pids)")
    assert survivors() == []


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_ends_the_whole_tree_and_keeps_what_was_measured(assay, start, number):
    process = start("run", "--pairs", 9, *UNPROFILED, "--cleanup", shell("echo >> cleaned"), "--",
                    "sh", "-c", HANGS_AFTER_THREE)
    wait_until(Path("pids").exists)
    process.send_signal(number)
    assert process.wait() == -number
    assert survivors() == [] and len(logged("cleaned")) == 4 and os.listdir("tmp") == []
    record = assay.record()
    assert (record["verdict"], record["workload"]["repetitions"]) == ("inconclusive", 2)
    assert "interrupted" in codes(record)
    assay("verify", assay.out)


def test_a_suite_that_was_cut_short_does_not_pass(assay, start):
    process = start("run", "--pairs", 100_000, *UNPROFILED, "--environment", "WORK_LOG=log", "--filter",
                    "logged|sleep", "--", CALLABLES)
    wait_until(Path("log").exists)
    process.send_signal(signal.SIGINT)
    assert process.wait() == -signal.SIGINT
    assert (suite(assay)["verdict"], suite(assay)["unmeasured"]) == ("inconclusive", ["sleep"])
    assay("verify", assay.out)


def test_killing_assay_ends_the_whole_tree_and_harms_nothing(assay, start):
    assay("run", *ONE_PAIR, "--", "true")
    earlier = assay.record()
    process = start("run", "--pairs", 9, *UNPROFILED, "--", "sh", "-c", HANGS_AFTER_THREE)
    wait_until(Path("pids").exists)
    process.kill()
    wait_until(lambda: survivors() == [])
    assert assay.record() == earlier
    assay("verify", assay.record_folder().parent)
    assert "is incomplete" in assay("verify", assay.out, expect=4).stdout

    # The lock died with its holder, and the next run removes the scratch folders that were left.
    assert os.listdir("tmp") != []
    assert start("run", *ONE_PAIR, "--", "true").wait() == 0
    assert os.listdir("tmp") == []


def test_a_workload_dies_with_its_launcher(assay):
    assay("run", *ONE_PAIR, "--", "sh", "-c", "echo $$ > log; kill -KILL $PPID; exec sleep 600", expect=3)
    wait_until(lambda: not is_alive(logged()[0]))


def test_a_full_disk_leaves_no_half_record_and_harms_no_earlier_one(assay):
    assay("run", *ONE_PAIR, "--", "true")
    earlier = assay.record()
    result = assay("run", *ONE_PAIR, "--", "true", expect=2,
                   preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000)))
    assert "cannot write" in result.stderr and "File too large" in result.stderr
    assert assay.record() == earlier and list(assay.out.rglob("*partial*")) == []
    assay("verify", assay.record_folder().parent)
    assert "is incomplete" in assay("verify", assay.out, expect=4).stdout


def test_two_runs_take_turns(start):
    def run(name):
        return start("run", *ONE_PAIR, "--", "sh", "-c", f"echo {name} >> log; until test -e go; do sleep 0.01; done")

    first = run("first")
    wait_until(Path("log").exists)
    second = run("second")
    assert "waiting for another Assay run" in second.stderr.readline()
    impatient = run("impatient")
    impatient.stderr.readline()
    impatient.send_signal(signal.SIGINT)
    assert impatient.wait() == -signal.SIGINT
    Path("go").touch()
    assert (first.wait(), second.wait()) == (0, 0)
    assert logged() == ["first", "first", "second", "second"]


@pytest.mark.parametrize("clears_environment", [False, True])
def test_a_nested_run_goes_ahead(assay, clears_environment):
    wrapper = ["env", "-i", "ASSAY_LOCK_FILE=" + os.environ["ASSAY_LOCK_FILE"]] if clears_environment else []
    assay("run", *ONE_PAIR, "--warmups", 0, "--timeout", "2m", "--", *wrapper, ASSAY, "run", *ONE_PAIR, "--", "true")
    assert [record["verdict"] for record in assay.records()] == ["measured", "measured"]


def test_a_run_leaves_the_scratch_folders_of_a_live_one_alone(start, monkeypatch):
    first = start("run", *ONE_PAIR, "--", "sh", "-c",
                  "touch $TMPDIR/mine ready; until test -e go; do sleep 0.01; done; test -e $TMPDIR/mine")
    wait_until(Path("ready").exists)
    monkeypatch.setenv("ASSAY_LOCK_FILE", "another-lock")
    assert start("run", *ONE_PAIR, "--", "true").wait() == 0
    Path("go").touch()
    assert first.wait() == 0
