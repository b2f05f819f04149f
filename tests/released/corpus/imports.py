"""Results that each other tool measured."""
from .case import ARMS, MS, Case, hashed
from .failures import failure
from .timelines import timeline

GBENCH, HYPERFINE, MARKS = "google_benchmark", "hyperfine", "timeline_marks"


def imported(name, tool, *arms, same_machine=None, **results):
    """Each arm is a list of times in milliseconds."""
    def sample(time_ms):
        turns = [{"calls": 10, "wall_ns": time_ms * MS, "cpu_ns": time_ms * MS}] * (tool == GBENCH)
        return {"wall_ns": time_ms * MS, "turns": turns, "values": {}}

    case = Case(name).plan(profile="none", warmups=0)
    compares = len(arms) == 2
    case.log = case.facts["comparison" if compares else "paired_execution"] = {
        "timing": "imported", "warmups": [], "duration_ns": 0, "ending": "pairs_done",
        "pairs": [{"pairing": "alternate", "first": arm, arm: sample(time)}
                  for arm, times in zip(ARMS, arms) for time in times]}
    return case.add(
        workload={"kind": GBENCH if tool == GBENCH else "command", "baseline_command": ["app"] if compares else None},
        imported={"tool": tool, "same_machine": same_machine, "results": {"file": hashed("new", "a"), **results},
                  "baseline_results": {"file": hashed("old", "b"), **results} if compares else None})


def cases():
    times = [100, 101, 103, 99, 100]
    yield imported("gbench-alone", GBENCH, times, cpu_scaling=True, threads=4)
    yield imported("gbench-regression", GBENCH, times, [2 * time for time in times], same_machine=True)
    yield imported("gbench-means", GBENCH, [], [], mean_ns=1500, mean_cpu_ns=1400).plan(metric="cpu_time")
    yield imported("gbench-mean-alone", GBENCH, [], mean_ns=1500)
    yield imported("gbench-no-mean", GBENCH, [])
    yield imported("gbench-no-counter", GBENCH, times, times).plan(metric="counter:hits")
    yield imported("gbench-difference", GBENCH, times, times).plan(metric="counter:hits").values(
        "counter:hits", [0], [2])
    yield imported("gbench-other-machine", GBENCH, times, times, same_machine=False)
    yield imported("hyperfine-one-sample", HYPERFINE, [100])
    yield imported("hyperfine-faster", HYPERFINE, times, [time // 2 for time in times])
    yield imported("hyperfine-failed", HYPERFINE, times, times).add(
        failure=failure("exit_code", "Run 1 exited with code 1.", "candidate"))
    yield imported("catch2", "catch2", [], mean_ns=1500, spread={
        "samples": 100, "deviation_ns": 40, "mean_low_ns": 1490, "mean_high_ns": 1512, "level": 0.95})
    yield imported("marks", MARKS, [1]).trace(
        "timeline", timeline(events=1, zones=1, marks=1, time_step_ns=1e5, peak_rss_kb=[2048], rss_change_kb=[512]))
    yield imported("marks-shrinking", MARKS, [1]).trace("timeline", timeline(processes=2, rss_change_kb=[-64]))
    yield imported("marks-withheld", MARKS, [1])
    yield imported("marks-compared", MARKS, [1], [2]).trace("timeline", timeline(), timeline(time_step_ns=1000))
