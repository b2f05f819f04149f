"""What a relay does to real processes. tests/record/relay_test.cpp holds its verdicts to account."""
import os
import signal
import struct
import subprocess
import time
from pathlib import Path

import pytest

from driver import ASSAY, codes
from workloads import (BENCHMARKS, CALLABLES, COMPLETED, HOOKED_BENCHMARKS, PROGRAMS, UNPROFILED, line, logged,
                       observations, wait_until)

RELAYED = PROGRAMS / "relayed"
RELAY = ("--concurrent", "--pairing", "relay", *UNPROFILED)
OWN_FIGURE = ("--metric", "output:.+")


def relayed_processes(assay):
    pairs = [pair for pair in observations(assay)["comparison"]["pairs"] if pair["pairing"] == "relay"]
    assert pairs
    return [pair[arm] for pair in pairs for arm in ("reference", "subject")]


def state_of(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0]
    except OSError:
        return "Z"


def test_every_clock_stands_still_during_a_stop_and_none_runs_backwards(assay):
    assay("compare", *RELAY, *OWN_FIGURE, "--pairs", 3, line(RELAYED, "clocks"), line(RELAYED, "clocks"),
          expect=COMPLETED)
    for process in relayed_processes(assay):
        assert process["relay"]["stopped_ns"] > 0
        assert 0.029e9 < process["values"]["output"] * 1e9 <= process["wall_ns"] - process["relay"]["stopped_ns"]
    assay("verify", assay.out, expect=COMPLETED)


def test_no_timed_wait_ends_early_or_is_interrupted(assay):
    assay("compare", *RELAY, "--pairs", 2, line(RELAYED, "waits"), line(RELAYED, "waits"), expect=COMPLETED)
    assert all(process["relay"]["stops"] > 0 for process in relayed_processes(assay))


def test_no_wait_ends_between_the_stop_of_the_clock_and_that_of_its_process(tmp_path):
    page = tmp_path / "page"
    stopped_at_ns = time.monotonic_ns()
    page.write_bytes(struct.pack("qq", 0, stopped_at_ns))
    library = Path(ASSAY).parents[1] / "lib/assay/libassay_stopped_clock.so"
    with subprocess.Popen(["sleep", "0.01"], env={"LD_PRELOAD": library, "ASSAY_CLOCK_PAGE": page}) as sleeper:
        with pytest.raises(subprocess.TimeoutExpired):
            sleeper.wait(0.3)
        with page.open("r+b") as file:
            file.write(struct.pack("qq", time.monotonic_ns() - stopped_at_ns, 2**63 - 1))
    assert sleeper.returncode == 0


def test_a_tree_that_only_waits_is_not_stopped_meanwhile(assay):
    sleep_by_real_clock = "env -u LD_PRELOAD sleep 0.2"
    assay("compare", *RELAY, "--warmups", 0, "--pairs", 1, sleep_by_real_clock, sleep_by_real_clock, expect=COMPLETED)
    # On a busy machine a stop can come just as the sleep begins.
    assert all(each["wall_ns"] - each["relay"]["stopped_ns"] > 0.15e9 for each in relayed_processes(assay))


def test_a_child_in_another_session_takes_turns_too(assay):
    Path("holder").write_text("-")
    assay("compare", *RELAY, *OWN_FIGURE, "--pairs", 2, *(line(RELAYED, "escapes", "holder", tag) for tag in "ab"),
          expect=COMPLETED)
    for process in relayed_processes(assay):
        assert process["values"]["output"] <= process["relay"]["stops"] + 2


@pytest.mark.parametrize("launchers_too", [False, True])
def test_no_process_is_left_stopped_however_assay_dies(launchers_too):
    endless = line(RELAYED, "endless", "pids")
    Path("pids").touch()
    process = subprocess.Popen([ASSAY, "compare", *RELAY, "--warmups", "0", endless, endless])
    wait_until(lambda: len(logged("pids")) == 2)
    families = [list(map(int, row.split())) for row in logged("pids")]
    for child, _ in families:
        wait_until(lambda: state_of(child) == "T")
    launchers = [int(Path(f"/proc/{parent}/stat").read_text().rpartition(")")[2].split()[1]) for _, parent in families]
    process.send_signal(signal.SIGSTOP)
    for launcher in launchers if launchers_too else []:
        os.kill(launcher, signal.SIGKILL)
    process.kill()
    process.wait()
    wait_until(lambda: all(state_of(pid) == "Z" for family in families for pid in family))


def test_a_command_that_cannot_bear_stops_alternates_and_fails_only_if_a_relay_was_asked_for(assay):
    fragile = line(RELAYED, "fragile")
    assay("compare", "--concurrent", *UNPROFILED, "--pairs", 2, fragile, fragile, expect=COMPLETED)
    record = assay.record()
    assert record["comparison"]["pairing"] == "alternate" and "relay_failed" in codes(record)
    assay("verify", assay.out, expect=COMPLETED)
    assert "exited with code 9" in assay("compare", *RELAY, "--pairs", 2, fragile, fragile, expect=3).stdout


def test_a_relay_of_commands_needs_the_users_word(assay):
    assert "--concurrent" in assay("compare", "--pairing", "relay", "true", "true", expect=2).stderr


@pytest.mark.parametrize("program", [BENCHMARKS, HOOKED_BENCHMARKS])
def test_a_threaded_benchmark_makes_the_same_calls_in_both_arms_and_is_timed_in_its_own_turns(assay, program):
    assay("compare", "--gbench", "--filter", "set/threads", *UNPROFILED, "--pairing", "relay", "--pairs", 2, program,
          program, expect=COMPLETED)
    processes = relayed_processes(assay)
    if observations(assay)["comparison"]["loops"] == "restarted":
        assert len({process["turns"][0]["calls"] for process in processes}) == 1
    for process in processes:
        assert sum(turn["wall_ns"] for turn in process["turns"]) <= process["wall_ns"] - process["relay"]["stopped_ns"]


def test_auto_relays_a_figure_that_one_thread_prints_on_one_core(assay):
    clocks = line(RELAYED, "clocks")
    assay("compare", "--concurrent", *OWN_FIGURE, *UNPROFILED, "--pairs", 1, clocks, clocks, expect=COMPLETED)
    comparison = assay.record()["comparison"]
    assert comparison["pairing"] == "relay" and "on one core" in comparison["pairing_reason"]


@pytest.mark.parametrize("pairing", ["relay", "lockstep"])
def test_a_lone_arm_runs_solo_whatever_the_pairing(assay, pairing):
    assay("run", "--pairs", 2, *UNPROFILED, "--pairing", pairing, "--filter", "^work$", "--", CALLABLES)
    assert [pair["pairing"] for pair in observations(assay)["paired_execution"]["pairs"]] == ["alternate"] * 2


def test_arms_that_share_a_lock_do_without_a_relay(assay):
    Path("shared").touch()
    locked = line("flock", "shared", RELAYED, "clocks")
    assay("compare", "--concurrent", *OWN_FIGURE, *UNPROFILED, "--pairs", 2, locked, locked, expect=COMPLETED)
    (failed,) = [row for row in assay.record()["limitations"] if row["code"] == "relay_failed"]
    assert "that the stopped arm holds" in failed["text"]


@pytest.mark.parametrize("figure, passes", [("0.1", False), ("1.2e-3", False), ("0.100", True), ("3", True)])
def test_a_figure_whose_rounding_could_hide_a_slowdown_cannot_pass(assay, figure, passes):
    assay("compare", *OWN_FIGURE, *UNPROFILED, "--pairs", 4, f"echo {figure}", f"echo {figure}",
          expect=0 if passes else 4)
    assert ("coarse_figure" in codes(assay.record())) != passes
