"""check_links.py SOURCE BUILD: holds what each folder includes against what its CMakeLists.txt links.

A file belongs to the nearest folder with a CMakeLists.txt. Under evidence/ and harness/, a folder links exactly the
parts and libraries whose headers its files include. Every folder's CMakeLists.txt starts with a comment.
"""
import os
import re
import sys
from dataclasses import dataclass, field
from pathlib import Path
from typing import Iterator

CHECKED = (Path("evidence"), Path("harness"))
GUEST = Path("harness/guest")
PUBLIC_HEADERS = GUEST / "include"
# A folder, and the only one that its files may include from.
FENCES = {Path("evidence"): Path("evidence"), GUEST: GUEST}
# A library's target, and how the names of its headers start.
LIBRARIES = {
    "Boost::headers": ("boost/",),
    "CLI11::CLI11": ("CLI/",),
    "EXPAT::EXPAT": ("expat.h",),
    "OpenSSL::Crypto": ("openssl/",),
    "ZLIB::ZLIB": ("zlib.h",),
    "assay_dep::libdw": ("elfutils/", "dwarf.h", "gelf.h", "libelf.h"),
    "assay_dep::libiberty": ("libiberty/",),
    "assay_dep::libzip": ("zip.h",),
    "assay_dep::protozero": ("protozero/",),
    "fmt::fmt": ("fmt/",),
    "nlohmann_json::nlohmann_json": ("nlohmann/",),
}
# Error's constructor takes one of fmt's format strings, so fmt belongs to the interface of evidence/base.
PASSED_ON_BY = {"fmt::fmt": "assay_base"}
INCLUDE = re.compile(r'\s*#\s*include\s*[<"]([^>"]+)[>"]')


@dataclass
class Folder:
    targets: set[str] = field(default_factory=set)
    links: set[str] = field(default_factory=set)


@dataclass(frozen=True)
class Include:
    file: Path
    line: int
    name: str

    def __str__(self) -> str:
        return f"{self.file}:{self.line}: includes {self.name}"


class Layout:
    def __init__(self, source: Path, links: Path) -> None:
        self.source = source
        self.folders: dict[Path, Folder] = {}
        for row in links.read_text().splitlines():
            path, *names = row.split("\t")
            folder = self.folders.setdefault(Path(path), Folder())
            folder.targets.update(names[:1])
            folder.links.update(names[1:])

    def owner(self, file: Path) -> Path:
        return next(parent for parent in file.parents if parent in self.folders)

    def includes(self, folder: Path) -> Iterator[Include]:
        for path in sorted((self.source / folder).rglob("*")):
            file = path.relative_to(self.source)
            if file.suffix in (".c", ".cpp", ".h", ".hpp") and self.owner(file) == folder:
                for number, line in enumerate(path.read_text().splitlines(), 1):
                    if match := INCLUDE.match(line):
                        yield Include(file, number, match[1])

    def header(self, include: Include) -> Path | None:
        """None if it is not one of ours."""
        places = (Path(os.path.normpath(base / include.name)) for base in (include.file.parent, Path(), PUBLIC_HEADERS))
        return next((place for place in places if (self.source / place).is_file()), None)

    def providers(self, include: Include) -> set[str] | None:
        """The targets that each allow it. None for the system's own headers."""
        if header := self.header(include):
            return self.folders[self.owner(header)].targets
        library = next((name for name, starts in LIBRARIES.items() if include.name.startswith(starts)), None)
        return {library, PASSED_ON_BY.get(library, library)} if library else None


def fence_faults(layout: Layout, include: Include) -> Iterator[str]:
    header = layout.header(include)
    for inside, allowed in FENCES.items():
        if header and include.file.is_relative_to(inside) and not header.is_relative_to(allowed):
            yield f"{include}, but {inside} includes only from {allowed}"
    if not header and include.file.is_relative_to(GUEST) and layout.providers(include):
        yield f"{include}, but a guest uses no library"


def link_faults(layout: Layout, path: Path) -> Iterator[str]:
    folder = layout.folders[path]
    needed = set(folder.targets)
    for include in layout.includes(path):
        yield from fence_faults(layout, include)
        header, providers = layout.header(include), layout.providers(include)
        if providers is None or (header and layout.owner(header) == path):
            continue
        if not providers & (folder.links | needed):
            wanted = " or ".join(sorted(providers)) or "a target for it"
            yield f"{include}, but {path}/CMakeLists.txt does not link {wanted}"
        needed |= providers
    known = set(LIBRARIES).union(*(each.targets for each in layout.folders.values()))
    for link in sorted(folder.links & known - needed):
        yield f"{path}/CMakeLists.txt: links {link}, but no file here includes a header of it"


def faults(layout: Layout) -> Iterator[str]:
    for path in sorted(layout.folders):
        if not re.match(r"# *\w", (layout.source / path / "CMakeLists.txt").read_text()):
            yield f"{path}/CMakeLists.txt:1: does not start with a comment that says what the folder is for"
        if any(path.is_relative_to(top) for top in CHECKED):
            yield from link_faults(layout, path)


def main() -> int:
    source, build = map(Path, sys.argv[1:])
    found = list(faults(Layout(source, build / "links.tsv")))
    for fault in found:
        print(fault)
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
