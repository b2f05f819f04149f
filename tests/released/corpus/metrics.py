"""Metrics other than wall time, but for those of the heap and the timeline."""
from .case import MIB, REFERENCE, SUBJECT, compare, solo


def gate(name, metric, reference, subject, pairs=12, key=None, **how):
    case = compare(name, 1, solo(pairs), noise=0, **how).plan(metric=metric)
    return case.values(key or metric, reference, subject)


def cases():
    library = {"timing": "library", "turns": 1}
    yield compare("cpu-time", 1.25).plan(metric="cpu_time").set(system_ns=1000)
    yield compare("peak-rss").plan(metric="peak_rss").set(REFERENCE, peak_rss_bytes=8 * MIB).set(
        SUBJECT, peak_rss_bytes=[9 * MIB, 9 * MIB + 4096])
    yield gate("manual-time", "manual_time", [500, 501], [450, 452], **library)
    yield gate("instructions-valgrind", "instructions", [2_000_000], [2_020_000], 3).logs(
        instruction_counter="valgrind").plan(budgets=["instructions<3e6", "median<1s"])
    yield gate("instructions-hardware", "instructions", [3e9, 3e9 + 2], [3.3e9, 3.3e9 + 2]).logs(
        instruction_counter="hardware")
    yield gate("throughput", "counter:items_per_second", [1000, 1002], [900, 901], **library)
    yield gate("exact-difference", "counter:misses", [0], [3], 3, **library)
    yield gate("difference", "output:drift (-?\\d+)", [-10, -11], [-14, -13, -15], 16, key="output")
    yield gate("difference-higher-is-better", "output:score (-?\\d+)", [-10, -11], [-14, -13, -15], 16,
               key="output").plan(higher_is_better=True, budgets=["output>-20"])
    yield gate("difference-stalls", "output:drift (-?\\d+)", [-10], [-12] * 20 + [200], 30, key="output")
