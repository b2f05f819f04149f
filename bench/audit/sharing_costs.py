#!/usr/bin/python3
"""Measures what evidence costs its reader: verifying a large bundle, and opening a large HTML report.

It needs a build with tests (ASSAY_TEST_BUILD, or ./build), whose helpers make the evidence. Inputs are kept in
--folder, so a second run only measures.
"""
import argparse
import hashlib
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
import zlib
from pathlib import Path
from typing import Any, Callable

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "tests" / "e2e"))
from browser import start_browser  # type: ignore[import]  # noqa: E402
from driver import ASSAY  # type: ignore[import]  # noqa: E402
from made_up_evidence import comparison, profiled_run, store  # type: ignore[import]  # noqa: E402

RawFiles = dict[str, Any]
Stacks = dict[tuple[str, ...], float]


def run(*command: object) -> None:
    subprocess.run([str(word) for word in command], check=True, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)


def random_stacks(count: int, rng: random.Random) -> Stacks:
    """A call tree in which each new stack branches off an earlier one."""
    stacks: list[tuple[str, ...]] = [("main",)]
    while len(stacks) < count:
        caller = rng.choice(stacks)[:24]
        stacks.append(
            caller + tuple(f"codec::Stage<{rng.randrange(count // 4)}>::run()" for _ in range(rng.randint(1, 3)))
        )
    return {stack: rng.paretovariate(1.5) / count for stack in stacks}


def gate_case() -> RawFiles:
    """All JSON: a lockstep comparison with many turns, and two profiles."""
    files: RawFiles = comparison(pairs=200, turns=50, call_ns=10_000, stacks=random_stacks(4000, random.Random(1)))
    return files


def leb128(value: int) -> bytes:
    return bytes([value]) if value < 0x80 else bytes([value & 0x7F | 0x80]) + leb128(value >> 7)


def callable_case() -> RawFiles:
    """Mostly binary: the times of 600,000 calls."""
    rng = random.Random(1)
    files: RawFiles = profiled_run()
    pairs = files["observations.json"]["paired_execution"]["pairs"]
    for pair in pairs:
        pair["reference"]["batch_size"] = 1
    times = (
        leb128(30_000) + b"".join(leb128(round(rng.lognormvariate(11.5, 0.2))) for _ in range(30_000)) for _ in pairs
    )
    return {**files, "calls.bin": b"assay.calls/1\n" + b"".join(times)}


def make_bundle(bundle: Path, make_case: Callable[[], RawFiles], megabytes: int) -> None:
    """Deflate sees one file at a time, so copies of a case compress, and verify, as distinct cases would."""
    with tempfile.TemporaryDirectory(dir=bundle.parent) as scratch:
        case = store(Path(scratch) / "one", [make_case()]) / "run-1" / "decode"
        packed_bytes = sum(len(zlib.compress(file.read_bytes())) for file in case.iterdir())
        for number in range(-(-megabytes * 10**6 // packed_bytes)):
            shutil.copytree(case, Path(scratch) / "all" / str(number), copy_function=os.link)
        run(ASSAY, "pack", "--all", Path(scratch) / "all", "--output", bundle)


def timed(action: Callable[[], None]) -> tuple[float, float]:
    """Wall and CPU seconds."""
    before = os.times()
    start = time.perf_counter()
    action()
    after = os.times()
    return time.perf_counter() - start, sum(after[:4]) - sum(before[:4])


def measure_bundle(bundle: Path) -> None:
    with tempfile.TemporaryDirectory(dir=bundle.parent) as scratch:

        def unpack_and_hash() -> None:
            run("unzip", "-q", bundle, "-d", scratch)
            for file in Path(scratch).rglob("*.*"):
                if file.is_file():
                    hashlib.sha256(file.read_bytes())

        peer = timed(unpack_and_hash)
        content = sum(file.stat().st_size for file in Path(scratch).rglob("*") if file.is_file())
    ours = timed(lambda: run(ASSAY, "verify", bundle))
    print(
        f"{bundle.stem}: {bundle.stat().st_size / 1e6:.0f} MB packed, {content / 1e6:.0f} MB unpacked; "
        f"unzip and SHA-256 {peer[0]:.2f} s, verify {ours[0]:.2f} s: {ours[0] / peer[0]:.2f}x (at most 3x); "
        f"in CPU time {ours[1] / peer[1]:.2f}x"
    )


def make_report(report: Path, cases: int) -> None:
    """One case in ten has changed, and so has two profiles."""
    rng = random.Random(1)
    suite = [
        comparison(
            f"BM_decode/{number}",
            1.1 if number % 10 == 0 else 1.0,
            seed=number,
            stacks=random_stacks(300, rng) if number % 10 == 0 else None,
        )
        for number in range(cases)
    ]
    with tempfile.TemporaryDirectory(dir=report.parent) as scratch:
        run(ASSAY, "report", store(Path(scratch), suite), "--output", report)


def measure_report(report: Path) -> None:
    painted = "requestAnimationFrame(() => setTimeout(() => arguments[0](performance.now())))"
    times_ms = []
    with start_browser() as browser:
        for _ in range(5):
            browser.get("about:blank")
            browser.get(report.as_uri())
            times_ms.append(browser.execute_async_script(painted))
            assert browser.execute_script("return document.querySelector('.frame') !== null")
    print(
        f"{report.stem}: {report.stat().st_size / 1e6:.1f} MB; from navigation to a painted page "
        f"{statistics.median(times_ms):.0f} ms, at worst {max(times_ms):.0f} ms of 5 (at most 2000 ms)"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folder", type=Path, default=ASSAY.parents[1] / "sharing-costs")
    parser.add_argument("--megabytes", type=int, default=100)
    parser.add_argument("--cases", type=int, default=1000)
    parser.add_argument("--prepare-only", action="store_true", help="make the inputs and stop")
    arguments = parser.parse_args()
    folder = arguments.folder.resolve()
    folder.mkdir(parents=True, exist_ok=True)

    bundles = {folder / f"{make.__name__}-{arguments.megabytes}.zip": make for make in (gate_case, callable_case)}
    report = folder / f"report-{arguments.cases}.html"
    for bundle, make in bundles.items():
        if not bundle.exists():
            make_bundle(bundle, make, arguments.megabytes)
    if not report.exists():
        make_report(report, arguments.cases)
    if arguments.prepare_only:
        return
    for bundle in bundles:
        measure_bundle(bundle)
    measure_report(report)


if __name__ == "__main__":
    main()
