"""compile_apart.py BUILD: checks that each C++ source of a build with ASSAY_UNITY=OFF compiles by itself.

It generates no code, and links nothing.
"""
import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from clang_tidy import AS_IN_GCC, flags_of
from precompiled import with_precompiled_headers

CLANG = "clang++"


def compiles(source: Path, flags: list[str]) -> bool:
    result = subprocess.run([CLANG, "-w", "-fsyntax-only", *flags, source], capture_output=True, text=True,
                            errors="replace")
    print(result.stderr, end="", flush=True)
    return result.returncode == 0


def main() -> int:
    entries = json.loads(Path(sys.argv[1], "compile_commands.json").read_text())
    sources = {Path(entry["file"]): AS_IN_GCC + flags_of(entry["command"])
               for entry in entries if entry["file"].endswith(".cpp")}
    with (ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool,
          with_precompiled_headers(CLANG, sources, pool) as jobs):
        passed = all(list(pool.map(compiles, jobs, jobs.values())))
    print(f"{'Each' if passed else 'Not each'} of {len(sources)} sources compiles by itself.")
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
