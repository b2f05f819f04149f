"""What the ELF files of an installation load and call, as readelf tells it."""
import os
import re
import subprocess
from pathlib import Path

GLIBC = re.compile(r"(ld-linux.*|lib(c|dl|m|pthread|rt|util))\.so\.\d+")
CARRIED = Path("lib/assay/libraries")


def readelf(option: str, file: Path) -> str:
    return subprocess.run(["readelf", "--wide", option, file], check=True, capture_output=True, text=True,
                          env={**os.environ, "LC_ALL": "C"}).stdout


def starts_with(file: Path, magic: bytes) -> bool:
    with file.open("rb") as content:
        return content.read(len(magic)) == magic


def linked_files(prefix: Path) -> list[Path]:
    """Programs and shared libraries."""
    return sorted(file for file in prefix.rglob("*") if file.is_file() and starts_with(file, b"\x7fELF"))


def libraries_needed_by(file: Path) -> set[str]:
    """Other than glibc's."""
    return {name for name in re.findall(r"\(NEEDED\).*\[(.*)\]", readelf("--dynamic", file))
            if not GLIBC.fullmatch(name)}


def is_guest(file: Path, prefix: Path) -> bool:
    """Whether it goes into users' programs, where it has to get along with their own C++ library."""
    return file.parent == prefix / "lib/assay" and file.suffix in (".a", ".so")
