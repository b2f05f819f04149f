"""Restarted and unbroken loops, first calls, and what a benchmark library says of itself."""
import copy

from .case import MS, REFERENCE, SUBJECT, compare, fine, run, scale, solo


def benchmark(name, ratio=1, pairings=fine("lockstep", 20), **how):
    return compare(name, ratio, pairings, timing="turns", turns=4, **how)


def checked(case, *ratios):
    """Gives it an unbroken check for each ratio to what its restarted loops read."""
    checks = [copy.deepcopy(case.log["pairs"][1]) for _ in ratios]
    for check, ratio in zip(checks, ratios):
        scale(check[SUBJECT], ratio)
    return case.logs(loops="restarted", unbroken_checks=checks)


def callable_with_first_calls(name, baseline_ns, candidate_ns):
    case = benchmark(name).logs(loops="unbroken").add(workload={"kind": "callable", "case": "step"})
    return case.set(REFERENCE, first_call_ns=baseline_ns).set(SUBJECT, first_call_ns=candidate_ns)


def cases():
    yield checked(benchmark("checked"), 1)
    yield checked(benchmark("checked-slower", 1.2), 1, 1)
    yield checked(benchmark("unchecked"))
    yield checked(benchmark("check-disagrees"), 1.5, 1.5)
    yield benchmark("calls-differ", 1.5, fine("duet", 20)).logs(
        loops="unbroken", abandoned_restarts={"restarted_ns": 10_000, "unbroken_ns": 25_000}).set(library_ns=30_000)
    yield callable_with_first_calls("slow-first-call", 150 * MS, 150 * MS)
    yield callable_with_first_calls("first-call-grew", 10 * MS, 900 * MS)
    yield compare("manual-time", 1, solo(12), timing="library", turns=1).logs(
        manually_timed=True, address_randomisation=False)
    yield compare("catch2-alone", 1, solo(12), timing="library", turns=1).add(workload={"kind": "catch2"})
    yield benchmark("nanobench", 1, fine("duet", 20)).logs(loops="unbroken").add(workload={"kind": "nanobench"})
    yield run("tail-of-batches", 12, timing="turns").plan(budgets=["p99<1ms"])
    for library in "google_benchmark", "catch2", "nanobench":
        yield compare(f"whole-{library}").add(workload={"self_calibrating": library})
