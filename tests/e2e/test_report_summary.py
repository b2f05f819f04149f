"""What the terminal and the Markdown say, and what they leave to the full report."""
import csv
import io
import re
import subprocess

import pytest

from made_up_evidence import STACKS, comparison, failed_run, profiled_run, store
from test_report import Rendered, report
from test_verify import edit

STRING = "std::__cxx11::basic_string<char, std::char_traits<char>, std::allocator<char> >"
COST = ("--metric", "output:cost ([0-9]+)", "--profile", "none")


def in_table(key, function):
    return f"dense::maps::v4_8_1::detail::table<{key}, int, dense::maps::v4_8_1::hash<{key}, void>, false>::{function}"


def case_name(number):
    return f"BM_fill<std::map<{STRING}, std::array<int, {number}> > >/4096"


LONG_STACKS = {tuple(in_table(STRING, function) for function in stack): share for stack, share in STACKS.items()}


def with_identical_arms(files):
    facts = files["observations.json"]
    facts["baseline_build"] = facts["build"]
    facts["workload"]["baseline_command"] = facts["workload"]["command"]
    return files


def test_two_hundred_cases_with_two_regressions_fit_a_screen(assay):
    passes = [comparison(case_name(number), 1.0, turns=1, stacks=None) for number in range(198)]
    store(assay.out, passes + [comparison(case_name(number), 1.2, stacks=LONG_STACKS) for number in (198, 199)])
    text = report(assay, "text")
    lines = text.splitlines()
    assert len(lines) < 40 and max(map(len, lines)) <= 100, text
    assert lines[0].startswith("regression  suite of 200 cases: 2 regression, 198 pass")
    assert [line.split()[-1] for line in lines[1:3]] == ["BM_fill‹…198…›/4096", "BM_fill‹…199…›/4096"]
    assert "198 more passed" in lines[3] and text.count("table‹…›::checksum") == 2
    assert "\nregression  BM_fill‹…199…›/4096\n" in text
    pasted = "printf '%s\\n' " + re.findall(r"^--accept (?:.*\\\n)+.*", text, re.MULTILINE)[1]
    assert subprocess.check_output(["sh", "-c", pasted], text=True) == \
        f'--accept\n"{case_name(199)}" 23% the slowdown is intended\n'
    assert report(assay, "text", "--case", "BM_fill‹…199…›/4096", "--whole-names").startswith(
        f"regression  {case_name(199)}\n")
    assert "could mean 200 cases" in assay("report", assay.out, "--case", "BM_fill‹…›/4096", expect=2).stderr


def test_a_pass_is_one_line_and_its_evidence(assay):
    (assay.folder / "old").write_text("cost 200\n")
    (assay.folder / "new").write_text("cost 201\n")
    result = assay("compare", *COST, "--name", "decode", "cat old", "cat new")
    first, *others = result.stdout.splitlines()
    assert first.startswith("pass        decode  200 → 201  +0.50% (exact) in output:cost")
    assert {line[:12].strip() for line in others} <= {"limits", "", "evidence"}
    assert "rare_stalls" not in result.stdout and "code_layout" not in result.stdout


def test_a_suite_says_each_limitation_that_bears_on_a_verdict_once(assay):
    store(assay.out, [with_identical_arms(comparison(name, 1.0, stacks=None)) for name in "abc"])
    for record in assay.records():
        assert {"identical_arms", "rare_stalls"} <= {row["code"] for row in record["limitations"]}
    text = report(assay, "text")
    assert text.count("identical_arms") == 1 and "identical_arms (in a and 2 more)" in text
    assert "rare_stalls" not in text and len(re.findall("^  pass ", text, re.M)) == 3
    assert report(assay, "text", "--full").count("rare_stalls: ") == 3
    shown, folded = report(assay, "markdown").split("<summary>Limitations that do not bear on the verdict")
    assert (shown.count("identical_arms"), shown.count("rare_stalls"), folded.count("rare_stalls")) == (1, 0, 1)


def test_a_summary_counts_every_kind_of_trouble_however_little_room_it_has(assay):
    cases = [failed_run(f"crash {number}", stderr="boom\n" * 9) for number in range(20)]
    store(assay.out, [*cases, comparison("slow"), comparison("open", 1.02, pairs=4)], removed=["gone"])
    text = report(assay, "text")
    assert len(text.splitlines()) < 40
    assert "20 failed, 1 regression, 1 inconclusive; 1 removed" in text and re.search("removed +gone", text)


def test_hotspots_differ_and_their_whole_names_are_one_gesture_away(assay):
    names = [in_table(STRING, "find"), in_table("unsigned long", "find"), in_table(STRING, "erase")]
    loop = "assay::Workload::run_without_results<body()::<lambda()> >"
    store(assay.out, [profiled_run(stacks={("main", loop): 0.4, **{
        ("main", loop, name): share for name, share in zip(names, (0.3, 0.2, 0.1))}})])
    text = report(assay, "text")
    assert re.findall(r"^ +([\d.]+)% \(.*?%  (.*?)  codec", text, re.M) == [
        ("30.0", "table‹…basic_string…›::find"), ("20.0", "table‹unsigned long…›::find"),
        ("10.0", "table‹…›::erase")]
    markdown = report(assay, "markdown")
    assert all(name in report(assay, "text", "--whole-names") and name in Rendered(markdown).code for name in names)
    for shown in text, markdown:
        assert "assay::" not in shown and "40% fell in Assay's own functions" in " ".join(shown.split())
    assert loop in report(assay, "folded")


def test_a_report_of_several_runs_says_which_cases_are_of_which_commit(assay):
    later = comparison("b", 1.0, run=2)
    later["observations.json"]["identity"]["source_commit"] = "9f" * 20
    store(assay.out, [comparison("a", 1.0)])
    store(assay.out, [later])
    for run, other in ("run-1", "b"), ("run-2", "a"):
        edit(assay.out / run / "suite.json", lambda suite: suite.update(skipped=[other, "never"]))
    rows = csv.DictReader(io.StringIO(report(assay, "csv")))
    assert sorted((row["name"], row["verdict"]) for row in rows) == [("a", "pass"), ("b", "pass"), ("never", "skipped")]
    assert re.findall(r"(\w{12}), measured .* UTC: (\w)", report(assay, "text")) == [("1a2b" * 3, "a"), ("9f" * 6, "b")]
    markdown = report(assay, "markdown")
    assert re.findall(r"- Source of `(\w)`: (\w{12})", markdown) == [("a", "1a2b" * 3), ("b", "9f" * 6)]


@pytest.mark.parametrize("form", ["text", "markdown"])
def test_the_records_of_one_case_are_told_apart(assay, form):
    unprofiled = profiled_run(seed=8)
    del unprofiled["cpu-profile.json"]
    store(assay.out, [profiled_run(), unprofiled])
    text = report(assay, form)
    assert "(CPU profile)" in text and "(no profile)" in text


@pytest.mark.parametrize("option", ["--full", "--whole-names"])
def test_an_option_of_the_terminal_is_refused_elsewhere(assay, option):
    store(assay.out, [comparison()])
    assert option in assay("report", assay.out, "--format", "csv", option, expect=2).stderr
