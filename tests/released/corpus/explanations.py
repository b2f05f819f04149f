"""How a change was sampled and followed, debug information that was not read, and what the arms' builds share."""
from . import heap
from .case import compare, profiled
from .cpu import changed, profile, sampled
from .replays import replay

BEFORE = {"parse": 3000, "emit": 1000}


def sampling(ending, duration_s=2):
    return {"change_sampling": {"ending": ending, "duration_s": duration_s, "limit_s": 8}}


def shared(name, **files):
    return compare(name).add(identity={"shared_files": {
        "count": 3, "differing": [], "untracked": [], "changed_sources": [], **files}})


def replayed_hotspots(name, percent):
    case = replay(profiled(name, pairs=6), "time", 50e6).trace("cpu-profile", profile(BEFORE))
    return case.add(replay={"hotspots": [
        {"function": "parse", "percent": percent, "low_percent": percent - 1, "high_percent": percent + 1}]})


def cases():
    edited = {"source_touched": True, "same_instructions": False, "edited_file": "app.cpp", "edited_lines": [4]}
    yield changed("edited", BEFORE, {**BEFORE, "emit": 2000}, {"emit": edited}).logs(**sampling("accounted_for"))
    yield changed("renamed", BEFORE, {"parse": 3000, "write": 2000},
                  {"write": {**edited, "former_symbol": "emit"}}).logs(**sampling("accounted_for"))
    yield changed("both-ways", BEFORE, {"parse": 2000, "emit": 2700}).logs(**sampling("interrupted"))
    yield changed("few-samples", {"parse": 10, "emit": 9}, {"parse": 11, "emit": 10}).logs(**sampling("time_up", 8))
    yield compare("no-time-to-sample", 1.1).logs(**sampling("time_up", 0))
    yield compare("sampling-failed", 1.1).logs(**sampling("failed"))
    for gap in "dwo_file", "dwp_file", "compression":
        yield sampled(f"unread-{gap}", BEFORE, odd={"parse": {"debug_gap": gap, "file": None, "line": None}})
    for is_imported in False, True:
        yield heap.heap_run(f"direct-allocation-{is_imported}", 4, hooks={
            "direct": {"file": "app", "function": "mi_malloc", "is_imported": is_imported}})
    yield shared("shares-files", untracked=["vendor/table.h"])
    yield shared("may-hide-a-change", differing=["vendor/table.h"], untracked=["vendor/libtable.a"],
                 changed_sources=["vendor/table.cpp"])
    yield compare("test-differs").add(workload={"test_differences": ["its command"]})
    yield replayed_hotspots("hotspots-reproduced", 75)
    yield replayed_hotspots("hotspots-moved", 30)
