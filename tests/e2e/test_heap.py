"""The heap profiler against programs whose allocations are known by construction, and against Valgrind."""
import re
import shutil
import struct
import subprocess

import pytest

import heap_model
from driver import codes, read_valid
from heap_driver import FIXTURES, SCENARIOS, by_leaf, count_and_bytes, folded, profile_heap, region, under

VIEWS = ["alloc", "peak", "added", "dealloc", "churn", "churn-alloc"]


@pytest.mark.parametrize("program, seed", [("heap_script", 1), ("heap_script", 2), ("heap_script_unoptimised", 3)])
def test_every_view_of_a_random_script_matches_a_plain_model(assay, tmp_path, program, seed):
    steps = heap_model.random_script(seed, 1500)
    (tmp_path / "script").write_bytes(heap_model.packed(steps))
    profile_heap(assay, FIXTURES / program, "script", "sizes", pairs=2)
    scopes = heap_model.play(steps, struct.unpack(f"{len(steps)}I", (tmp_path / "sizes").read_bytes()))
    assert len(scopes) == 4

    for name, scope in scopes.items():
        for number, view in enumerate(VIEWS):
            index = 2 if view == "dealloc" and (number + seed) % 3 == 1 else (number + seed) % 3
            stacks = folded(assay, view, ["count", "requested", "actual"][index], *(["--region", name] if name else []))
            found = {stack[stack.index("play"):]: value for stack, value in stacks.items() if "play" in stack}
            assert found == {stack: sums[index] for stack, sums in scope.totals(view).items()}, (name, view)


@pytest.mark.parametrize("allocator", ["libc.so.6", "libjemalloc.so.2", "libtcmalloc_minimal.so.4"])
def test_each_allocation_function_counts_once(assay, allocator):
    record = profile_heap(assay, SCENARIOS, "forms", options=["--environment", f"LD_PRELOAD={allocator}"])
    assert record["heap"]["allocator"] == allocator
    views = region(record, "forms")
    assert count_and_bytes(views["alloc"]) == count_and_bytes(views["churn"]) == (20, 64 * sum(range(20)))
    assert views["dealloc"]["actual_bytes"] == views["alloc"]["actual_bytes"] > views["alloc"]["requested_bytes"]
    assert "requested_bytes" not in views["dealloc"]
    assert views["peak"]["count"] == 1 and views["peak"]["actual_bytes"] >= 19 * 64
    assert views["added"]["count"] == 0
    assert {site["symbol"] for site in views["alloc"]["sites"]} == {"every_form"}
    assert by_leaf(folded(assay, "alloc", "count", "--region", "forms")) == {"every_form": 20}
    assert not {code for code in codes(record) if code.startswith("heap_")} - {"heap_no_source_lines"}


def test_failed_allocations_count_for_nothing_and_behave_as_usual(assay):
    record = profile_heap(assay, SCENARIOS, "failures")
    assert "profiling_failed" not in codes(record)
    assert count_and_bytes(region(record, "failures")["added"]) == (1, 2000)
    assert by_leaf(folded(assay, "alloc", "requested", "--region", "failures"))["failures"] == 3000
    assert by_leaf(folded(assay, "dealloc", "count", "--region", "failures"))["free_reserve"] == 1


def test_threads_that_race_and_free_each_others_blocks(assay):
    record = profile_heap(assay, SCENARIOS, "threads")
    assert under(folded(assay, "alloc", "requested"), "produce") == 80_000 * 110
    assert under(folded(assay, "added", "requested"), "produce") == 20_000 * 100
    assert under(folded(assay, "peak", "count"), "produce") == 80_000
    assert under(folded(assay, "dealloc", "count"), "consume") == 60_000
    assert under(folded(assay, "churn", "requested"), "produce") == 80_000 * 10
    views = record["heap"]["views"]
    for quantity in ["count", "requested_bytes", "actual_bytes"]:
        assert views["alloc"][quantity] == views["added"][quantity] + views["churn"][quantity]
    assert count_and_bytes(region(record, "produce")["added"]) == (80_000, 80_000 * 100)
    assert region(record, "produce")["peak"]["count"] == 20_000


def test_a_region_sees_its_own_thread_and_the_end_of_its_blocks(assay):
    profile_heap(assay, SCENARIOS, "other_thread")
    assert under(folded(assay, "alloc", "requested"), "allocate_elsewhere") == 5000
    assert under(folded(assay, "alloc", "requested", "--region", "caller"), "allocate_elsewhere") == 0
    assert by_leaf(folded(assay, "churn-alloc", "requested", "--region", "caller"))["other_thread"] == 3000
    assert by_leaf(folded(assay, "churn", "requested", "--region", "caller"))["[no common function]"] >= 3000
    assert folded(assay, "dealloc", "count", "--region", "caller") == {}


def test_regions_may_end_in_any_order_and_on_any_thread(assay):
    record = profile_heap(assay, SCENARIOS, "out_of_order")
    assert region(record, "first")["alloc"]["count"] == 0
    assert by_leaf(folded(assay, "alloc", "requested", "--region", "second"))["regions_out_of_order"] == 100_000


def test_region_names_beyond_the_limit_are_reported(assay):
    record = profile_heap(assay, SCENARIOS, "too_many_regions")
    assert len(record["heap"]["regions"]) == 1000
    assert "heap_regions_lost" in codes(record)


def test_a_forked_child_has_a_heap_of_its_own_even_if_it_is_killed(assay):
    record = profile_heap(assay, SCENARIOS, "forks")
    added = folded(assay, "added", "requested")
    assert (under(added, "in_parent"), under(added, "in_child")) == (300_000, 900_000)
    assert count_and_bytes(record["heap"]["views"]["peak"]) == (1, 900_000)
    assert under(folded(assay, "dealloc", "count"), "forks") == 1
    assert count_and_bytes(region(record, "parent")["alloc"]) == (1, 300_000)


def test_stacks_that_look_alike_in_memory_stay_apart(assay):
    profile_heap(assay, SCENARIOS, "odd_stacks")
    stacks = folded(assay, "alloc", "count", "--region", "odd")
    assert by_leaf(stacks) == {"leaf": 100}
    for caller in ["near_caller", "far_caller", "odd_stacks"]:
        assert under(stacks, caller, "with_gap", "leaf") == 10
    for depth in [1, 2, 3]:
        assert under(stacks, "odd_stacks", *["recurse"] * (depth + 1), "leaf") == 10
    assert under(stacks, *["recurse"] * 1000) == 10
    for caller in ["first_raiser", "second_raiser", "on_fiber"]:
        assert under(stacks, caller) == 10


def test_each_of_many_recursive_paths_has_its_own_stack(assay):
    profile_heap(assay, SCENARIOS, "winding_paths")
    expected = {}
    for path in range(729):
        turns = [f"turn<{path // 3 ** (place % 6) % 3}>" for place in reversed(range(12 + path % 4))]
        expected[tuple(turns)] = 3 * (path + 1)
    for view in ["alloc", "churn"]:
        found = {tuple(name for name in stack if name.startswith("turn<")): size
                 for stack, size in folded(assay, view, "requested").items() if "winding_paths" in stack}
        assert found == expected, view


def test_no_block_is_lost_among_many_live_ones(assay):
    record = profile_heap(assay, SCENARIOS, "many_blocks")
    views = region(record, "many")
    assert count_and_bytes(views["alloc"]) == (300_000, 150_000 * (40 + 33))
    assert count_and_bytes(views["added"]) == (50_000, 50_000 * 33)
    assert views["dealloc"]["count"] == views["churn"]["count"] == 250_000


def test_plugins_in_a_c_program_keep_their_names_when_addresses_are_reused(assay):
    one, two = FIXTURES / "libheap_plugin_one.so", FIXTURES / "libheap_plugin_two.so"
    profile_heap(assay, FIXTURES / "heap_plugin_host", one, two, one, two, two)
    stacks = folded(assay, "churn-alloc", "requested")
    assert (under(stacks, "plugin_one"), under(stacks, "plugin_two")) == (2 * 123, 3 * 123)


def test_totals_agree_with_valgrind_on_a_real_program(assay, tmp_path):
    (tmp_path / "input.cpp").write_text("#include <map>\nstd::map<int, int> numbers;\n" * 20)
    command = [shutil.which("cmake"), "-E", "tar", "czf", "packed.tgz", "input.cpp"]
    summary = subprocess.run(["valgrind", "--run-libc-freeres=no", "--run-cxx-freeres=no", *command],
                             capture_output=True, text=True, check=True).stderr.replace(",", "")
    allocations, frees, requested = map(int, re.search(r"(\d+) allocs (\d+) frees (\d+) bytes", summary).groups())
    bytes_left, blocks_left = map(int, re.search(r"at exit: (\d+) bytes in (\d+) blocks", summary).groups())

    views = profile_heap(assay, *command)["heap"]["views"]
    assert allocations > 500
    assert count_and_bytes(views["alloc"]) == (allocations, requested)
    assert count_and_bytes(views["added"]) == (blocks_left, bytes_left)
    assert views["dealloc"]["count"] == frees


def test_without_free_stacks_only_the_freeing_side_loses_its_names(assay):
    record = profile_heap(assay, SCENARIOS, "forms", options=["--no-free-stacks", "--heap-cost"])
    assert "heap_no_free_stacks" in codes(record)
    assert folded(assay, "dealloc", "count", "--region", "forms") == {("[free stack not recorded]",): 20}
    assert by_leaf(folded(assay, "churn-alloc", "count", "--region", "forms")) == {"every_form": 20}
    views, cost = record["heap"]["views"], record["heap"]["own_cost"]
    assert cost["events"] == views["alloc"]["count"] + views["dealloc"]["count"]
    assert cost["distinct_stacks"] == views["alloc"]["count"]
    assert cost["stacks_ns"] > 0 and cost["naming_ns"] > 0


@pytest.mark.parametrize("allocator", ["libc.so.6", "libjemalloc.so.2"])
def test_sampled_weights_estimate_every_size_and_short_threads(assay, allocator):
    record = profile_heap(assay, SCENARIOS, "mixture", pairs=5,
                          options=["--heap-sample", "2KiB", "--environment", f"LD_PRELOAD={allocator}"])
    assert record["heap"]["estimate"] and "heap_sampled" in codes(record)
    assert "estimate" in record["conclusion"]
    allocated = by_leaf(folded(assay, "alloc", "count"))
    # Each bound is more than six standard errors away.
    assert allocated["repeat<8>"] == pytest.approx(200_000, rel=0.05)
    assert allocated["repeat<1000>"] == pytest.approx(5000, rel=0.05)
    assert allocated["repeat<112>"] == pytest.approx(1500, rel=0.25)
    assert allocated["repeat<100000>"] == 100
    added = by_leaf(folded(assay, "added", "count"))
    assert (added["repeat<8>"], added["repeat<1000>"]) == (0, allocated["repeat<1000>"])


@pytest.mark.parametrize("program, cause", [("heap_static", "statically"), ("heap_own_malloc", "malloc of its own")])
def test_bypassed_hooks_give_a_limitation_and_no_figures(assay, program, cause):
    record = profile_heap(assay, FIXTURES / program, options=["--budget", "allocations<=0"], pairs=4, expect=4)
    assert "heap" not in record
    (limitation,) = [row for row in record["limitations"] if row["code"] == "heap_hooks_bypassed"]
    assert cause in limitation["text"]
    assert cause in assay("report", assay.out, "--format", "folded", expect=2).stderr


@pytest.mark.parametrize("options", [[], ["--heap-sample", "1MiB"]])
def test_a_program_keeps_its_own_operator_new(assay, options):
    record = profile_heap(assay, FIXTURES / "heap_own_new", options=options)
    assert "heap_own_allocator" in codes(record)
    assert record["paired_execution"]["profiled"]["exit_code"] == 0


def test_a_full_trace_is_reported_and_passes_no_budget(assay, tmp_path):
    (tmp_path / "script").write_bytes(heap_model.packed(heap_model.random_script(1, 1500)))
    command = ["sh", "-c", f"ulimit -f 64; exec '{FIXTURES / 'heap_script'}' script"]
    record = profile_heap(assay, *command, options=["--budget", "allocations<=100000"], pairs=4, expect=4)
    assert "heap_events_lost" in codes(record)


def test_the_trace_is_valid_and_the_record_follows_from_it(assay):
    profile_heap(assay, SCENARIOS, "forms")
    assert read_valid(assay.record_folder() / "heap-profile.json")["repetitions"] == 1
    assay("verify", assay.out)
