#!/usr/bin/python3
"""Times the first configure and build of a small project that gets this checkout's HEAD through FetchContent.

No compiler cache is used, and the build is held to two cores. Exits with 1 if it takes longer than the target.
"""
import argparse
import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
TARGET_S = 180
CORES = 2


def timed(step: str, *command: str | Path, check: bool = True) -> float:
    started = time.monotonic()
    subprocess.run(command, check=check, stdout=subprocess.DEVNULL)
    seconds = time.monotonic() - started
    print(f"{step:10} {seconds:6.1f} s", flush=True)
    return seconds


def print_slowest_steps(log: Path) -> None:
    rows = [line.split("\t") for line in log.read_text().splitlines()[1:]]
    steps = sorted(((int(row[1]) - int(row[0])) / 1000, row[3]) for row in rows)
    for seconds, output in reversed(steps[-10:]):
        print(f"  {seconds:5.1f} s  {output}")


def measure(folder: Path, build_type: str) -> float:
    repository, build = folder / "assay.git", folder / "build"
    subprocess.run(["git", "init", "--quiet", "--bare", "--initial-branch=main", repository], check=True)
    subprocess.run(["git", "-C", ROOT, "push", "--quiet", repository, "HEAD:refs/heads/main"], check=True)
    seconds = timed("configure", "cmake", "-S", ROOT / "tests/consumers/gated", "-B", build, "-G", "Ninja",
                    f"-DCMAKE_BUILD_TYPE={build_type}", f"-DASSAY_URL={repository.as_uri()}")
    seconds += timed("build", "cmake", "--build", build)
    timed("no change", "cmake", "--build", build)
    print_slowest_steps(build / "_deps/assay-build/program/.ninja_log")
    return seconds


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build-type", default="Release", help="the project's")
    parser.add_argument("--keep", type=Path, help="a new folder to build in, which is left behind")
    arguments = parser.parse_args()
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:CORES])
    os.environ.update(CMAKE_BUILD_PARALLEL_LEVEL=str(CORES), CCACHE_DISABLE="1")
    os.environ.pop("CMAKE_CXX_COMPILER_LAUNCHER", None)

    with tempfile.TemporaryDirectory() as scratch:
        if arguments.keep:
            arguments.keep.mkdir(parents=True)
        seconds = measure((arguments.keep or Path(scratch)).resolve(), arguments.build_type)
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    print(f"total {seconds:.0f} s, {seconds / TARGET_S:.2f} of the target's {TARGET_S} s; "
          f"{usage.ru_utime + usage.ru_stime:.0f} s of CPU; largest process {usage.ru_maxrss / 1024:.0f} MiB")
    return 0 if seconds <= TARGET_S else 1


if __name__ == "__main__":
    sys.exit(main())
