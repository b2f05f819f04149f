"""Heap profiles, metrics and budgets."""
from .case import compare, merge, profiled, solo
from .cpu import call_stacks


def amount(count):
    return {"count": count, "requested_bytes": 1000 * count, "actual_bytes": 1008 * count}


def scope(blocks, region=None):
    """Half of the blocks are freed again."""
    return {"region": region, "entries": 1,
            "allocations": [{"stack": 0, "allocated": amount(blocks), "peak": amount(blocks),
                             "added": amount(blocks - blocks // 2)}] * bool(blocks),
            "frees": [{"stack": 0, "allocating_stack": 0, "churn": amount(blocks // 2),
                       "freed": {**amount(blocks // 2), "requested_bytes": 0}}] * (blocks > 1)}


def profile(blocks, stacks=None, **facts):
    return merge({
        "schema": "assay.heap-profile/1", "request": {"free_stacks": True, "own_cost": False},
        "hooks": {"attachment": "preloaded", "knows_actual_bytes": True}, "repetitions": 1,
        "gaps": dict.fromkeys(["unseen_repetitions", "lost_events", "lost_region_entries", "unseen_frees"], 0),
        **(stacks or call_stacks(["grow"])), "process": scope(blocks), "regions": []}, facts)


def heap_run(name, *facts, **more):
    return profiled(name, "heap").trace("heap-profile", profile(*facts, **more))


def heap_gate(name, metric, before, after):
    return compare(name, 1, solo(3), noise=0).plan(metric=metric, profile="heap").values(metric, [before], [after])


def bypassed():
    for attachment in "linked", "static_program", "setuid_program", "sanitised_program", "foreign_program":
        yield heap_run(f"bypassed-{attachment}", 0, hooks={"attachment": attachment})
    yield heap_run("bypassed-once", 0, gaps={"unseen_repetitions": 1, "lost_events": 1, "lost_region_entries": 1,
                                             "unseen_frees": 1})
    yield heap_run("bypassed-twice", 0, repetitions=2,
                   gaps={"unseen_repetitions": 2, "lost_events": 9, "lost_region_entries": 8, "unseen_frees": 7})
    yield heap_run("own-malloc", 0, hooks={"malloc_owner": "libarena.so"})
    yield heap_run("built-in-malloc", 0, hooks={"built_in_allocator": "malloc"})


def cases():
    yield from bypassed()
    no_lines = dict.fromkeys(["grow", "main"], {"file": None, "line": None})
    yield heap_run("nothing-seen", 0, hooks={"built_in_allocator": "mi_malloc"}).plan(budgets=["allocations:load<1"])
    yield heap_run("no-timed-call", 0, timed_calls=0, hooks={"operator_new_owner": "libpool.so"})
    yield heap_run("sampled", 1, call_stacks(["grow"], no_lines, complete=False), hooks={"knows_actual_bytes": False},
                   request={"sample_bytes": 1 << 19, "free_stacks": False})
    over = profiled("over-budget", "heap", pairs=3).plan(
        budgets=["allocations<=100", "allocated_bytes<1GiB", "peak_bytes:laod<1MiB"])
    yield over.values("allocations", [None], [2000]).values("allocated_bytes", [None], [2_016_000]).trace(
        "heap-profile", profile(2000, call_stacks(["grow"], callers=["a", "b", "c", "d", "main"]),
                                regions=[scope(0, "load"), scope(0, "save")]))
    yield heap_gate("more-allocations", "allocations", 2, 3).trace(
        "heap-profile", profile(30, timed_calls=10), profile(20, timed_calls=10, gaps={"unseen_frees": 3}))
    yield heap_gate("region-grew", "requested_bytes:load", 2000, 6000).trace("heap-profile", *(
        profile(9, call_stacks(["main"], no_lines, callers=[]), timed_calls=1, regions=[scope(blocks, "load")])
        for blocks in (6, 2)))
    yield heap_gate("fewer-bytes", "allocated_bytes", 4032, 2016)
    yield heap_gate("same-peak", "peak_bytes", 4032, 4032)
    yield heap_gate("new-leak", "added_bytes", 0, 1008)
