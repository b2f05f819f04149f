"""Records that 0.1 passes although it should not. They must go on verifying once the rules are corrected."""
from .case import MIB, SUBJECT, compare, fine, run, scale, solo


def one_in(count, factor):
    return lambda process, index: scale(process, factor if index % count == count - 1 else 1)


def cases():
    # Short turns never reach the iterations in which a benchmark's state has grown, and the solo pairs say so in vain.
    yield compare("lockstep-benchmark", 1, fine("lockstep"), timing="turns", turns=4).each(
        one_in(1, 2), SUBJECT, "alternate")
    yield compare("slow-mode-seen", 1, solo(60)).each(one_in(60, 2), SUBJECT)
    yield run("mean-hides-a-process", 30, call_ns=5_500_000).each(one_in(10, 36)).plan(budgets=["mean<12ms"])
    yield run("peak-rss-hides-a-process", 48).set(peak_rss_bytes=[2 * MIB] * 3 + [120 * MIB]).plan(
        budgets=["peak_rss<50MiB"])
    # One call in each of the last batches takes 400 µs, and the others 1 µs.
    yield run("batches-hide-a-call", 12, timing="turns", call_ns=25_937, calls=32, turns=1).batches(
        8, [8000, 8000, 407_000, 407_000]).add(workload={"kind": "callable", "case": "tail"}).plan(
        budgets=["max<200us", "p99<100us"])
