"""Each statistic, of commands and of turns: holding, exceeded, undecided and not measured."""
from .case import MIB, compare, run

STATISTICS = ["median", "mean", "max", "p90", "p99.9", "wall_time", "cpu_time"]


def limits(*values):
    return [f"{statistic}<{value}" for statistic in STATISTICS for value in values]


def cases():
    memory = {"peak_rss_bytes": [5 * MIB, 6 * MIB]}
    yield run("command", 70, noise=0.02).plan(
        budgets=[*limits("1s", "10ms", "50ms"), "peak_rss<1GiB", "peak_rss<=1MiB", "median>=1ms", "median>1s"]
    ).set(**memory)
    yield run("command-holds", 14).plan(budgets=["median<60ms"])
    yield run("command-few", 2).plan(budgets=limits("1s"))
    yield run("turns", 20, timing="turns", noise=0.02).plan(budgets=limits("1ms", "1us", "10us")).logs(
        loops="unbroken")
    yield run("turns-few", 2, timing="turns").plan(budgets=limits("1ms"))
    yield run("single-calls", 70, timing="turns", calls=4, turns=1).batches(1, [9000, 9500, 10_000, 11_500]).add(
        workload={"kind": "callable", "case": "step"}).plan(budgets=limits("11us", "1ms", "1us")).set(
        failed_checks=0).logs(loops="unbroken")
    yield run("counts", 3, timing="library", turns=1).values("counter:hits", [12], [12]).plan(
        budgets=["counter:hits<=12", "counter:hits<12", "counter:hits>=12", "counter:absent<1", "peak_rss<1GiB"])
    for timing in "process", "turns":
        yield run(f"not-measured-{timing}", 0, timing=timing).logs(ending="time_up").plan(budgets=limits("1s"))
    yield compare("gate-passes-budget-fails").plan(budgets=["max<10ms"])
