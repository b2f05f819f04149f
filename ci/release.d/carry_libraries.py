"""carry_libraries.py PREFIX LIBRARIES COMPILER: makes an installation of Assay independent of two conda environments.

The libraries that its programs load are copied into it and found there, and the notices of all code that is not
Assay's own go into share/doc/assay/licences/.
"""
import json
import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from elf_files import CARRIED, is_guest, libraries_needed_by, linked_files, readelf

# What is compiled into the programs, and so is no file that they load. The launcher holds parts of glibc.
COMPILED_IN = ("cli11", "fmt", "libboost-headers", "nlohmann_json", "sysroot_linux")
COMPILED_IN_FROM_DEBIAN = {"libiberty-dev": "its demangler, under the GPL with a linking exception",
                           "libprotozero-dev": "its headers", "valgrind": "callgrind.h and valgrind.h"}
# The GNU licences ask that a copy tells where its source is. Version 3 of each includes the GPL by reference.
SOURCES = {"elfutils": "https://sourceware.org/elfutils/", "libgcc": "https://gcc.gnu.org/",
           "libstdcxx": "https://gcc.gnu.org/", "sysroot_linux": "https://www.gnu.org/software/libc/"}
GNU_LICENCES = ("GPL-3", "LGPL-2.1", "LGPL-3")


@dataclass(frozen=True)
class Package:
    name: str
    version: str
    licence: str
    files: frozenset[Path]
    notices: tuple[Path, ...]

    @property
    def family(self) -> str:
        """Without the architecture."""
        return self.name.removesuffix("-64").removesuffix("-aarch64")


def packages_in(environment: Path) -> list[Package]:
    packages = []
    for record in sorted(environment.glob("conda-meta/*.json")):
        facts = json.loads(record.read_text())
        files = frozenset(environment / name for name in facts["files"])
        notices = [file for file in files if file.is_relative_to(environment / "share/licenses")]
        notices += filter(Path.is_file, Path(facts["extracted_package_dir"], "info/licenses").rglob("*"))
        packages.append(Package(facts["name"], facts["version"], facts["license"], files, tuple(sorted(notices))))
    return packages


def copy_libraries(prefix: Path, libraries: Path) -> set[Path]:
    """Returns the originals."""
    (prefix / CARRIED).mkdir()
    waiting = [file for file in linked_files(prefix) if not is_guest(file, prefix)]
    originals = set()
    while waiting:
        user = waiting.pop()
        for name in libraries_needed_by(user):
            original = libraries / "lib" / name
            if original in originals or (user.parent / name).exists() and user.is_relative_to(prefix):
                continue
            if not original.exists():
                sys.exit(f"{user.name} loads {name}, which is not in {libraries}.")
            subprocess.run(["strip", "--strip-unneeded", "-o", prefix / CARRIED / name, original], check=True)
            originals.add(original)
            waiting.append(original)
    return originals


def set_search_paths(prefix: Path) -> None:
    for file in linked_files(prefix):
        if "(NEEDED)" not in readelf("--dynamic", file):
            continue
        if is_guest(file, prefix) or not libraries_needed_by(file):
            options = ["--remove-rpath"]
        else:
            # RPATH, unlike RUNPATH, comes before an LD_LIBRARY_PATH that is meant for the workload.
            carried = os.path.relpath(prefix / CARRIED, file.parent)
            options = ["--force-rpath", "--set-rpath", f"$ORIGIN/{carried}:$ORIGIN"]
        subprocess.run(["patchelf", *options, file], check=True)


def write_notices(folder: Path, packages: list[Package]) -> None:
    lines = ["Beside its own code, this copy of Assay holds the following, as conda-forge or Debian built it.",
             f"The folder of each name has its notices. The shared libraries are in {CARRIED},",
             "where you may replace them. assay-launcher is linked statically with the sysroot's C library;",
             "build Assay from its source to link it with another.", ""]
    for package in packages:
        if not package.notices:
            sys.exit(f"The package {package.name} has no licence text to pass on.")
        if "GPL" in package.licence and " OR " not in package.licence and package.family not in SOURCES:
            sys.exit(f"The package {package.name} is under {package.licence}: add its source to SOURCES.")
        (folder / package.name).mkdir(parents=True)
        for notice in package.notices:
            shutil.copyfile(notice, folder / package.name / notice.name)
        source = f"; source: {SOURCES[package.family]}" if package.family in SOURCES else ""
        lines.append(f"{package.name} {package.version}: {package.licence}{source}")
    for name, part in COMPILED_IN_FROM_DEBIAN.items():
        (folder / name).mkdir()
        shutil.copyfile(f"/usr/share/doc/{name}/copyright", folder / name / "copyright")
        lines.append(f"{name}: {part}")
    for name in GNU_LICENCES:
        shutil.copyfile(f"/usr/share/common-licenses/{name}", folder / name)
    (folder / "NOTICE").write_text("\n".join(lines) + "\n")


def main() -> None:
    prefix, libraries, compiler = (Path(argument).resolve() for argument in sys.argv[1:])
    originals = copy_libraries(prefix, libraries)
    set_search_paths(prefix)
    used = [package for package in packages_in(libraries) if package.files & originals or package.family in COMPILED_IN]
    used += [package for package in packages_in(compiler) if package.family in COMPILED_IN]
    write_notices(prefix / "share/doc/assay/licences", used)


if __name__ == "__main__":
    main()
