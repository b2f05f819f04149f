"""compile_apart.py BUILD: checks that each C++ source of a build with ASSAY_UNITY=OFF compiles by itself.

It generates no code, and links nothing. Most of the time would go to a few headers, so sources that include the same
ones of them share a precompiled header. It holds nothing that they do not include, and so hides no missing include.
"""
import functools
import json
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from check_links import INCLUDE, PUBLIC_HEADERS
from clang_tidy import ROOT, flags_of

SLOW_HEADERS = ("evidence/record/record.hpp", "evidence/observation/observations.hpp", "fmt/format.h", "filesystem",
                "chrono", "string")
FEWEST_TO_SHARE = 3
CLANG = ["clang++", "-w", "-fsized-deallocation"]


@dataclass(frozen=True)
class Prefix:
    standard: tuple[str, ...]
    headers: tuple[str, ...]


@functools.cache
def included_by(file: Path) -> frozenset[str]:
    """Directly, or through our own headers."""
    names = {match[1] for line in file.read_text().splitlines() if (match := INCLUDE.match(line))}
    ours = [base / name for name in names for base in (ROOT, ROOT / PUBLIC_HEADERS) if (base / name).is_file()]
    return frozenset(names.union(*map(included_by, ours)))


def succeeds(command: list[str]) -> bool:
    result = subprocess.run(command, capture_output=True, text=True, errors="replace")
    print(result.stderr, end="", flush=True)
    return result.returncode == 0


def check_group(prefix: Prefix, sources: dict[Path, list[str]]) -> bool:
    with tempfile.TemporaryDirectory() as folder:
        shared = []
        if prefix.headers and len(sources) >= FEWEST_TO_SHARE:
            header = Path(folder, "prefix.hpp")
            header.write_text("".join(f"#include <{name}>\n" for name in prefix.headers))
            shared = ["-include-pch", f"{header}.pch"]
            if not succeeds([*CLANG, *prefix.standard, f"-I{ROOT}", "-fpch-instantiate-templates", str(header),
                             "-o", f"{header}.pch"]):
                return False
        return all([succeeds([*CLANG, "-fsyntax-only", *shared, *flags, str(source)])
                    for source, flags in sources.items()])


def main() -> int:
    entries = json.loads(Path(sys.argv[1], "compile_commands.json").read_text())
    sources = {Path(entry["file"]): flags_of(entry["command"]) for entry in entries if entry["file"].endswith(".cpp")}
    groups: dict[Prefix, dict[Path, list[str]]] = {}
    for source, flags in sources.items():
        prefix = Prefix(tuple(flag for flag in flags if flag.startswith("-std=")),
                        tuple(name for name in SLOW_HEADERS if name in included_by(source)))
        groups.setdefault(prefix, {})[source] = flags
    largest_first = sorted(groups, key=lambda prefix: -len(groups[prefix]))
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        passed = all(list(pool.map(lambda prefix: check_group(prefix, groups[prefix]), largest_first)))
    print(f"{'Each' if passed else 'Not each'} of {len(sources)} sources compiles by itself.")
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
