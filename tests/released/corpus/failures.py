"""Each kind of failure, before and during an experiment, and a profiler that stopped."""
from .case import LONG_NAME, SUBJECT, Case, compare, profiled, run, solo


def failure(kind, message, arm=None, stderr=""):
    return {"kind": kind, "message": message, "arm": arm, "stderr_tail": stderr}


def failed(case, *facts):
    return (case.logs(ending="failed") if case.log else case).add(failure=failure(*facts))


def cases():
    yield failed(Case("not-started").plan(budgets=["median<1s"]), "not_started", "The program was not found.")
    yield failed(compare("exit-code", 1, []).set(SUBJECT, exit_code=3), "exit_code", "It exited with code 3.",
                 "candidate", "boom\n")
    yield failed(run("signal", 2).set(signal=[None, None, 11]), "signal", "A signal ended it.", "unprofiled")
    yield failed(run("timeout").set(cut_short=[None, True]), "timeout", "It ran for more than 300 s.")
    yield failed(run("failed-check", timing="turns").set(failed_checks=[0, 2]).add(workload={"kind": "callable"}),
                 "failed_check", "2 calls failed their check.")
    yield failed(Case("benchmark-error"), "benchmark_error", "The benchmark reported an error: no input.")
    yield failed(Case("nothing-measured"), "nothing_measured", "It timed no call.")
    yield failed(compare("output-differs", 1, solo(1)).plan(require_same_output=True).set(
        stdout=[{"bytes": 2, "sha256": digit * 64} for digit in "ab"]), "output_differs", "The outputs differ.")
    yield run("profiling-failed").add(profiling_failure=failure("timeout", "It ran for more than 300 s."))
    yield profiled("profiling-failed-loudly").set(SUBJECT, exit_code=1).add(
        profiling_failure=failure("exit_code", "It exited with code 1.", "profiled", f"first\n\x1b{LONG_NAME * 2}\n"))
