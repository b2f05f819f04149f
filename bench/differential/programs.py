"""Compiles the programs that run generated cases. They are no CMake targets, since each Assay needs its own copy."""
import hashlib
import os
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

from cases import Kind

HERE = Path(__file__).resolve().parent
Programs = dict[Kind, Path]


@dataclass
class Subject:
    """An Assay under test."""
    assay: Path
    build: Path
    name: str  # changes when Assay is rebuilt differently
    programs: Programs


def compile_to(output: Path, *words: str | Path) -> Path:
    subprocess.run([os.environ.get("CXX", "c++"), "-std=c++20", "-O2", "-Wall", "-Wextra", "-Wshadow", "-Werror",
                    "-pthread", "-o", output, *words], check=True)
    return output


def plain_programs(folder: Path) -> Programs:
    """Those that hold nothing of Assay."""
    habits = compile_to(folder / "habits.o", "-r", HERE / "habits.cpp", HERE / "team.cpp")
    return {"gbench": compile_to(folder / "gbench", HERE / "gbench.cpp", habits, "-lbenchmark"),
            "command": compile_to(folder / "command", HERE / "command.cpp", habits)}


def newest(folder: Path, pattern: str) -> Path:
    found = list(folder.rglob(pattern))
    if not found:
        raise SystemExit(f"{folder} holds no {pattern}")
    return max(found, key=lambda path: path.stat().st_mtime)


def subject(assay: Path, build: Path, plain: Programs, folder: Path) -> Subject:
    """Adds callables that use this build's header and library to the `plain_programs` in `folder`."""
    cache = build / "CMakeCache.txt"
    source = re.search(r"^Assay_SOURCE_DIR:\w+=(.*)$", cache.read_text(), re.MULTILINE) if cache.exists() else None
    if not source or not assay.is_file():
        raise SystemExit(f"{assay} and {build} are not Assay and its build folder")
    headers = newest(Path(source[1], "harness"), "assay/workload.hpp").parents[1]
    library = newest(build / "harness", "libassay_callables.a")
    parts = [assay, library, *sorted(path for path in (build / "lib").rglob("*.so"))]
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in parts)).hexdigest()[:8]
    callables = compile_to(folder / f"callable-{digest}", "-I", headers, HERE / "callable.cpp", folder / "habits.o",
                           library, "-ldl")
    return Subject(assay, build, f"{assay}@{digest}", plain | {"callable": callables})
