#!/usr/bin/python3
"""Gates the cases of neighbours.cpp, whose truth is known, with --jobs 1 and with more jobs.

Cases called same_* are identical in both arms. Those called slower_* do 5% more arithmetic, 10% more loads, or outgrow
a cache. The sweeps and streams among them are there to disturb their neighbours.

Target: with several jobs, no false alarm and no slowdown that passes.
"""
import statistics
import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from typing import Any

from generated_project import HERE, GeneratedProject, Outcome, argument_parser


def print_row(kind: str, records: list[dict[str, Any]]) -> None:
    count = Outcome(records, 0).count
    changes = [100 * (record["comparison"]["ratio"]["estimate"] - 1) for record in records]
    print(f"{kind:16}{count('pass'):5}{count('regression'):11}{count('inconclusive'):13}"
          f"{sum('jobs' in record['host'] for record in records):8}"
          f"{sum(record['comparison']['pairing'] == 'alternate' for record in records):11}"
          f"{statistics.median(changes):+9.2f}% ({min(changes):+.2f} to {max(changes):+.2f})")


def main() -> int:
    parser = argument_parser(__doc__)
    parser.add_argument("--copies", type=int, default=10, help="of each of the 7 kinds of case")
    parser.add_argument("--jobs", type=int, nargs="+", default=[1, 2])
    parser.add_argument("--filter", default=".", help="selects kinds of case")
    parser.add_argument("--time", default="10s", help="for each case")
    options = parser.parse_args()
    wrong = 0
    with tempfile.TemporaryDirectory() as folder:
        project = GeneratedProject(Path(folder), options.assay, {"main.cpp": (HERE / "neighbours.cpp").read_text()})
        program = f"{project.make()} {options.copies}"
        for jobs in options.jobs:
            outcome = project.compare("--jobs", str(jobs), "--time", options.time, "--filter", options.filter,
                                      "--profile", "none", f"{program} reference", f"{program} candidate")
            kinds = defaultdict(list)
            for record in outcome.records:
                kinds[record["workload"]["name"].split("/")[0]].append(record)
            print(f"--jobs {jobs}, {outcome.seconds:.0f} s")
            print(f"{'':16} pass regression inconclusive  shared alternated   change")
            for kind, records in kinds.items():
                print_row(kind, records)
                if jobs > 1:
                    wrong += Outcome(records, 0).count("regression" if kind.startswith("same") else "pass")
    print(f"{wrong} wrong verdicts with several jobs")
    return 1 if wrong else 0


if __name__ == "__main__":
    sys.exit(main())
