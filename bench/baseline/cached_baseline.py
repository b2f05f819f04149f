#!/usr/bin/python3
"""What does a cached baseline add to a comparison of the same two programs? Target: under 1 s."""
import shlex
import statistics
import sys
import tempfile
from pathlib import Path

from generated_project import GeneratedProject, argument_parser, kernel_sources

BRIEF = ("--filter", "hash", "--pairs", "1", "--profile", "none", "--layouts", "as-built")


def main() -> int:
    parser = argument_parser(__doc__)
    parser.add_argument("--sources", type=int, default=100, help="further source files in the project")
    parser.add_argument("--runs", type=int, default=7)
    options = parser.parse_args()
    parts = {f"part_{number}.cpp": f"int part_{number}() {{ return {number}; }}\n" for number in range(options.sources)}
    with tempfile.TemporaryDirectory() as folder:
        project = GeneratedProject(Path(folder), options.assay, {**kernel_sources(8), **parts})
        candidate = project.make()
        cold = project.gate(*BRIEF).seconds
        (baseline,) = Path(folder).glob("cache/assay/baselines/*/build/bench")
        programs = [shlex.quote(str(program)) for program in (baseline, candidate)]
        added = [project.gate(*BRIEF).seconds - project.compare(*BRIEF, *programs).seconds
                 for _ in range(options.runs)]
    print(f"first comparison {cold:.1f} s; the cached baseline adds {statistics.median(added):.2f} s "
          f"(median of {options.runs}, at most {max(added):.2f} s; target: under 1 s)")
    return 0 if statistics.median(added) < 1 else 1


if __name__ == "__main__":
    sys.exit(main())
