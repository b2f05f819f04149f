#!/usr/bin/python3
"""How often does an edit that only moves code raise an alarm, with a stable layout and without?"""
import tempfile
from pathlib import Path

from generated_project import GeneratedProject, Outcome, argument_parser, kernel_sources, unrelated_source

KINDS = 8


def summary(outcomes: list[Outcome]) -> str:
    records = [record for outcome in outcomes for record in outcome.records]
    changes = [abs(record["comparison"]["ratio"]["estimate"] - 1) for record in records]
    alarmed = sum(outcome.count("regression") > 0 for outcome in outcomes)
    verdicts = ", ".join(f"{sum(outcome.count(verdict) for outcome in outcomes)} {verdict}"
                         for verdict in ("regression", "inconclusive", "pass"))
    return (f"{alarmed} of {len(outcomes)} edits raised an alarm; of {len(records)} cases, {verdicts}; "
            f"{sum(change > 0.02 for change in changes)} read over 2% either way, "
            f"the largest {100 * max(changes):.1f}%")


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--edits", type=int, default=5)
    parser.add_argument("--only", choices=["default", "stable"], help="measure one of the two layouts")
    options = parser.parse_args()
    for layout in [options.only] if options.only else ["default", "stable"]:
        flags = ["--profile", "none", "--time", "3s"] + (["--stable-layout"] if layout == "stable" else [])
        with tempfile.TemporaryDirectory() as folder:
            project = GeneratedProject(Path(folder), options.assay, kernel_sources(KINDS))
            outcomes = []
            for edit in range(1, options.edits + 1):
                project.write({"unrelated.cpp": unrelated_source(3 * edit)})
                outcomes.append(project.gate(*flags))
        print(f"{layout} layout: {summary(outcomes)}", flush=True)


if __name__ == "__main__":
    main()
