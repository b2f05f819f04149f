"""check_type_names.py ROOT: fails if two files give one name to different types of a namespace.

Neither the compiler nor the linker reports that. The linker keeps one type's inline members for both, and the program
crashes far from the cause. The sources have to be formatted: a namespace's own types then start in the first column.
"""
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

OPENS_NAMESPACE = re.compile(r"namespace ?([\w:]*) \{$")
CLOSES_NAMESPACE = re.compile(r"\}  // namespace")
DEFINES_TYPE = re.compile(r"(?:struct|class|union|enum class) (\w+)(?: final)? [:{]")


def types_with_linkage(file: Path) -> Iterator[str]:
    namespaces: list[str] = []
    for line in file.read_text().splitlines():
        if opened := OPENS_NAMESPACE.match(line):
            namespaces.append(opened[1])
        elif CLOSES_NAMESPACE.match(line):
            del namespaces[-1:]
        elif (defined := DEFINES_TYPE.match(line)) and all(namespaces):
            yield "::".join([*namespaces, defined[1]])


def main() -> int:
    root = Path(sys.argv[1])
    files: dict[str, set[str]] = defaultdict(set)
    for file in [*root.glob("evidence/**/*.[ch]pp"), *root.glob("harness/**/*.[ch]pp")]:
        for name in types_with_linkage(file):
            files[name].add(str(file.relative_to(root)))
    clashes = {name: places for name, places in files.items() if len(places) > 1}
    for name, places in sorted(clashes.items()):
        print(f"{name} is defined in {' and '.join(sorted(places))}", file=sys.stderr)
    return 1 if clashes else 0


if __name__ == "__main__":
    sys.exit(main())
