"""Heap figures per timed call, and as budgets and baselines."""
import pytest

from driver import codes
from heap_driver import FIXTURES, SCENARIOS, by_leaf, count_and_bytes, folded, profile_heap, region

CALLABLES = FIXTURES / "heap_callables"
GREEDY = FIXTURES / "heap_callables_greedy"
KINDS = {"callable": ([], CALLABLES), "gbench": (["--gbench"], FIXTURES / "heap_gbench")}
BRIEF = ["--pairs", 4, "--calls", 200]


@pytest.mark.parametrize("kind", KINDS)
def test_only_the_timed_part_counts_and_per_call(assay, kind):
    options, program = KINDS[kind]
    record = profile_heap(assay, program, options=[*options, "--filter", "allocating", "--calls", 200], pairs=2)
    views = record["heap"]["views"]
    assert views["alloc"]["per"] == "call"
    assert count_and_bytes(views["alloc"]) == count_and_bytes(views["churn"]) == (2, 300)
    assert count_and_bytes(views["peak"]) == (1, 200)
    assert count_and_bytes(region(record, "hot")["alloc"]) == (1, 200)
    assert by_leaf(folded(assay, "alloc", "requested")) == {"scratch": 300}


def test_what_a_call_returns_is_added_though_it_is_destroyed_afterwards(assay):
    views = profile_heap(assay, CALLABLES, options=["--filter", "returning"])["heap"]["views"]
    assert count_and_bytes(views["added"]) == (1, 1000)
    assert views["dealloc"]["count"] == 0


@pytest.mark.parametrize("kind", KINDS)
def test_a_budget_of_no_allocations_tells_the_quiet_path_from_the_other(assay, kind):
    options, program = KINDS[kind]
    result = assay("run", *BRIEF, *options, "--filter", "allocating|quiet", "--budget", "allocations<=0", "--",
                   program, expect=1)
    records = {record["workload"]["case"]: record for record in assay.records()}
    assert records["quiet"]["verdict"] == "pass"
    assert records["allocating"]["verdict"] == "regression"
    (stack,) = records["allocating"]["heap"]["over_budget"]["stacks"]
    assert (stack["stack"][:2], stack["value"]) == (["scratch", "lookup"], 2)
    assert "scratch" in records["allocating"]["conclusion"] and "scratch" in result.stdout


def test_each_metric_and_a_region_can_have_a_budget(assay):
    budgets = {"requested_bytes<=300": "pass", "allocated_bytes<=300": "regression", "peak_bytes<1KiB": "pass",
               "added_bytes<=0": "pass", "allocations:hot<=1": "pass", "allocations:hot<1": "regression",
               "allocations:cold<=1": "inconclusive"}
    assay("run", *BRIEF, "--filter", "allocating", *[f"--budget={budget}" for budget in budgets], "--", CALLABLES,
          expect=1)
    assert {row["budget"]: row["assessment"] for row in assay.record()["budgets"]} == budgets
    assert "heap_region_not_entered" in codes(assay.record())


def test_an_empty_sample_does_not_pass_for_no_allocations(assay):
    assay("run", *BRIEF, "--filter", "quiet", "--heap-sample", "1MiB", "--budget", "allocations<=0", "--", CALLABLES,
          expect=4)


def test_a_regression_in_allocations_names_the_stack_that_grew(assay):
    result = assay("compare", "--filter", "allocating", "--calls", 200, "--metric", "allocations", CALLABLES, GREEDY,
                   expect=1)
    record = assay.record()
    assert record["comparison"]["ratio"]["estimate"] == record["comparison"]["ratio"]["low"] == 1.5
    (stack,) = record["heap"]["grew"]["stacks"]
    assert (stack["stack"][:3], stack["baseline"], stack["value"]) == (["scratch", "copy_key", "lookup"], 0, 1)
    assert "copy_key" in result.stdout
    assert "per_call" not in record["comparison"]["candidate"], "times under the profiler are no absolute times"
    assert sum(folded(assay, "alloc", "count", "--arm", "baseline").values()) == 2
    assert "copy_key" in assay("report", assay.out, "--format", "markdown").stdout
    assay("verify", assay.out)


def test_an_unchanged_command_passes_on_its_peak(assay):
    assay("compare", "--metric", "peak_bytes", "--max-slowdown", "0%", f"{SCENARIOS} forms", f"{SCENARIOS} forms")
    assert assay.record()["heap"]["grew"]["stacks"] == []


def test_a_heap_budget_beside_a_timing_gate_is_judged_apart(assay):
    assay("compare", *BRIEF, "--filter", "allocating", "--max-slowdown", "1000%", "--budget", "allocations<=2",
          CALLABLES, GREEDY, expect=1)
    timing, heap = sorted(assay.records(), key=lambda record: "heap" in record)
    assert timing["comparison"]["metric"] == "wall_time" and timing["budgets"] == []
    assert [row["value"]["estimate"] for row in heap["budgets"]] == [3]


def test_a_heap_budget_adds_its_profile_to_the_one_asked_for(assay):
    assay("run", "--pairs", 4, "--profile", "cpu", "--budget", "allocations:forms<=20", "--", SCENARIOS, "forms")
    assert sorted(("heap" in record, record["verdict"]) for record in assay.records()) == [
        (False, "measured"), (True, "pass")]


@pytest.mark.parametrize("options, message", [
    (["--heap-sample", "10"], "1KiB"),
    (["--heap-sample", "lots"], "--heap-sample"),
    (["--budget", "allocation<=0"], "allocations"),
    (["--profile", "cpu", "--no-free-stacks"], "--profile heap"),
])
def test_bad_options_are_refused(assay, options, message):
    assert message in assay("run", *options, "--", SCENARIOS, "forms", expect=2).stderr
