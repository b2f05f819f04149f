"""`assay report --format annotate` on real profiles of a small project, and the same in the HTML report."""
import json
import os
import re

import pytest

from driver import Assay, read_valid
from git_project import LISTS, Project

BENCH = "void work(void);\nint main(void) { work(); }\n"
CODEC = """%sstatic const char* volatile api_key = "sk-made-up";
static volatile unsigned state;
static inline void step(void) { state = state * 31 + 7; }
void work(void) {
  for (int i = 0; i < 3000000; ++i) state += i;  // kept
%s
  if (!api_key) state = 0;  // </script><b>
}
"""
BEFORE = CODEC % ("", "  for (int i = 0; i < 30000000; ++i) step();  // slow")
AFTER = CODEC % ("// A comment moves every line.\n", "  for (int i = 0; i < 2000000; ++i) step();  // quick")
BRIEF = ("--pairs", "10", "--time", "1s", "--profile", "cpu")


@pytest.fixture(scope="module")
def measured(tmp_path_factory):
    """A project whose uncommitted edit was compared with its last commit."""
    folder = tmp_path_factory.mktemp("annotate")
    project = Project(folder / "project", {"CMakeLists.txt": LISTS, "bench.c": BENCH, "codec.c": BEFORE})
    project.write({"codec.c": AFTER})
    project.configure()
    variables = {**os.environ, "XDG_CACHE_HOME": str(folder / "cache"), "ASSAY_LOCK_FILE": str(folder / "lock")}
    assay = Assay(folder)
    assay(*project.against("HEAD"), *BRIEF, expect=(0, 4), env=variables)
    return project, assay


def annotated(measured, *options, **keywords):
    project, assay = measured
    return assay("report", assay.out, "--function", "work", *options, **{"cwd": project.folder, **keywords}).stdout


def row_with(text, part):
    (row,) = [line for line in text.splitlines() if part in line]
    return row


def test_a_comparison_shows_the_diff_with_the_baselines_text_from_git(measured):
    text = annotated(measured)
    assert re.search(r" \d\S* .?s +6 +- +for", row_with(text, "// slow").replace(" -", " ", 1)), text
    assert re.search(r" 7 \+ +for", row_with(text, "// quick"))
    assert re.search(r" 5 +6 +for", row_with(text, "// kept"))
    assert "inlined into work" in annotated(measured, "--function", "step")
    assert re.search(r"% +6 +for.*// slow", annotated(measured, "--arm", "baseline"))


def test_evidence_holds_no_text_unasked_and_a_report_elsewhere_finds_none(measured, tmp_path):
    project, assay = measured
    assert all(b"// kept" not in path.read_bytes() for path in assay.out.rglob("*") if path.is_file())
    assert read_valid(assay.record_folder() / "cpu-profile.json")["sources"]
    text = annotated(measured, cwd=tmp_path)
    assert "// kept" not in text and "--source" in text
    assert "// kept" in annotated(measured, "--source", project.folder, cwd=tmp_path)


def test_a_file_that_was_edited_since_is_not_shown(measured):
    project, _ = measured
    project.write({"codec.c": AFTER.replace("quick", "later")})
    try:
        text = annotated(measured)
    finally:
        project.write({"codec.c": AFTER})
    assert "// later" not in text and "In the candidate: The version" in text and "// slow" in text


def test_the_page_has_the_source_as_redacted_text_unless_told_not_to(measured):
    page = annotated(measured, "--format", "html")
    assert "// quick" in page and "</script><b>" not in page
    assert "// quick" not in annotated(measured, "--format", "html", "--no-source")


@pytest.mark.parametrize("options, message", [
    (("--format", "annotate", "--function", "no_such_function"), "Some that do: "),
    (("--format", "csv", "--function", "work"), "goes with the formats annotate and html"),
    (("--format", "annotate", "--source", "nowhere"), "is no folder"),
])
def test_bad_options_are_refused(measured, options, message):
    assert message in measured[1]("report", measured[1].out, *options, expect=2).stderr


def test_stored_source_is_redacted_disclosed_and_travels_with_the_bundle(assay, tmp_path):
    project = Project(tmp_path / "project", {"CMakeLists.txt": LISTS, "bench.c": BENCH, "codec.c": BEFORE})
    assay("run", "--store-source", "--pairs", "3", "--", project.make("-DCMAKE_C_FLAGS=-g") / "bench")
    stored = json.dumps(read_valid(assay.record_folder() / "cpu-profile.json"))
    assert "// slow" in stored and "sk-made-up" not in stored
    packed = assay("pack", assay.out, "--output", "bundle.zip")
    assert "as source code" in packed.stdout + packed.stderr
    assert re.search(r"% +6 +for.*// slow", assay("report", "bundle.zip", "--function", "work").stdout)

    assay("run", "--pairs", "3", "--out", "bare", "--", project.make("-DCMAKE_C_FLAGS=") / "bench")
    assert "Compile with -g" in assay("report", "bare", "--format", "annotate", expect=2).stderr
