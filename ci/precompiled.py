"""Precompiled headers for the checks that read many sources with Clang, which would spend most of their time on a few
headers. Sources that include the same ones of those share one. It holds nothing that they do not include, and so hides
no missing include."""
import functools
import subprocess
import tempfile
from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from check_links import INCLUDE, PUBLIC_HEADERS

ROOT = Path(__file__).resolve().parents[1]
SLOW_HEADERS = ("evidence/record/record.hpp", "evidence/observation/observations.hpp", "gtest/gtest.h", "fmt/format.h",
                "filesystem", "chrono", "string")
FEWEST_TO_SHARE = 3
FlagsOfSources = dict[Path, list[str]]


@dataclass(frozen=True)
class Prefix:
    flags: tuple[str, ...]
    headers: tuple[str, ...]


@functools.cache
def included_by(file: Path) -> frozenset[str]:
    """Directly, or through our own files."""
    names = {match[1] for line in file.read_text().splitlines() if (match := INCLUDE.match(line))}
    ours = {base / name for name in names for base in (ROOT, ROOT / PUBLIC_HEADERS) if (base / name).is_file()}
    return frozenset(names.union(*map(included_by, ours)))


def prefix_of(source: Path, flags: list[str]) -> Prefix:
    return Prefix(tuple(flag for flag in flags if flag.startswith(("-std=", "-fsized"))),
                  tuple(name for name in SLOW_HEADERS if name in included_by(source)))


def precompile(clang: str, prefix: Prefix, header: Path) -> list[str]:
    header.write_text("".join(f"#include <{name}>\n" for name in prefix.headers))
    subprocess.run([clang, "-w", *prefix.flags, f"-I{ROOT}", "-fpch-instantiate-templates", header,
                    "-o", f"{header}.pch"], check=True)
    return ["-include-pch", f"{header}.pch"]


@contextmanager
def with_precompiled_headers(clang: str, sources: FlagsOfSources, pool: Executor) -> Iterator[FlagsOfSources]:
    """The same sources in the same order, with flags that hold while the context lasts."""
    prefixes = {source: prefix_of(source, flags) for source, flags in sources.items()}
    wanted = list(prefixes.values())
    with tempfile.TemporaryDirectory() as folder:
        shared = {prefix: pool.submit(precompile, clang, prefix, Path(folder, f"{number}.hpp"))
                  for number, prefix in enumerate(set(wanted))
                  if prefix.headers and wanted.count(prefix) >= FEWEST_TO_SHARE}
        yield {source: (shared[prefix].result() if prefix in shared else []) + sources[source]
               for source, prefix in prefixes.items()}
