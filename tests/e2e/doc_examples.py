"""Finds the examples and the links in the manual's pages.

An example is a fenced block of sh, cmake or cpp. One that cannot run follows a line `<!-- not run: REASON -->`.
"""
import re
from dataclasses import dataclass

from driver import SOURCE

PAGES = [SOURCE / "README.md", *sorted((SOURCE / "docs").rglob("*.md"))]
LANGUAGES = {"sh", "cmake", "cpp"}
FENCED = re.compile(r"^(?: *<!-- not run: (?P<reason>.+) -->\n)?(?P<indent> *)```(?P<language>\w*)\n"
                    r"(?P<text>(?:.*\n)*?)(?P=indent)```$", re.MULTILINE)
LOOKS_LIKE_CODE = r"(?:\w+=\S+ )*(?:assay [a-z]+ |ctest |cmake -|cpack |assay_\w+\(|find_package\(|#include )"


@dataclass
class Example:
    place: str
    language: str
    text: str
    reason_not_run: str | None


def examples_in(name, page):
    return [Example(f"{name}:{page.count(chr(10), 0, block.start('language')) + 1}", block["language"],
                    block["text"], block["reason"])
            for block in FENCED.finditer(page) if block["language"] in LANGUAGES]


def overlooked_code(page):
    """Commands in indented blocks, or in fences of no language, which would escape the tests."""
    plain_fences = "".join(block["text"] for block in FENCED.finditer(page) if not block["language"])
    return (re.findall(rf"^ {{4,}}({LOOKS_LIKE_CODE}.*)", FENCED.sub("", page), re.MULTILINE)
            + re.findall(rf"^ *({LOOKS_LIKE_CODE}.*)", plain_fences, re.MULTILINE))


def anchors_in(page):
    """Those of its headings, as GitHub spells them."""
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")
            for heading in re.findall(r"^#+ (.+)", FENCED.sub("", page), re.MULTILINE)}


def broken_links(path):
    """Relative links of a page whose file or heading does not exist."""
    prose = re.sub(r"`[^`\n]*`", "", FENCED.sub("", path.read_text()))
    broken = []
    for link in re.findall(r"\]\((?!\w+:)([^)]+)\)", prose):
        name, _, anchor = link.partition("#")
        target = path.parent / name if name else path
        if not target.exists() or (anchor and anchor not in anchors_in(target.read_text())):
            broken.append(link)
    return broken


def runnable(language):
    """By page, in the order written."""
    found = {page.name: [example for example in examples_in(page.name, page.read_text())
                         if example.language == language and not example.reason_not_run] for page in PAGES}
    return {name: examples for name, examples in found.items() if examples}


def as_program(fragment):
    """Statements go into main. Definitions stay outside, and get the main of Assay::callables."""
    lines = [line for line in fragment.splitlines() if line.strip() != "..."]
    head = [line for line in lines if line.startswith(("#include", "namespace "))]
    body = "\n".join(line for line in lines if line not in head)
    defines = re.search(r"^(ASSAY_WORKLOAD\(|\w+ \w+\(.*\) \{)", body, re.MULTILINE)
    return "\n".join([*head, '#include "context.hpp"', body if defines else f"int main() {{\n{body}\n}}", ""])
