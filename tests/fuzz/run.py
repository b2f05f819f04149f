#!/usr/bin/python3
"""Fuzzes the parsers with libFuzzer, AddressSanitizer and UndefinedBehaviorSanitizer.

Needs clang, libclang-rt-dev and an ordinary build with tests, which makes the seeds. A target is a group of parsers,
or one. They take turns until each has had its CPU time since its last finding. The corpus, the findings and the time
spent are kept in build-fuzz/, so a run carries on from the last.
"""
import argparse
import json
import os
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from seeds import make_seeds, run

SOURCE = Path(__file__).resolve().parents[2]
FOLDER = SOURCE / "build-fuzz"
SPENT = FOLDER / "cpu-seconds.json"
# A target hands each input to every parser of its group, so those share its time.
GROUPS = {
    "documents": ["json", "import", "record", "envelope"],
    "observations": ["observations"],
    "bundle": ["bundle"],
    "small_formats": ["marks", "catch2", "words", "cmake_cache", "trace", "journal"],
}
TARGETS = {**GROUPS, **{parser: [parser] for parsers in GROUPS.values() for parser in parsers}}
FLAGS = (
    "-O1 -gline-tables-only -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS"
)


def build(jobs):
    run("cmake", "-S", SOURCE, "-B", FOLDER, "-G", "Ninja", "-DCMAKE_BUILD_TYPE=Fuzz", "-DCMAKE_CXX_COMPILER=clang++",
        f"-DCMAKE_CXX_FLAGS={FLAGS}", "-DASSAY_BUILD_BENCH=OFF")
    subprocess.run(["cmake", "--build", FOLDER, "-j", str(jobs), "--target", "assay_fuzz", "verify_only"], check=True)


def write_seeds():
    for target, inputs in make_seeds(FOLDER).items():
        (FOLDER / "corpus" / target).mkdir(parents=True)
        for number, content in enumerate(inputs):
            (FOLDER / "corpus" / target / f"seed-{number}").write_bytes(content)


def cpu_seconds_of(pid):
    """Also of a process that has ended, until it is waited for."""
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def has_ended(pid):
    return os.waitid(os.P_PID, pid, os.WEXITED | os.WNOHANG | os.WNOWAIT) is not None


def fuzz(target, seconds):
    """The CPU seconds that it got, or None after a finding."""
    parsers = TARGETS[target]
    # The target itself limits the CPU time of an input.
    options = ["-timeout=0", "-report_slow_units=1000000", f"-artifact_prefix={FOLDER}/{target}-"]
    command = [FOLDER / "tests/fuzz/assay_fuzz", *(FOLDER / "corpus" / each for each in parsers), *options]
    environment = {**os.environ, "ASSAY_FUZZ_PARSERS": ",".join(parsers), "ASSAY_FUZZ_KEY": str(FOLDER / "key.pem")}
    with open(FOLDER / f"{target}.log", "w") as log, tempfile.TemporaryDirectory() as scratch:
        fuzzer = subprocess.Popen(command, stdout=log, stderr=log, cwd=scratch, env=environment)
        while not has_ended(fuzzer.pid) and cpu_seconds_of(fuzzer.pid) < seconds:
            time.sleep(1)
        spent = cpu_seconds_of(fuzzer.pid)
        fuzzer.send_signal(signal.SIGUSR1)  # ends it after the current input
        return spent if fuzzer.wait() == 0 else None


def record_turn(target, seconds):
    spent = read_spent()
    spent[target] = 0 if seconds is None else spent[target] + seconds
    SPENT.write_text(json.dumps(spent))
    outcome = f"a finding, see {FOLDER / target}.log" if seconds is None else f"{spent[target]:.0f} CPU seconds"
    print(f"{target}: {outcome}", flush=True)


def read_spent():
    return {**dict.fromkeys(TARGETS, 0), **(json.loads(SPENT.read_text()) if SPENT.exists() else {})}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("targets", nargs="*", default=list(GROUPS), help=", ".join(TARGETS))
    parser.add_argument("--seconds", type=int, default=600, help="CPU time for each target, in all (600)")
    parser.add_argument("--turn", type=int, default=150, help="CPU seconds before the next target's turn (150)")
    parser.add_argument("--jobs", type=int, default=os.cpu_count(), help="for the build")
    parser.add_argument("--no-build", action="store_true", help="use the fuzzer as it was last built")
    arguments = parser.parse_args()
    if unknown := set(arguments.targets) - set(TARGETS):
        parser.error(f"no such target: {', '.join(unknown)}")
    if not arguments.no_build:
        build(arguments.jobs)
    if not (FOLDER / "corpus").exists():
        write_seeds()
    failed = set()
    while due := [each for each in arguments.targets if each not in failed and read_spent()[each] < arguments.seconds]:
        target = min(due, key=read_spent().get)
        seconds = fuzz(target, min(arguments.turn, max(arguments.seconds - read_spent()[target], 5)))
        record_turn(target, seconds)
        if seconds is None:
            failed.add(target)
    sys.exit(1 if failed else 0)


if __name__ == "__main__":
    main()
