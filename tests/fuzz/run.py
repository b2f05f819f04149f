#!/usr/bin/python3
"""Fuzzes each parser with libFuzzer, AddressSanitizer and UndefinedBehaviorSanitizer.

Needs clang, libclang-rt-dev and an ordinary build with tests, which makes the seeds. The corpus is kept in
build-fuzz/, so a run carries on from the last. A finding is saved there too, and ends the run.
"""
import argparse
import json
import os
import subprocess
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "e2e"))
from driver import ASSAY, SOURCE  # noqa: E402
from made_up_evidence import comparison, failed_run, profiled_run, store  # noqa: E402
from test_import import GBENCH_ODDITIES, hyperfine_results  # noqa: E402

FOLDER = SOURCE / "build-fuzz"
TARGETS = ["json", "import", "record", "observations", "bundle", "envelope", "words"]
FLAGS = (
    "-O1 -gline-tables-only -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS"
)


def run(*command):
    subprocess.run(list(map(str, command)), check=True, stdout=subprocess.DEVNULL)


def build():
    run(
        "cmake",
        "-S",
        SOURCE,
        "-B",
        FOLDER,
        "-G",
        "Ninja",
        "-DCMAKE_BUILD_TYPE=Fuzz",
        "-DCMAKE_CXX_COMPILER=clang++",
        f"-DCMAKE_CXX_FLAGS={FLAGS}",
        "-DASSAY_BUILD_BENCH=OFF",
    )
    subprocess.run(["cmake", "--build", FOLDER, "--target", "assay_fuzz"], check=True)


def joined(files):
    return b"".join(
        b"\n==> %s\n%s" % (name.encode(), content if isinstance(content, bytes) else json.dumps(content).encode())
        for name, content in files.items()
    )


def callable_run():
    files = profiled_run("callable", pairs=2)
    for pair in files["observations.json"]["paired_execution"]["pairs"]:
        pair["reference"]["batch_size"] = 1
    return {**files, "calls.bin": b"assay.calls/1\n" + b"\x03\x10\x80\x01\x20" * 2}


def make_seeds():
    cases = [comparison(pairs=4, turns=2), profiled_run("run", pairs=10), callable_run(), failed_run()]
    evidence = store(FOLDER / "evidence", cases)
    run("openssl", "genpkey", "-algorithm", "ed25519", "-out", FOLDER / "key.pem")
    run(ASSAY, "sign", evidence, "--key", FOLDER / "key.pem")
    run(ASSAY, "pack", evidence / "run-1" / "crash", "--output", FOLDER / "one.zip")
    run(ASSAY, "pack", evidence, "--without-traces", "--output", FOLDER / "all.zip")
    records = [path.read_bytes() for name in ("record.json", "suite.json") for path in evidence.rglob(name)]
    results = [GBENCH_ODDITIES, json.dumps(hyperfine_results({"a": [1, 2, 3], "b": [4]})).encode()]
    seeds = {
        "json": results + records,
        "import": results,
        "record": records,
        "observations": list(map(joined, cases)),
        "bundle": [path.read_bytes() for path in FOLDER.glob("*.zip")],
        "envelope": [path.read_bytes() for path in evidence.glob("signature-*")],
        "words": [b'a \'b c\' "d\\"" e\\ f', b"p99<20ms", b"peak_rss<200MiB", b"output:([0-9]+)", b"1.5%"],
    }
    for target, inputs in seeds.items():
        (FOLDER / "corpus" / target).mkdir(parents=True)
        for number, content in enumerate(inputs):
            (FOLDER / "corpus" / target / f"seed-{number}").write_bytes(content)


def fuzz(target, seconds):
    before = os.times()
    result = subprocess.run(
        [
            FOLDER / "tests/fuzz/assay_fuzz",
            FOLDER / "corpus" / target,
            f"-max_total_time={seconds}",
            "-timeout=25",
            f"-artifact_prefix={FOLDER}/{target}-",
        ],
        capture_output=True,
        text=True,
        errors="replace",
        env={**os.environ, "ASSAY_FUZZ_TARGET": target, "ASSAY_FUZZ_KEY": str(FOLDER / "key.pem")},
    )
    after = os.times()
    if result.returncode != 0:
        sys.exit(f"{target}: a finding\n{result.stderr[-6000:]}")
    cpu_seconds = after.children_user + after.children_system - before.children_user - before.children_system
    print(f"{target}: {cpu_seconds:.0f} CPU seconds, no finding. {result.stderr.splitlines()[-1]}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("targets", nargs="*", default=TARGETS, help=", ".join(TARGETS))
    parser.add_argument("--seconds", type=int, default=600, help="for each target (600)")
    parser.add_argument("--no-build", action="store_true", help="use the fuzzer as it was last built")
    arguments = parser.parse_args()
    if not arguments.no_build:
        build()
    if not (FOLDER / "corpus").exists():
        make_seeds()
    for target in arguments.targets:
        fuzz(target, arguments.seconds)


if __name__ == "__main__":
    main()
