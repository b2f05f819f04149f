"""Timelines from a program that links the library to records, gates and traces.

The scenarios run on a scripted clock (tests/timeline/scenarios.cpp), so every duration here is exact.
"""
import csv
import json
import os
import subprocess

import pytest

from driver import BUILD, codes, read_valid

SCENARIOS = BUILD / "tests" / "timeline" / "timeline_scenarios"
OFFLOAD = BUILD / "bench" / "timeline" / "timeline_offload"
UNPROFILED = ("--profile", "none")


def run(assay, *command, options=UNPROFILED, pairs=2, expect=0):
    assay("run", "--pairs", pairs, *options, "--", *command, expect=expect)
    return assay.record()


def series_of(timeline):
    return {row["metric"]: row for row in timeline["series"]}


def trace_of(assay):
    return json.loads(assay("report", assay.out, "--format", "trace").stdout)["traceEvents"]


def read_rows(path):
    with open(path, newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file, strict=True))


def test_the_example_by_itself_writes_files_that_add_up(tmp_path):
    subprocess.run([OFFLOAD, "12", "new/folder"], check=True)
    folder = tmp_path / "new" / "folder"
    assert sorted(os.listdir(folder)) == ["events.csv", "events.csv.manifest.json", "marks.csv"]
    manifest = read_valid(folder / "events.csv.manifest.json")
    assert (manifest["event_count"], manifest["metadata"]["seed"]) == (12, "42")

    events = [{name: int(cell) for name, cell in row.items() if cell} for row in read_rows(folder / "events.csv")]
    assert sorted(event["event"] for event in events) == list(range(12))
    for event in events:
        assert event["wait_ns"] == event["queue_delay_ns"] + event["device_ns"]
        assert event["total_ns"] == event["cpu_before_ns"] + event["wait_ns"] + event["cpu_after_ns"]
        assert event["end_offset_ns"] == event["end_ns"] - int(manifest["start_steady_time_ns"])
        assert 0 < event["results_out"] < event["items_in"]
        assert "thread_cpu_before_ns" in event and "thread_cpu_after_ns" not in event

    marks = read_rows(folder / "marks.csv")
    times = [int(row["steady_time_ns"]) for row in marks]
    assert times == sorted(times)
    names = [row["name"] for row in marks]
    assert (names[0], names[-1], names.count("bounce"), names.count("worker 0: started")) == ("start", "done", 48, 1)


def test_the_example_writes_nothing_unless_asked_or_measured(assay, tmp_path):
    subprocess.run([OFFLOAD, "3"], check=True, env={"TMPDIR": str(tmp_path)})
    assert os.listdir(tmp_path) == []
    timeline = run(assay, OFFLOAD, 3)["timeline"]
    assert (timeline["events"], series_of(timeline)["zone:bounce"]["n"]) == (6, 24)
    assert timeline["peak_rss_kb"] > 0


def test_a_run_records_statistics_from_its_unprofiled_processes(assay):
    record = run(assay, SCENARIOS, "known", options=(), pairs=3)
    timeline = record["timeline"]
    assert [timeline[count] for count in ("processes", "zones", "marks", "events")] == [3, 3 * 103, 9, 6]
    assert (timeline["peak_rss_kb"], timeline["rss_change_kb"]) == (4000, 1500)
    assert timeline["event_counts"] == {"items_in": 60}
    assert timeline["runs"][0]["metadata"] == {"seed": "7"}

    series = series_of(timeline)
    solve = series["zone:solve"]
    assert [solve[f"{name}_ns"] for name in ("min", "median", "mean", "p90", "max", "total")] == [
        1000, 51_000, 51_000, pytest.approx(91_000), 101_000, 3 * 5_151_000]
    assert series["phase:device"]["median_ns"] == 3_000_000
    assert (series["phase:queue_delay"]["min_ns"], series["phase:queue_delay"]["max_ns"]) == (100_000, 3_000_000)
    assert series["mark:done"]["mean_ns"] == 5_151_000 + 50_000 + 6_200_000
    read_valid(assay.record_folder() / "timeline.json")
    assay("verify", assay.out)
    assert "zone:solve" in assay("report", assay.out, "--format", "text").stdout


def test_a_workload_without_the_library_has_no_timeline(assay):
    assert "timeline" not in run(assay, "true")
    assert "Assay::timeline" in assay("report", assay.out, "--format", "trace", expect=2).stderr


def test_recording_can_be_left_off(assay, monkeypatch):
    monkeypatch.setenv("ASSAY_TIMELINE", "off")
    assert "timeline" not in run(assay, SCENARIOS, "known")


def test_both_arms_get_equally_long_environments(assay):
    command = "sh -c 'echo ${#ASSAY_TIMELINE} >> lengths'"
    assay("compare", "--pairs", 2, *UNPROFILED, command, command, expect=(0, 4))
    (length,) = set((assay.folder / "lengths").read_text().split())
    assert int(length) > 0


@pytest.mark.parametrize("budget, value, expect", [
    ("zone:solve<52us", 51_000, 0), ("zone:solve:p99<90us", 100_000, 1), ("phase:device:total<5ms", 6e6, 1)])
def test_budgets(assay, budget, value, expect):
    record = run(assay, SCENARIOS, "known", options=(*UNPROFILED, "--budget", budget), pairs=12, expect=expect)
    assert record["budgets"][0]["value"]["estimate"] == pytest.approx(value)


def test_a_phase_gates_against_a_baseline(assay):
    result = assay("compare", "--pairs", 20, *UNPROFILED, "--metric", "phase:device",
                   f"{SCENARIOS} known 1", f"{SCENARIOS} known 2", expect=1)
    record = assay.record()
    assert record["comparison"]["ratio"]["estimate"] == pytest.approx(2)
    assert series_of(record["baseline_timeline"])["zone:solve"]["mean_ns"] == 51_000
    assert series_of(record["timeline"])["zone:solve"]["mean_ns"] == 102_000
    assert "phase:device" in result.stdout
    processes = [event["args"]["name"] for event in trace_of(assay) if event["name"] == "process_name"]
    assert [name.split(": ")[-1] for name in processes] == ["baseline", "candidate"]


def test_a_profilers_overhead_can_be_that_of_one_zone(assay):
    options = ("--metric", "zone:solve", "--profiled-command", f"{SCENARIOS} known 2")
    record = run(assay, SCENARIOS, "known", 1, options=options)
    assert record["paired_execution"]["metric"] == "zone:solve"
    assert record["paired_execution"]["ratio"]["estimate"] == pytest.approx(2)
    assert series_of(record["timeline"])["zone:solve"]["mean_ns"] == 51_000


def test_a_budget_may_be_on_a_zone_that_the_baseline_lacks(assay):
    assay("compare", "--pairs", 20, *UNPROFILED, "--metric", "zone:solve:min", "--budget", "zone:all<1s",
          f"{SCENARIOS} cleared", f"{SCENARIOS} known", expect=(0, 4))
    assert assay.record()["budgets"][0]["assessment"] == "pass"


@pytest.mark.parametrize("command, cause", [
    ((SCENARIOS, "known"), "zone:solve"), ((SCENARIOS, "vanishes"), "_exit"),
    ((SCENARIOS, "overflows"), "dropped 100 zones"), (("true",), "must link Assay::timeline")])
def test_a_metric_that_cannot_be_measured_fails_with_the_cause(assay, command, cause):
    record = run(assay, *command, options=(*UNPROFILED, "--budget", "zone:slove<1s"), expect=3)
    assert cause in record["failure"]["message"]


def test_an_unknown_phase_is_bad_usage(assay):
    assert "queue_delay" in assay("run", "--budget", "phase:queue<1ms", "--", "true", expect=2).stderr


@pytest.mark.parametrize("scenario, code", [
    ("vanishes", "timeline_unfinished"), ("overflows", "timeline_dropped"), ("many", "timeline_thinned")])
def test_what_is_missing_becomes_a_limitation(assay, scenario, code):
    record = run(assay, SCENARIOS, scenario, pairs=1)
    assert {each for each in codes(record) if each.startswith("timeline_")} - {"timeline_dense"} == {code}
    if scenario == "many":
        assert series_of(record["timeline"])["zone:solve"]["n"] == 200_000


@pytest.mark.parametrize("arguments, totals", [
    (["cleared"], {"zone:solve": 4000}), (["forks"], {"zone:parent": 1000, "zone:child": 2000})])
def test_each_zone_is_collected_once(assay, arguments, totals):
    timeline = run(assay, SCENARIOS, *arguments, pairs=1)["timeline"]
    assert {row["metric"]: row["total_ns"] for row in timeline["series"]} == totals


def test_zones_outside_main_are_collected(assay, monkeypatch):
    monkeypatch.setenv("OUTSIDE_MAIN", "1")
    assert set(series_of(run(assay, SCENARIOS)["timeline"])) == {"zone:before main", "zone:after main"}


def test_the_trace_has_lanes_marks_and_memory(assay):
    run(assay, SCENARIOS, "known")
    events = trace_of(assay)
    lanes = {event["tid"]: event["args"]["name"] for event in events if event["name"] == "thread_name"}
    assert list(lanes.values()) == ["thread 1", "worker 1", "events", "events (2)", "device"]

    def spans(lane):
        return [(event["name"], event["ts"], event["dur"])
                for event in events if event["ph"] == "X" and lanes[event["tid"]] == lane]

    assert spans("thread 1")[:3] == [("all", 0, 5151), ("solve", 0, 1), ("solve", 1, 2)]
    assert spans("device") == [("event 1", 5401, 3000), ("event 2", 8401, 3000)]
    assert spans("events (2)") == [("event 2", 5301, 6100), ("cpu_before", 5301, 100), ("queue_delay", 5401, 3000),
                                   ("device", 8401, 3000), ("cpu_after", 11401, 0)]
    marks = {event["name"]: event.get("args") for event in events if event["ph"] == "i"}
    assert marks == {"start": {"size": "3", "kind": "<b>"}, "done": None, "worker 1: idle": None}
    assert [event["args"]["KiB"] for event in events if event["name"] == "resident memory"] == [1000, 4000, 4000, 2500]


def test_a_withheld_timeline_leaves_the_verdict_checkable(assay):
    run(assay, SCENARIOS, "known", options=(*UNPROFILED, "--budget", "zone:solve<1ms"), pairs=12)
    (assay.record_folder() / "timeline.json").unlink()
    assert "timeline could not be recomputed" in assay("verify", assay.out, expect=4).stdout
    assert "withheld" in assay("report", assay.out, "--format", "trace", expect=2).stderr
