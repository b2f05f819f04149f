#!/usr/bin/python3
"""Times a small project from nothing to its first verdict, with Assay's archive taken through FetchContent.

The project is configured and built, and ctest gates a slowdown against main, with an empty cache and no compiler cache.
Exits with 1 if it takes longer than the target, or if a case is not a regression.
"""
import argparse
import hashlib
import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from cold_build import CORES, ROOT, timed

TARGET_S = 30


def slowed_project(folder: Path) -> Path:
    source = Path(shutil.copytree(ROOT / "tests/consumers/gated", folder / "project"))
    git = ["git", "-C", str(source), "-c", "user.name=Bench", "-c", "user.email=bench@example.invalid"]
    for step in ["init", "--quiet", "--initial-branch=main"], ["add", "--all"], ["commit", "--quiet", "-m", "Begin"]:
        subprocess.run(git + step, check=True)
    search = source / "search.cpp"
    search.write_text(search.read_text().replace("kHalving = true", "kHalving = false"))
    return source


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("archive", type=Path, help="as ci/release wrote it")
    archive = parser.parse_args().archive.resolve()
    with tempfile.TemporaryDirectory() as scratch:
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:CORES])
        os.environ.update(CMAKE_BUILD_PARALLEL_LEVEL=str(CORES), CCACHE_DISABLE="1", XDG_CACHE_HOME=scratch,
                          ASSAY_BASELINE="main")
        build = Path(scratch, "build")
        seconds = timed("configure", "cmake", "-S", slowed_project(Path(scratch)), "-B", build, "-G", "Ninja",
                        "-DCMAKE_BUILD_TYPE=Release", f"-DASSAY_URL={archive.as_uri()}",
                        f"-DASSAY_SHA256={hashlib.sha256(archive.read_bytes()).hexdigest()}")
        seconds += timed("build", "cmake", "--build", build)
        seconds += timed("gate", "ctest", "--test-dir", build, "-L", "perf", check=False)
        verdicts = [json.loads(file.read_text())["verdict"] for file in build.glob("assay-evidence/**/record.json")]
    print(f"total {seconds:.1f} s, {seconds / TARGET_S:.2f} of the target's {TARGET_S} s; verdicts: {verdicts}")
    return 0 if seconds <= TARGET_S and set(verdicts) == {"regression"} else 1


if __name__ == "__main__":
    sys.exit(main())
