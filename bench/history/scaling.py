#!/usr/bin/python3
"""Measures `assay history` on 10,000 records against 1,000, as many workloads and as one long chain.

It needs a build with tests (ASSAY_TEST_BUILD, or ./build), whose helpers make the evidence. Inputs are kept in
--folder, so a second run only measures.
"""
import argparse
import json
import random
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "tests" / "e2e"))
from driver import ASSAY  # type: ignore[import]  # noqa: E402
from made_up_evidence import comparison, store  # type: ignore[import]  # noqa: E402

SIZES = (1_000, 10_000)


def make_evidence(folder: Path, records: int, workloads: int) -> None:
    """Copies of one real record under other names and commits. History reads no raw file, so those are empty."""
    with tempfile.TemporaryDirectory() as scratch:
        record = json.loads(next(store(Path(scratch), [comparison(ratio=1.004)]).rglob("record.json")).read_text())
    artifacts = record["artifacts"]
    for number in range(records):
        commit, workload = divmod(number, workloads)
        record["workload"]["name"] = f"BM_decode/{workload}"
        record["identity"].update(source_commit=f"{commit + 1:040x}", baseline_commit=f"{commit:040x}")
        case = folder / f"run-{commit}" / str(workload)
        case.mkdir(parents=True)
        for artifact in artifacts:
            artifact["sha256"] = f"{number:064x}"
            (case / artifact["path"]).touch()
        (case / "record.json").write_text(json.dumps(record, indent=2))


def seconds(folder: Path, form: str) -> float:
    start = time.perf_counter()
    subprocess.run([ASSAY, "history", folder, "--all-commits", "--format", form], check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start


def measure(title: str, folders: dict[int, Path], form: str, rounds: int) -> None:
    """The sizes alternate in random order, so that both meet the same moods of the machine."""
    times: dict[int, list[float]] = {size: [] for size in SIZES}
    for _ in range(rounds):
        for size in random.sample(SIZES, len(SIZES)):
            times[size].append(seconds(folders[size], form))
    small, large = (times[size] for size in SIZES)
    ratios = [b / a for a, b in zip(small, large)]
    print(f"{title}, {form}: {statistics.median(small):.2f} s and {statistics.median(large):.2f} s; "
          f"{statistics.median(ratios):.1f}x (from {min(ratios):.1f} to {max(ratios):.1f}; at most 12x)")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folder", type=Path, default=ASSAY.parents[1] / "history-scaling")
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--prepare-only", action="store_true", help="make the inputs and stop")
    arguments = parser.parse_args()
    for title, workloads in (("50 workloads", 50), ("one chain", 1)):
        folders = {size: arguments.folder / f"{workloads}-{size}" for size in SIZES}
        for size, folder in folders.items():
            if not folder.exists():
                make_evidence(folder, size, workloads)
        for form in () if arguments.prepare_only else ("text", "html"):
            measure(title, folders, form, arguments.rounds)


if __name__ == "__main__":
    main()
