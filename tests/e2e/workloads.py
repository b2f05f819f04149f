"""The workloads of tests/runner/programs, and shorthands for measuring them."""
import hashlib
import shlex
import time
from pathlib import Path

from driver import BUILD, read_valid

PROGRAMS = BUILD / "tests" / "runner"
CHORE = PROGRAMS / "chore"
CALLABLES = PROGRAMS / "callables"
PLAIN_CALLABLES = PROGRAMS / "plain_callables"
BENCHMARKS = PROGRAMS / "benchmarks"
HABITS = PROGRAMS / "habits"
HOOKED_BENCHMARKS = PROGRAMS / "hooked_benchmarks"

UNPROFILED = ("--profile", "none")
ONE_PAIR = ("--pairs", 1, *UNPROFILED)
# Enough pairs for an interval even if a pair or two are upset.
ENOUGH_PAIRS = ("--pairs", 20, *UNPROFILED)
# For a change so large that load can only delay its verdict.
UNTIL_DECIDED = ("--time", "5m", *UNPROFILED)
# Any verdict of a comparison that ran to its end.
COMPLETED = (0, 1, 4)


def line(*words):
    """A command line, as `assay compare` takes it."""
    return shlex.join(map(str, words))


def shell(script):
    return line("sh", "-c", script)


def observations(assay):
    return read_valid(assay.record_folder() / "observations.json")


def suite(assay):
    (only,) = assay.out.rglob("suite.json")
    return read_valid(only)


def by_name(assay):
    return {record["workload"]["name"]: record for record in assay.records()}


def shard_of(name, count):
    """The documented rule, written again here."""
    return int(hashlib.sha256(name.encode()).hexdigest()[:16], 16) % count + 1


def logged(name="log"):
    return Path(name).read_text().splitlines()


def wait_until(condition):
    """The limit only turns a hang into a failure."""
    give_up_at = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < give_up_at
        time.sleep(0.01)
