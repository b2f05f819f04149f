#!/usr/bin/python3
"""Makes many kinds of change to one project, and holds what --only-affected skips against what each change affects.

That is known by construction, and checked against what the tests print in a plain build. Fails if a test is wrongly
skipped, or an edited function is wrongly called run or unrun.
"""
import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from affected_changes import CHANGES, TESTS, copy_project


class Checkout:
    def __init__(self, folder: Path, cmake_options: list[str]) -> None:
        self.folder = folder
        self.source = folder / "source"
        self.build = folder / "build"
        self.runs = 0
        copy_project(self.source)
        self.run("git", "init", "--quiet")
        self.run("git", "add", "--all")
        self.run("git", "-c", "user.name=bench", "-c", "user.email=bench@example.org", "commit", "-qm", "Start")
        self.run("cmake", "-B", self.build, "-G", "Ninja", "-DCMAKE_BUILD_TYPE=Release", *cmake_options)

    def run(self, *command: str | Path) -> str:
        return subprocess.run(command, cwd=self.source, check=True, text=True, stdout=subprocess.PIPE).stdout

    def reset(self) -> None:
        self.run("git", "checkout", "--quiet", ".")
        self.run("git", "clean", "--quiet", "--force")

    def printed(self) -> dict[str, str]:
        self.run("cmake", "--build", self.build)
        self.run("ctest", "--test-dir", self.build)
        log = (self.build / "Testing/Temporary/LastTest.log").read_text()
        return dict(re.findall(r"Test: (\w+)\n.*?Output:\n-+\n(.*?)<end of output>", log, re.DOTALL))

    def gate(self, assay: Path, options: list[str]) -> dict[str, Any]:
        self.runs += 1
        out = self.folder / f"evidence-{self.runs}"
        mark = self.folder / "warm"
        mark.unlink(missing_ok=True)
        result = subprocess.run(
            [assay, "compare", "--against", "HEAD", "-B", self.build, "--tests", ".", "--only-affected", "--pairs", "2",
             "--warmups", "0", "--profile", "none", "--out", out, *options],
            text=True, capture_output=True,
            env={**os.environ, "XDG_CACHE_HOME": str(self.folder / "cache"), "WARM_MARK": str(mark)})
        suites = list(out.rglob("suite.json"))
        if not suites:
            raise RuntimeError(result.stdout + result.stderr)
        suite: dict[str, Any] = json.loads(suites[0].read_text())
        return suite


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--assay", type=Path, default=Path(__file__).resolve().parents[2] / "build" / "bin" / "assay")
    parser.add_argument("--only", default="", help="a regex of the changes' names")
    parser.add_argument("--cmake", action="append", default=[],
                        help="an option, as in --cmake=-DCMAKE_CXX_COMPILER=clang++")
    parser.add_argument("--as-built", action="store_true")
    options = parser.parse_args()
    wrong = needless = misnamed = affected = 0
    changes = [change for change in CHANGES if re.search(options.only, change.name)]
    with tempfile.TemporaryDirectory() as folder:
        checkout = Checkout(Path(folder), options.cmake)
        before = checkout.printed()
        if set(before) != TESTS:
            raise RuntimeError(f"the project's tests are not the expected ones: {set(before) ^ TESTS}")
        for change in changes:
            checkout.reset()
            change.apply(checkout.source)
            differing = {name for name, text in checkout.printed().items() if text != before[name]}
            if differing - change.affected:
                raise RuntimeError(f"{change.name} also changes what these print: {differing - change.affected}")
            suite = checkout.gate(options.assay.resolve(), ["--layouts", "as-built"] if options.as_built else [])
            skipped = {row["name"] for row in suite.get("unaffected", [])}
            unrun = {row["name"] for row in suite["reach"]["unrun_edits"]}
            findings = {"WRONGLY SKIPPED": skipped & change.affected, "needless": TESTS - skipped - change.affected,
                        "MISNAMED": unrun ^ change.unrun if suite["reach"]["untraced"] == 0 else set()}
            print(f"{change.name:36} {len(change.affected):2} affected  " + "  ".join(
                f"{word}: {' '.join(sorted(names)) if len(names) < 6 else len(names)}"
                for word, names in findings.items() if names), flush=True)
            affected += len(change.affected)
            wrong += len(findings["WRONGLY SKIPPED"])
            needless += len(findings["needless"])
            misnamed += len(findings["MISNAMED"])
    print(f"{len(changes)} changes, {len(TESTS)} tests: wrongly skipped {wrong} of {affected} affected, "
          f"needlessly measured {needless} of {len(changes) * len(TESTS) - affected} unaffected, "
          f"{misnamed} edited functions misnamed")
    return 1 if wrong or misnamed else 0


if __name__ == "__main__":
    sys.exit(main())
