"""Runs clang-tidy over some sources, as few times as the build allows.

Most of clang-tidy's time goes to the standard headers, so a source that the build compiles as part of a unity
source is checked through it. A source that only a test compiles gets plain flags.
"""
import argparse
import functools
import json
import os
import re
import shlex
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from precompiled import ROOT, with_precompiled_headers

AS_IN_GCC = ["-fsized-deallocation"]
INCLUDES = [f"-I{ROOT}", f"-I{ROOT}/harness/guest/include"]


def sources_in(unit: Path) -> set[Path]:
    if unit.parent.name != "Unity":
        return {unit}
    return {Path(name).resolve() for name in re.findall(r'#include "(.*)"', unit.read_text())}


def flags_of(command: str) -> list[str]:
    """What shapes the source's meaning. The rest may be options that only g++ knows."""
    words = shlex.split(command)
    return [word for before, word in zip(words, words[1:])
            if word.startswith(("-I", "-D", "-std=", "-isystem")) or before == "-isystem"]


def plan(build: Path, wanted: set[Path]) -> dict[Path, list[str]]:
    entries = json.loads((build / "compile_commands.json").read_text())
    units = {(Path(entry["directory"]) / entry["file"]).resolve(): entry["command"] for entry in entries}
    jobs = {}
    for unit in sorted(units, key=lambda each: -len(sources_in(each))):
        if sources_in(unit) & wanted:
            wanted = wanted - sources_in(unit)
            jobs[unit] = [f"-working-directory={build}", *flags_of(units[unit])]
    for source in sorted(wanted):
        jobs[source] = INCLUDES + (["-std=c++20"] if source.suffix == ".cpp" else [])
    return {unit: flags if unit.suffix == ".c" else AS_IN_GCC + flags for unit, flags in jobs.items()}


def check(llvm: int, config: Path, unit: Path, flags: list[str]) -> bool:
    started = time.monotonic()
    command = [f"clang-tidy-{llvm}", "--quiet", f"--config-file={config}", str(unit), "--", *flags]
    result = subprocess.run(command, capture_output=True, text=True, errors="replace")
    print(f"clang-tidy {time.monotonic() - started:5.1f} s  {os.path.relpath(unit, ROOT)}", flush=True)
    if result.returncode != 0:
        print(result.stdout or result.stderr, flush=True)
    return result.returncode == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("sources", type=Path, nargs="+")
    parser.add_argument("--config", type=Path, default=ROOT / ".clang-tidy")
    parser.add_argument("--llvm", type=int, default=22, help="from this version on, no check walks system headers")
    arguments = parser.parse_args()
    units = plan(arguments.build.resolve(), {source.resolve() for source in arguments.sources})
    check_unit = functools.partial(check, arguments.llvm, arguments.config.resolve())
    with (ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool,
          with_precompiled_headers(f"clang++-{arguments.llvm}", units, pool) as jobs):
        return 0 if all(list(pool.map(check_unit, jobs, jobs.values()))) else 1


if __name__ == "__main__":
    sys.exit(main())
