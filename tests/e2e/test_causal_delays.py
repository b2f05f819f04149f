"""Who is paused, and who is not. These look at the accounts within a window, which hold on a busy machine too."""
import pytest

from causal_driver import HANDOFFS, SCENARIOS, line_with, only, profile, target_named, typical, windows
from driver import codes

KINDS = {"mutex": "lock", "shared-mutex": "lock", "condition": "condition", "timed-condition": "condition",
         "semaphore": "semaphore", "barrier": "barrier", "future": "futex", "atomic-wait": "futex",
         "marked-spin": "marked_thread", "pipe": "pipe", "poll": "pipe", "socket": "pipe", "epoll": "pipe",
         "join": "join"}


@pytest.mark.parametrize("way", KINDS)
def test_a_thread_that_waited_for_the_target_is_not_paused_as_well(assay, way):
    record = profile(assay, HANDOFFS, way, options=only("device", speedup=50), pairs=1)
    found = windows(assay)
    # Each round waits for at least 2 ms.
    assert typical(found, lambda window: window["delay_ns"] / window["visits"][0]) > 0.9e6
    assert typical(found, lambda window: window["paused_ns"] / window["delay_ns"]) < 0.4
    assert any(wait["kind"] == KINDS[way] and wait["count"] >= 10 for wait in record["causal"]["waits_by_kind"])


def test_a_thread_that_did_not_wait_for_the_target_is_paused(assay):
    profile(assay, SCENARIOS, "bystander", options=only("device", speedup=50))
    assert typical(windows(assay), lambda window: window["paused_ns"] / window["delay_ns"]) == pytest.approx(1, abs=0.3)


def test_no_delays_measures_the_probe_alone(assay):
    record = profile(assay, SCENARIOS, "bystander", options=["--no-delays"])
    assert record["causal"]["experiments"] == 0
    assert record["paired_execution"]["pairs"] == 2
    assert "causal_no_delays" in codes(record)
    nap = [each for each in record["causal"]["targets"] if each["source"].endswith(line_with("the nap"))]
    assert [(each["kind"], each["wait"], each["curve"]) for each in nap] == [("wait", "sleep", [])]


def test_only_what_is_inside_a_span_shortens_it(assay):
    record = profile(assay, SCENARIOS, "latency", options=only("inside", "outside", speedup=100))

    def open_part(window):
        return window["in_flight_ns"][0] / window["real_ns"]

    assert typical(windows(assay, "inside"), open_part) < 0.1
    assert typical(windows(assay, "outside"), lambda window: window["in_flight_ns"][0] / window["visits"][0]) >= 1e6
    (latency,) = target_named(record, "inside")["other_curves"]
    assert (latency["name"], latency["measure"]) == ("request", "latency")
    assert record["causal"]["progress"][0]["mean_latency_ns"] >= 1e6


def test_a_lock_wait_points_to_the_code_that_holds_the_lock(assay):
    record = profile(assay, SCENARIOS, "held-lock", options=["--no-delays"])
    longest = next(wait for wait in record["causal"]["waits"] if wait["kind"] == "lock")
    assert longest["place"]["source"].endswith(line_with("the contended line"))
    assert "compact" in longest["held_up_by"]["symbol"]


def test_the_program_behaves_as_without_the_probe(assay):
    record = profile(assay, SCENARIOS, "hazards", options=only("device", speedup=50))
    assert "profiling_failed" not in codes(record)
    assert record["causal"]["experiments"] > 0
    assert {point["name"]: point["visits"] for point in record["causal"]["progress"]}["rounds"] == 4 * 40
