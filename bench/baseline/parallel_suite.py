#!/usr/bin/python3
"""Gates 200 cases with --jobs and default settings, after a harmless edit to the set-up that all of them run.

Target: with --jobs 2, at least 95% pass and none is a regression, within 300 s with the builds.
"""
import sys
import tempfile
from pathlib import Path

from generated_project import GeneratedProject, argument_parser, kernel_sources

TIME_LIMIT_S = 300


def main() -> int:
    parser = argument_parser(__doc__)
    parser.add_argument("--cases", type=int, default=200)
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--only-affected", action="store_true", help="first find out that every case is affected")
    options = parser.parse_args()
    sources = kernel_sources(options.cases)
    set_up = "Words words(1024);"
    edited = sources["kernels.cpp"].replace(set_up, f"{set_up}\n  benchmark::DoNotOptimize(words);")
    with tempfile.TemporaryDirectory() as folder:
        project = GeneratedProject(Path(folder), options.assay, sources)
        project.write({"kernels.cpp": edited})
        outcome = project.gate("--jobs", str(options.jobs), *(["--only-affected"] if options.only_affected else []))

    for record in outcome.records:
        if record["build"]["code_sha256"] == record["baseline_build"]["code_sha256"]:
            raise RuntimeError("the two programs were meant to differ")
        if record["verdict"] != "pass":
            print(f"{record['workload']['name']}: {record['verdict']}, {record['comparison']['ratio']['estimate']:.3f}")
    passed, regressed = outcome.count("pass"), outcome.count("regression")
    shared = sum("jobs" in record["host"] for record in outcome.records)
    print(f"--jobs {options.jobs}, {len(outcome.records)} cases, {shared} beside others: {passed} pass, "
          f"{regressed} regression, {outcome.count('inconclusive')} inconclusive, "
          f"in {outcome.seconds:.0f} s with the builds")
    return 0 if passed >= 0.95 * options.cases and regressed == 0 and outcome.seconds <= TIME_LIMIT_S else 1


if __name__ == "__main__":
    sys.exit(main())
