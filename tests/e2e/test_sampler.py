"""Engines, events, rates and weights, on programs whose behaviour is known by construction."""
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from driver import ASSAY, BUILD, codes, records_under
from sampling import ENGINES, HAS_PERF, PROGRAMS, STACKS, Profile, assay_without_perf, can_sample, needs_perf

MS = 1_000_000


@pytest.mark.parametrize("engine", ENGINES)
def test_shares_follow_cpu_time_and_weights_add_up_to_it(assay, engine):
    profile = Profile(assay, STACKS, "split", engine=engine, pairs=4)
    row = profile.rows["three_quarters"]
    assert row["share_of_target_stack_hits_percent"] == pytest.approx(75, abs=10)
    assert row["share_low_percent"] < 100 * row["inclusive_hits"] / profile.trace["samples"] < row["share_high_percent"]
    assert (profile.profiler["engine"], profile.profiler["basis"]) == (engine, "time")
    assert profile.profiler["jittered"] == (engine == "perf")
    assert ("aliasing_possible" in codes(profile.record)) == (engine == "timer")
    assert "fallback_engine" not in codes(profile.record)

    trace = profile.trace
    parts = trace["sampled_cpu_ms"] + trace["unsampled_kernel_cpu_ms"] + trace["unsampled_other_cpu_ms"]
    assert parts == pytest.approx(trace["cpu_ms"])
    assert sum(profile.weights.values()) / MS == pytest.approx(4 * 200, rel=0.2)
    assay("verify", assay.out)


@pytest.mark.parametrize("engine", ENGINES)
def test_a_rate_is_honoured_or_its_shortfall_is_stated(assay, engine):
    profile = Profile(assay, STACKS, "split", engine=engine, options=("--rate", 4000))
    assert profile.profiler["requested_rate_hz"] == 4000
    if engine == "perf":
        assert profile.profiler["sample_rate_hz"] == pytest.approx(4000, rel=0.2)
    else:
        assert profile.profiler["sample_rate_hz"] < 1100
    assert ("rate_not_reached" in codes(profile.record)) == (engine == "timer")


def test_the_default_rate_follows_from_the_measured_cost(assay):
    profiler = Profile(assay, STACKS, "split", options=()).profiler
    assert 50 <= profiler["requested_rate_hz"] <= 4000
    assert profiler["requested_rate_hz"] == 50 or profiler["requested_rate_hz"] * profiler["sample_cost_ns"] <= 0.02e9


@pytest.mark.parametrize("engine", ENGINES)
def test_kernel_time_is_charged_to_its_caller_or_stated_as_unsampled(assay, engine):
    profile = Profile(assay, STACKS, "kernel", engine=engine)
    if engine == "perf":
        assert profile.trace["unsampled_kernel_cpu_ms"] > 50
        assert "unsampled_cpu_time" in codes(profile.record)
    else:
        assert profile.weight_of("ask_kernel") > 50 * MS


def test_a_process_too_short_to_sample_says_so(assay):
    assert "too_short_to_sample" in codes(Profile(assay, "true", options=("--rate", 100)).record)


@needs_perf
def test_page_faults_are_counted_exactly_where_they_happen(assay):
    profile = Profile(assay, STACKS, "faults", options=("--event", "page-faults"))
    assert (profile.profiler["basis"], profile.profiler["event"]) == ("event", "page-faults")
    assert profile.profiler["precision"] == {"address": "precise", "stack": "precise"}
    assert profile.rows["touch_pages"]["self_hits"] == 1000
    assert profile.weight_of("leaf") < 10
    assert "sampled_cpu_ms" not in profile.trace
    profile.assert_chain("main", "touch_pages")


def test_context_switches_are_sampled_or_refused_for_lack_of_privilege(assay):
    options = ("--event", "context-switches")
    if not can_sample("-e", "context-switches:k"):
        assert "cannot sample context-switches" in assay("run", *options, "--", "true", expect=2).stderr
        return
    profile = Profile(assay, STACKS, "naps", options=options)
    assert profile.profiler["privilege"] == "kernel_profiling"
    assert 30 <= profile.weight_of("nap") <= 40
    profile.assert_chain("main", "nap")


@pytest.mark.parametrize("event", ["cycles", "instructions", "cache-misses", "branch-misses"])
def test_a_hardware_event_is_sampled_or_refused_but_never_replaced(assay, event):
    result = assay("run", "--pairs", 1, "--event", event, "--", STACKS, "split", expect=(0, 2))
    if result.returncode == 0:
        assert list(Path("/sys/bus/event_source/devices").glob("[ca][pr][um]*")), "this machine has no counters"
        assert assay.record()["profiler"]["event"] == event
    else:
        assert f"cannot sample {event} here" in result.stderr
        assert not any("profiler" in record for record in assay.records())


@pytest.mark.parametrize("engine", ENGINES)
def test_a_wall_clock_profile_shows_waits_without_cutting_them_short(assay, engine):
    profile = Profile(assay, STACKS, "naps", engine=engine, options=("--event", "wall-time"))
    waits = [stack for stack in profile.stacks_with("nap") if profile.functions(stack)[-1] == "[waiting]"]
    assert 150 * MS < sum(profile.weights[stack] for stack in waits) < profile.trace["duration_ms"] * MS
    assert all("main" in profile.functions(stack) for stack in waits if profile.stored["stacks"][stack]["complete"])
    assert profile.weight_of("leaf") > 60 * MS


def test_a_wait_is_traced_through_frames_that_need_a_frame_pointer(assay):
    profile = Profile(assay, STACKS, "framed_naps", options=("--event", "wall-time"))
    heaviest = max(profile.weights, key=profile.weights.get)
    assert {"main", "nap_with_frame_pointer", "nap", "[waiting]"} <= set(profile.functions(heaviest))


@pytest.mark.parametrize("options, message", [
    (["--event", "page-fautls"], "Did you mean page-faults?"),
    (["--event", "page-faults", "--engine", "timer"], "samples only time"),
    (["--engine", "itimer"], "the engines are auto, perf, timer"),
    (["--rate", "20000"], "from 1 to 10000"),
])
def test_a_request_that_cannot_be_met_is_an_error(assay, options, message):
    assert message in assay("run", *options, "--", "true", expect=2).stderr


def test_where_perf_events_are_denied_time_falls_back_and_events_do_not(assay):
    assert assay_without_perf("run", "--pairs", 1, "--warmups", 0, "--", STACKS, "split").returncode == 0
    record = assay.record()
    assert record["profiler"]["engine"] == "timer" and record["profiler"]["trace"]["samples"] > 0
    assert "fallback_engine" in codes(record)
    for options in (["--event", "page-faults"], ["--engine", "perf"]):
        refused = assay_without_perf("run", *options, "--", "true")
        assert refused.returncode == 2 and "cannot sample" in refused.stderr


@needs_perf
def test_a_sandboxed_child_falls_back_by_itself(assay):
    profile = Profile(assay, PROGRAMS / "deny_perf", STACKS, "split")
    assert "fallback_engine" in codes(profile.record) and "three_quarters" in profile.rows


@pytest.mark.skipif(os.getuid() != 0, reason="every other test already runs without privilege")
def test_an_ordinary_user_can_profile_from_a_path_with_a_space():
    with tempfile.TemporaryDirectory(prefix="an install ") as folder:
        home = Path(folder)
        home.chmod(0o777)
        (home / "bin").mkdir()
        shutil.copy(ASSAY, home / "bin")
        shutil.copytree(BUILD / "lib" / "assay", home / "lib" / "assay", ignore=shutil.ignore_patterns("*.a"))
        loop = "i=0; while [ $i -lt 50000 ]; do i=$((i+1)); done"
        subprocess.run([home / "bin" / "assay", "run", "--pairs", "1", "--warmups", "0", "--", "sh", "-c", loop],
                       cwd=home, user=65534, group=65534, check=True,
                       env={"PATH": "/usr/bin:/bin", "HOME": folder, "ASSAY_LOCK_FILE": str(home / "lock")})
        (record,) = records_under(home / "assay-evidence")
        assert record["profiler"]["trace"]["samples"] > 0


def test_doctor_reports_engines_events_noise_and_remedies(assay):
    lines = {line[:20].strip(): line[20:] for line in assay("doctor").stdout.splitlines()}
    assert lines["probe"] == "loads"
    assert lines["perf engine"].startswith("works" if HAS_PERF else "unavailable")
    assert "a sample costs" in lines["timer engine"]
    assert "varies by" in lines["fixed work"]

    denied = assay_without_perf("doctor")
    assert denied.returncode == 0
    assert "perf engine       unavailable" in denied.stdout
    assert "- For the perf engine, page-faults" in denied.stdout
