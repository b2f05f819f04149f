#!/usr/bin/python3
"""Measures the project's examples, and makes the manual's pictures from their HTML pages.

It needs a build with the targets assay_package and sort_bench, and the packages of bench/packages/pictures.txt.
Run it on an idle machine. Evidence is kept in --folder, so a second run only draws; delete a
picture's folder there to measure it again.
"""
import argparse
import base64
import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Callable

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT / "tests" / "e2e"))
from browser import Page, set_colour_scheme, start_browser  # type: ignore[import]  # noqa: E402

EVIDENCE = "assay-evidence"


@dataclass(frozen=True)
class Study:
    """The commands of one picture, which run in a folder of its own."""

    build: Path
    folder: Path

    def run(self, *command: object, exit_codes: tuple[int, ...] = (0,)) -> None:
        # Assay is found on the PATH, so that the commands on the pages name no folder.
        environment = {**os.environ, "ASSAY_BASELINE_CACHE": str(self.folder.parent / "cache"),
                       "PATH": f"{self.build / 'bin'}:{os.environ['PATH']}"}
        done = subprocess.run([str(word) for word in command], cwd=self.folder, env=environment, text=True,
                              stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        if done.returncode not in exit_codes:
            sys.exit(f"{command[0]} exited with {done.returncode}:\n{done.stdout}")

    def assay(self, *words: object, exit_codes: tuple[int, ...] = (0,)) -> None:
        self.run("assay", *words, exit_codes=exit_codes)

    def commit(self, subject: str) -> None:
        self.run("git", "-c", "user.name=Example", "-c", "user.email=example@example.invalid", "-c",
                 "commit.gpgsign=false", "commit", "--quiet", "--no-verify", "--all", "--message", subject)

    def start_project(self, source: Path, *options: str) -> None:
        shutil.copytree(source, self.folder, dirs_exist_ok=True)
        (self.folder / ".gitignore").write_text("/build\n")
        self.run("git", "init", "--quiet", "--initial-branch=main")
        self.run("git", "add", ".")
        self.commit("Start")
        self.run("cmake", "-S", ".", "-B", "build", "-G", "Ninja", "-DCMAKE_BUILD_TYPE=RelWithDebInfo", *options)


def measure_regression(study: Study) -> None:
    study.start_project(ROOT / "docs" / "example")
    study.run("git", "apply", "check_text.patch")
    study.commit("Reject NUL bytes")
    study.assay("compare", "--against", "HEAD~1", "-B", "build", "--target", "codec_bench", "--gbench", exit_codes=(1,))


def measure_drift(study: Study) -> None:
    """Each commit hashes another hundredth of the packet a second time."""
    prefix = study.folder.parent / "prefix"
    study.run("cmake", "--install", study.build, "--prefix", prefix)
    study.start_project(ROOT / "bench" / "examples" / "gate", f"-DCMAKE_PREFIX_PATH={prefix}")
    study.run("git", "apply", "slowdown.patch")
    source = study.folder / "packet_perf.cpp"
    patched = source.read_text()
    for percent in range(1, 9):
        source.write_text(patched.replace("packet.size() / 20", f"packet.size() * {percent} / 100"))
        study.commit(f"Check the first {percent}% of each packet twice")
        study.assay("compare", "--against", "HEAD~1", "-B", "build", "--target", "packet_perf", "--profile", "none",
                    "--time", "4s", exit_codes=(0, 1, 4))


def measure_sweep(study: Study) -> None:
    shutil.copy(study.build / "bench" / "examples" / "sort_bench", study.folder)
    study.assay("rank", "--gbench", "--", "./sort_bench", exit_codes=(0, 4))


def measure_causal(study: Study) -> None:
    shutil.copytree(study.build / "lib" / "assay" / "truth", study.folder, dirs_exist_ok=True)
    study.assay("run", "--profile", "causal", "--time", "20s", "--name", "global-lock", "--", "./assay_truth",
                "global-lock", "base", 500)


@dataclass(frozen=True)
class Picture:
    measure: Callable[[Study], None]
    subcommand: str
    first: str  # selectors of the first and the last element that it shows
    last: str


PICTURES = {
    "report": Picture(measure_regression, "report", "header", "[data-view=next]"),
    "history": Picture(measure_drift, "history", "header", "article .card"),
    "sweep": Picture(measure_sweep, "report", ".sweep", ".sweep"),
    "causal": Picture(measure_causal, "report", "[data-view=causal]", "[data-view=causal]"),
}


def draw(page: Any, file: Path, picture: Picture, output: Path) -> None:
    margin = 10
    page.load(file)
    top, bottom = page.all(picture.first)[0].rect, page.all(picture.last)[0].rect
    clip = {"x": top["x"] - margin, "y": top["y"] - margin, "width": top["width"] + 2 * margin,
            "height": bottom["y"] + bottom["height"] - top["y"] + 2 * margin, "scale": 1}
    shot = page.browser.execute_cdp_cmd("Page.captureScreenshot", {"clip": clip, "captureBeyondViewport": True})
    reduced = subprocess.run(["pngquant", "--strip", "--nofs", "--speed", "1", "128", "-"],
                             input=base64.b64decode(shot["data"]), stdout=subprocess.PIPE, check=True)
    output.write_bytes(reduced.stdout)
    print(f"{output.name}: {len(reduced.stdout) / 1000:.0f} kB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    parser.add_argument("--folder", type=Path, help="the default is BUILD/pictures")
    parser.add_argument("--only", action="append", choices=PICTURES, help="a picture; the default is all")
    arguments = parser.parse_args()
    build = arguments.build.resolve()
    folder = (arguments.folder or build / "pictures").resolve()
    studies = {name: Study(build, folder / name) for name in arguments.only or PICTURES}

    for name, study in studies.items():
        if not (study.folder / "page.html").exists():
            shutil.rmtree(study.folder, ignore_errors=True)
            study.folder.mkdir(parents=True)
            PICTURES[name].measure(study)
        study.assay(PICTURES[name].subcommand, EVIDENCE, "--output", "page.html")
    with start_browser() as browser:
        set_colour_scheme(browser, "light")
        for name, study in studies.items():
            draw(Page(browser), study.folder / "page.html", PICTURES[name], ROOT / "docs" / "images" / f"{name}.png")


if __name__ == "__main__":
    main()
