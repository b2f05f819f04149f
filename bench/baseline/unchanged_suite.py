#!/usr/bin/python3
"""Gates 200 unchanged cases in two separately built programs, in one of which a function in front of them has grown.

Target: at least 95% pass and none is a regression, within 10 minutes.
"""
import sys
import tempfile
from pathlib import Path

from generated_project import GeneratedProject, argument_parser, kernel_sources, unrelated_source

TIME_LIMIT_S = 600
SUITE_SECONDS_PER_CASE = 2.7  # leaves a minute of the limit for the builds


def main() -> int:
    parser = argument_parser(__doc__)
    parser.add_argument("--cases", type=int, default=200)
    parser.add_argument("--layout", choices=["matched", "stable"], default="matched")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        project = GeneratedProject(Path(folder), options.assay, kernel_sources(options.cases))
        project.write({"unrelated.cpp": unrelated_source(25)})
        outcome = project.gate("--suite-time", f"{SUITE_SECONDS_PER_CASE * options.cases}s",
                               *(["--stable-layout"] if options.layout == "stable" else []))

    for record in outcome.records:
        if record["build"]["code_sha256"] == record["baseline_build"]["code_sha256"]:
            raise RuntimeError("the two programs were meant to differ")
        if record["verdict"] != "pass":
            print(f"{record['workload']['name']}: {record['verdict']}, {record['comparison']['ratio']['estimate']:.3f}")
    passed, regressed = outcome.count("pass"), outcome.count("regression")
    print(f"{options.layout} layout, {len(outcome.records)} cases: {passed} pass, {regressed} regression, "
          f"{outcome.count('inconclusive')} inconclusive, in {outcome.seconds:.0f} s with the builds")
    return 0 if passed >= 0.95 * options.cases and regressed == 0 and outcome.seconds <= TIME_LIMIT_S else 1


if __name__ == "__main__":
    sys.exit(main())
