#!/usr/bin/python3
"""Gates 200 Google Benchmark cases with --only-affected. Every time includes the builds.

Targets: a commit that five cases reach takes 90 s the first time and 25 s on the next push. A commit that changes no
machine code takes 10 s, even if no case was ever traced.
"""
import json
import shutil
import sys
import tempfile
from pathlib import Path

from generated_project import GeneratedProject, argument_parser, kernel_sources

REACHED = 5
KINDS = 8  # of kernel, which the cases take in turn
HASH = "  std::uint64_t state = Case;\n"


def with_seed(kernels: str, seed: int) -> str:
    """Edits the first five instances of one kernel, and leaves their speed as it is."""
    return kernels.replace(HASH, f"  std::uint64_t state = Case < {REACHED * KINDS} ? Case + {seed} : Case;\n")


def main() -> int:
    parser = argument_parser(__doc__)
    parser.add_argument("--cases", type=int, default=200)
    options = parser.parse_args()
    sources = kernel_sources(options.cases)
    kernels = sources["kernels.cpp"]
    is_met = True
    with tempfile.TemporaryDirectory() as folder:
        project = GeneratedProject(Path(folder), options.assay, sources)

        def row(title: str, files: dict[str, str], reached: int, target_s: int) -> None:
            nonlocal is_met
            project.write(files)
            outcome = project.gate("--only-affected")
            suite = json.loads(next((project.folder / f"evidence-{project.runs}").rglob("suite.json")).read_text())
            measured = sorted(record["workload"]["name"] for record in outcome.records)
            if measured != sorted(f"hash/{KINDS * index}" for index in range(reached)):
                raise RuntimeError(f"{title}: measured {measured}")
            bases = sorted({case["basis"] for case in suite["unaffected"]})
            print(f"{title}: {outcome.seconds:.1f} s (target {target_s} s); {outcome.count('pass')} of {reached} pass, "
                  f"{len(suite['unaffected'])} unaffected by {' and '.join(bases)}", flush=True)
            is_met &= outcome.seconds <= target_s

        row("first time, empty cache", {"kernels.cpp": with_seed(kernels, 1)}, REACHED, 90)
        row("next push", {"kernels.cpp": with_seed(kernels, 2)}, REACHED, 25)
        project.commit()
        row("next push, on a later baseline", {"kernels.cpp": with_seed(kernels, 3)}, REACHED, 25)
        shutil.rmtree(project.folder / "cache/assay/baselines/reach")
        row("no machine code changed", {"kernels.cpp": with_seed(kernels, 2) + "// A comment.\n"}, 0, 10)
    return 0 if is_met else 1


if __name__ == "__main__":
    sys.exit(main())
