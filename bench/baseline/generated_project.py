"""Makes the CMake projects in git that this folder's benchmarks gate."""
import argparse
import json
import os
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent

LISTS = """cmake_minimum_required(VERSION 3.22)
project(subject CXX)
find_package(benchmark REQUIRED)
add_executable(bench {sources})
target_link_libraries(bench PRIVATE benchmark::benchmark_main)
"""


def argument_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--assay", type=Path, default=HERE.parents[1] / "build" / "bin" / "assay")
    return parser


@dataclass
class Outcome:
    records: list[dict[str, Any]]
    seconds: float

    def count(self, verdict: str) -> int:
        return sum(record["verdict"] == verdict for record in self.records)


class GeneratedProject:
    """A Release build of one Google Benchmark program, `bench`, whose sources are linked in the order given.
    `lists` takes the place of its CMakeLists.txt."""

    def __init__(self, folder: Path, assay: Path, sources: dict[str, str], lists: str | None = None) -> None:
        self.folder = folder
        self.assay = assay.resolve()
        self.source = folder / "source"
        self.build = folder / "build"
        self.runs = 0
        self.source.mkdir()
        self.write({"CMakeLists.txt": lists or LISTS.format(sources=" ".join(sources)), **sources})
        self._run("git", "init", "--quiet")
        self.commit()
        self._run("cmake", "-B", self.build, "-G", "Ninja", "-DCMAKE_BUILD_TYPE=Release")

    def _run(self, *command: str | Path) -> None:
        subprocess.run(command, cwd=self.source, check=True, stdout=subprocess.DEVNULL)

    def write(self, files: dict[str, str]) -> None:
        """Edits the working tree, which is the candidate. The baseline stays the last commit."""
        for name, content in files.items():
            (self.source / name).write_text(content)

    def commit(self) -> None:
        self._run("git", "add", "--all")
        self._run("git", "-c", "user.name=bench", "-c", "user.email=bench@example.org", "commit", "-qm", "Change")

    def make(self) -> Path:
        self._run("cmake", "--build", self.build)
        return self.build / "bench"

    def compare(self, *arguments: str, is_benchmark: bool = True) -> Outcome:
        self.runs += 1
        out = self.folder / f"evidence-{self.runs}"
        started = time.monotonic()
        kind = ["--gbench"] if is_benchmark else []
        result = subprocess.run([str(self.assay), "compare", *kind, "--out", str(out), *arguments], text=True,
                                capture_output=True, env={**os.environ, "XDG_CACHE_HOME": str(self.folder / "cache")})
        seconds = time.monotonic() - started
        if result.returncode not in (0, 1, 4):
            raise RuntimeError(result.stdout + result.stderr)
        return Outcome([json.loads(path.read_text()) for path in sorted(out.rglob("record.json"))], seconds)

    def gate(self, *options: str) -> Outcome:
        return self.compare("--against", "HEAD", "-B", str(self.build), "--target", "bench", *options)


def kernel_sources(cases: int, statements: int = 0, rounds: int = 1) -> dict[str, str]:
    """The kernels, behind a file whose edits move them. A function of so many `statements` stands in front of them in
    their own source. Each iteration calls its kernel `rounds` times."""
    head = f"#define CASES {cases}\n#define ROUNDS {rounds}\n" + unrelated_source(statements, "in_same_source")
    return {"unrelated.cpp": unrelated_source(0), "kernels.cpp": head + (HERE / "kernels.cpp").read_text()}


def unrelated_source(statements: int, name: str = "unrelated") -> str:
    """A function that nothing calls. Each statement is about six bytes of code."""
    body = "".join(f"  *out = {number};\n" for number in range(statements))
    return f"void {name}([[maybe_unused]] volatile int* out) {{\n{body}}}\n"
