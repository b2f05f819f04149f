"""check_needs.py PREFIX: fails if an installation needs more of a machine than docs/install.md says."""
import re
import sys
from pathlib import Path

from elf_files import CARRIED, is_guest, libraries_needed_by, linked_files, readelf

Version = tuple[int, ...]
GLIBC: dict[str, Version] = {"GLIBC": (2, 28)}
GCC_8: dict[str, Version] = {"GLIBCXX": (3, 4, 25), "CXXABI": (1, 3, 11), "GCC": (7, 0, 0)}
GCC_9: dict[str, Version] = {**GCC_8, "GLIBCXX": (3, 4, 26), "CXXABI": (1, 3, 12)}
CXX_RUNTIME = {"libstdc++.so.6", "libgcc_s.so.1"}
SEARCH_PATH = re.compile(r"\(R(?:UN)?PATH\).*\[(.*)\]")
SYMBOL = re.compile(r"^ *\d+: \S+ +\S+ \S+ +(\S+) +\S+ +(\S+) ([^@\s]+)(?:@+([A-Z]+)_([\d.]+))?", re.MULTILINE)


def parsed(version: str) -> Version:
    return tuple(map(int, version.split(".")))


def versions_asked_by(file: Path) -> dict[str, tuple[str, Version]]:
    return {name: (family, parsed(version))
            for _, section, name, family, version in SYMBOL.findall(readelf("--dyn-syms", file))
            if section == "UND" and family}


def first_versions_in(library: Path) -> dict[str, tuple[str, Version]]:
    defined = [(name, (family, parsed(version)))
               for _, section, name, family, version in SYMBOL.findall(readelf("--dyn-syms", library))
               if section != "UND" and family]
    return dict(sorted(defined, reverse=True))


def versions_asked_by_archive(archive: Path, known: dict[str, tuple[str, Version]]) -> dict[str, tuple[str, Version]]:
    """Its symbols have no versions yet, so each gets the first that offered it."""
    symbols = SYMBOL.findall(readelf("--syms", archive))
    undefined = {name for binding, section, name, *_ in symbols if section == "UND" and binding != "WEAK"}
    undefined -= {name for _, section, name, *_ in symbols if section != "UND"}
    return {name: known[name] for name in undefined & known.keys()}


def too_new(asked: dict[str, tuple[str, Version]], limits: dict[str, Version]) -> list[str]:
    return [f"{name} of {family} {'.'.join(map(str, version))}" for name, (family, version) in sorted(asked.items())
            if family in limits and version > limits[family]]


def faults_of(prefix: Path) -> list[str]:
    faults = []
    for file in linked_files(prefix):
        guest = is_guest(file, prefix)
        beside = {each.name for folder in (prefix / CARRIED, file.parent) for each in folder.glob("*")}
        needs = sorted(libraries_needed_by(file) - (CXX_RUNTIME if guest else beside))
        needs += too_new(versions_asked_by(file), GLIBC | GCC_8 if guest else GLIBC)
        needs += [f"the folder {folder}" for paths in SEARCH_PATH.findall(readelf("--dynamic", file))
                  for folder in paths.split(":") if not folder.startswith("$ORIGIN")]
        faults += [f"{file.relative_to(prefix)} needs {need}" for need in needs]

    known = first_versions_in(prefix / CARRIED / "libstdc++.so.6")
    for archive in sorted(prefix.glob("lib/assay/*.a")):
        # Before GCC 9, std::filesystem was a library of its own, with another ABI.
        limits = GCC_9 if archive.name == "libassay_timeline.a" else GCC_8
        faults += [f"{archive.relative_to(prefix)} needs {need}"
                   for need in too_new(versions_asked_by_archive(archive, known), limits)]
    return faults


if __name__ == "__main__":
    sys.exit("\n".join(faults_of(Path(sys.argv[1]))) or 0)
