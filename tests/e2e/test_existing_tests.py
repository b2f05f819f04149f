"""A project's CTest tests as workloads."""
import json
import re

import pytest

import cmake_project
from driver import codes, records_under
from git_project import WORK, Project, run
from workloads import COMPLETED, ONE_PAIR, by_name, logged, suite

HEAD = "cmake_minimum_required(VERSION 3.22)\nproject(demo {})\nenable_testing()\n"
RUN_ONCE = (*ONE_PAIR, "--warmups", 0)

# It answers as a GoogleTest program does. Its work is its library's, times a factor from a file.
UNIT = r"""#include <stdio.h>
#include <string.h>
int work(void);
int main(int count, char** words) {
  if (count > 1 && !strcmp(words[1], "--gtest_list_tests"))
    return printf("Suite.\n  Case\n  Skips\n  Of/0  # GetParam() = 4-byte object <%d>\n", work()) < 0;
  if (count > 1 && strstr(words[1], "Skips")) return puts("[  SKIPPED ]") < 0;
  int factor = 1;
  if (count > 1 && words[1][0] != '-' && fscanf(fopen(words[1], "r"), "%d", &factor) != 1) return 1;
  printf("work %d\n", work() * factor);
}
"""
COMPILED = HEAD.format("C") + """include(GoogleTest)
add_library(codec SHARED codec.c)
link_libraries(codec)
add_executable(early unit.c)
add_executable(late EXCLUDE_FROM_ALL unit.c)
add_executable(apart EXCLUDE_FROM_ALL unit.c)
add_executable(maker unit.c)
gtest_discover_tests(early TEST_PREFIX early.)
gtest_discover_tests(late TEST_PREFIX late. DISCOVERY_MODE PRE_TEST)
add_test(NAME apart COMMAND apart ${CMAKE_SOURCE_DIR}/build-ignored.txt)
add_test(NAME wrapped COMMAND ${CMAKE_COMMAND} -E env $<TARGET_FILE:maker>)
add_test(NAME make COMMAND sh -c "./maker | cut -c6- > made")
add_test(NAME use COMMAND early made)
set_tests_properties(make PROPERTIES FIXTURES_SETUP made)
set_tests_properties(use PROPERTIES FIXTURES_REQUIRED made)
"""


def codec(work):
    return f"int work(void) {{ return {work}; }}\n"


def script(name, text, properties=""):
    return (f'add_test(NAME [[{name}]] COMMAND sh -c [==[{text}]==])\n'
            + (f"set_tests_properties([[{name}]] PROPERTIES {properties})\n" if properties else ""))


def project_of(tmp_path, *tests):
    project = Project(tmp_path / "my project", {"CMakeLists.txt": HEAD.format("NONE") + "".join(tests)})
    project.configure()
    return project


def ratios(records):
    return {name: round(record["comparison"]["ratio"]["estimate"], 6) for name, record in records.items()
            if "comparison" in record}


def test_a_test_passes_fails_and_skips_as_in_ctest(assay, tmp_path):
    tests = {
        "plain": ("true", ""), "exits": ("exit 1", ""),
        "will fail": ("exit 1", "WILL_FAIL ON"), "will not": ("true", "WILL_FAIL ON"),
        "will crash": ("kill -9 $$", "WILL_FAIL ON"),
        "pass": ("echo a; echo fine >&2; exit 5", 'PASS_REGULAR_EXPRESSION "other;fine"'),
        "pass lines": ("echo a; printf b", r'PASS_REGULAR_EXPRESSION "^a.b\n$"'),
        "pass start": ("echo a; echo b", "PASS_REGULAR_EXPRESSION ^b"),
        "pass text": ("echo 'a{2} d (x)'", r"PASS_REGULAR_EXPRESSION [[a{2} \d \(x\)]]"),
        "fail far": ("printf %0100000d 1; echo bad", "FAIL_REGULAR_EXPRESSION 1bad"),
        "fail not": ("echo good", "FAIL_REGULAR_EXPRESSION bad"),
        "fail will": ("echo bad", "FAIL_REGULAR_EXPRESSION bad WILL_FAIL ON"),
        "skip code": ("exit 77", "SKIP_RETURN_CODE 77"), "skip not": ("true", "SKIP_RETURN_CODE 77"),
        "skip text": ("echo later; exit 1", "SKIP_REGULAR_EXPRESSION later"),
        "disabled": ("exit 1", "DISABLED ON"), "slow": ("exec sleep 1000", "TIMEOUT 0.1")}
    project = project_of(tmp_path, *(script(name, *test) for name, test in tests.items()))
    run("ctest", "--output-junit", "junit.xml", cwd=project.build, check=False)
    statuses = re.findall(r'<testcase name="([^"]*)".* status="(\w+)"', (project.build / "junit.xml").read_text())
    expected = {name: {"run": "measured", "fail": "failed"}.get(status, "skipped") for name, status in statuses}

    assay("run", "-B", project.build, "--tests", ".", *RUN_ONCE, expect=3)
    found = {name: record["verdict"] for name, record in by_name(assay).items()}
    assert {**found, **dict.fromkeys(suite(assay)["skipped"], "skipped")} == expected
    assert set(expected.values()) == {"measured", "failed", "skipped"}
    assay("verify", assay.out)


def test_a_test_has_its_folder_variables_and_fixtures(assay, tmp_path, monkeypatch):
    def step(name, properties, more=""):
        return script(name, f"echo {name} $ONLY >> {tmp_path}/log; {more}", properties)

    project = project_of(
        tmp_path,
        step("outer down", "FIXTURES_CLEANUP outer", "rmdir made"),
        step("inner down", "FIXTURES_CLEANUP inner"),
        step("inner up", "FIXTURES_SETUP inner FIXTURES_REQUIRED outer ENVIRONMENT ONLY=mine"),
        step("outer up", "FIXTURES_SETUP outer", "mkdir made"),
        step("off", "FIXTURES_SETUP outer DISABLED ON"),
        step("unrelated", "FIXTURES_SETUP other"),
        script("work", f"echo ${{PWD##*/}} $A $B $C ${{D-unset}} >> {tmp_path}/log",
               'FIXTURES_REQUIRED inner WORKING_DIRECTORY ${CMAKE_BINARY_DIR}/made '
               'ENVIRONMENT "A=1;B=2;API_TOKEN=hunter2hunter2" ENVIRONMENT_MODIFICATION '
               '"A=string_append:x;B=set:3;B=reset:;C=path_list_prepend:/new;D=unset:;MY_SECRET=set:hunter3hunter3"'))
    monkeypatch.setenv("C", "/old")
    monkeypatch.setenv("D", "inherited")
    assay("run", "-B", project.build, "--tests", "^work$", *ONE_PAIR)
    assert logged() == ["outer up", "inner up mine", "made 1x 2 /new:/old unset", "inner down", "outer down"] * 2
    stored = "".join(path.read_text() for path in assay.out.rglob("*.json"))
    assert "hunter" not in stored and str(project.build) not in stored


def test_a_failed_fixture_fails_the_case_and_is_cleaned_up(assay, tmp_path):
    project = project_of(tmp_path, script("up", "exit 4", "FIXTURES_SETUP f"),
                         script("down", "touch cleaned", "FIXTURES_CLEANUP f"),
                         script("work", "touch worked", "FIXTURES_REQUIRED f"))
    result = assay("run", "-B", project.build, "--tests", "work", *RUN_ONCE, expect=3)
    assert "The set-up test up exited with code 4" in result.stdout
    assert (project.build / "cleaned").exists() and not (project.build / "worked").exists()


def test_the_selection(assay, tmp_path):
    project = project_of(tmp_path, script("b", "test -e from_a", "LABELS fast DEPENDS a"),
                         script("a", "touch from_a", 'LABELS "other;fast"'), script("c", "false", "LABELS fast"),
                         script("d", "false"), script("off", "true", "DISABLED ON"))
    tests = ("run", "-B", project.build, *RUN_ONCE, "--tests")
    assay(*tests, ".", "--test-labels", "^fast$", "--exclude-tests", "c")
    assert set(by_name(assay)) == {"a", "b"}
    for words, cause in [(["absent"], "matches no test"), (["off"], "disabled"), (["("], "regex"),
                         (["a", "--", "true"], "its own command"), (["a", "--gbench"], "timed whole")]:
        assert cause in assay(*tests, *words, expect=2).stderr


def test_a_replay_runs_the_fixtures_and_names_them_first(assay, tmp_path):
    project = project_of(tmp_path, script("up", "touch made", "FIXTURES_SETUP f"),
                         script("use", "rm made", "FIXTURES_REQUIRED f"))
    assay("run", "-B", project.build, "--tests", "use", "--pairs", 3, "--profile", "none")
    result = assay("replay", "--yes", "--build", project.build, "--out", "again", assay.out, expect=COMPLETED)
    assert "touch made" in result.stderr


def test_what_a_change_does_to_the_tests_themselves(assay, tmp_path):
    def work(name, amount=100, properties=""):
        return script(name, f"echo work {amount}", properties)

    skips = "SKIP_RETURN_CODE 77"
    project = project_of(tmp_path, work("same"), work("deleted"), work("disabled"), work("now skips"), work("lighter"),
                         script("always skips", "exit 77", skips), work("locked", properties="RESOURCE_LOCK port"))
    project.write({"CMakeLists.txt": HEAD.format("NONE") + work("same") + work("new") + work("lighter", 10)
                   + work("disabled", properties="DISABLED ON") + script("now skips", "exit 77", skips)
                   + script("always skips", "exit 77", skips) + work("locked", properties="RESOURCE_LOCK port")})
    assay("compare", "--against", "HEAD", "-B", project.build, "--tests", ".", *WORK, "--pairs", 12, "--concurrent",
          expect=4)
    records = by_name(assay)
    assert {name: record["verdict"] for name, record in records.items()} == {
        "same": "pass", "locked": "pass", "new": "measured", "lighter": "inconclusive"}
    assert "test_differs" in codes(records["lighter"])
    listed = suite(assay)
    assert (sorted(listed["removed"]), listed["added"], listed["skipped"]) == (
        ["deleted", "disabled", "now skips"], ["new"], ["always skips"])
    plans = [json.loads(path.read_text()) for path in assay.out.rglob("observations.json")]
    assert [each["workload"]["name"] for each in plans if not each["plan"]["concurrent"]] == ["locked"]


def test_each_arm_builds_and_runs_its_own_programs(assay, tmp_path):
    project = Project(tmp_path / "my project", {"CMakeLists.txt": COMPILED, "unit.c": UNIT, "codec.c": codec(10)})
    project.write({"codec.c": codec(20), "build-ignored.txt": "7"})
    project.configure()
    gate = ("compare", "--against", "HEAD", "-B", project.build, "--pairs", 1, "--tests")
    assay(*gate, "Suite|apart|use|wrapped", *WORK, expect=COMPLETED)
    assert ratios(by_name(assay)) == {"early.Suite.Case": 2, "late.Suite.Case": 2, "apart": 2, "use": 4,
                                      "early.Suite.Of/0": 2, "late.Suite.Of/0": 2, "wrapped": 2}
    assert sorted(suite(assay)["skipped"]) == ["early.Suite.Skips", "late.Suite.Skips"]
    assert not any({"test_differs", "baseline_may_hide_change"} & codes(record) for record in assay.records())
    (wrapped,) = assay.out.rglob("wrapped*/observations.json")
    observed = json.loads(wrapped.read_text())
    assert observed["comparison"]["layouts"]["linked"] and observed["build"]["target"] == "maker"
    assay("replay", "--yes", "--case", "wrapped", "--out", "again", assay.out, expect=COMPLETED)
    assert ratios({"replayed": records_under("again")[0]}) == {"replayed": 2}


def test_bisect_follows_a_test(assay, tmp_path):
    project = project_of(tmp_path, "add_test(NAME work COMMAND cat ${CMAKE_SOURCE_DIR}/work.txt)")
    good = project.commit({"work.txt": "work 100"})
    slow = project.commit({"work.txt": "work 200"})
    project.commit({"NEWS": ""})
    result = assay("bisect", good, "HEAD", "-B", project.build, "--tests", "work", *WORK, "--pairs", 12)
    assert f"first slow commit: {slow}" in result.stdout


def test_one_line_gates_a_projects_tests(tmp_path, prefix):
    project = cmake_project.costed_project(tmp_path, prefix)
    tests = "".join(f"add_test(NAME {name} COMMAND cat ${{CMAKE_SOURCE_DIR}}/{name}.txt)\n" for name in ("cost", "b"))
    metric = 'METRIC "output:cost ([0-9]+)"'
    (project.source / "b.txt").write_text("cost 5\n")
    project.write(f"assay_add_tests(REGEX . {metric} LABELS mine)\n{tests}"
                  "set_tests_properties(b PROPERTIES LABELS unit)")
    project.commit()
    project.configure()
    assert project.ctest().cases == {"tests/cost": "passed", "tests/b": "passed"}
    assert "Total Tests: 1" in cmake_project.execute("ctest", "-N", "-L", "unit", cwd=project.build).stdout

    gate = {"options": "--pairs 12 --profile none", "ASSAY_BASELINE": "HEAD"}
    (project.source / "cost.txt").write_text("cost 200\n")
    slower = project.ctest(**gate)
    assert slower.cases == {"tests/cost": "failed", "tests/b": "passed"}, slower.output
    assert ratios(slower.records) == {"tests/cost": 2, "tests/b": 1}

    narrowed = project.run(f"assay_add_tests(REGEX ^b$ {metric})\nassay_add_tests(REGEX absent)\n{tests}", **gate)
    assert narrowed.suite["removed"] == ["tests/cost"], narrowed.output
    assert narrowed.cases == {"tests/b": "passed", "tests-2": "failed"}
    assert "matches no test" in narrowed.outputs["tests-2"]


@pytest.mark.parametrize("keywords, cause", [("", "needs a REGEX"), ("REGEX . WORKING_DIRECTORY .", "takes no")])
def test_a_bad_registration_is_a_configure_error(tmp_path, prefix, keywords, cause):
    result = cmake_project.Project(tmp_path, prefix).write(f"assay_add_tests({keywords})").configure(check=False)
    assert result.returncode != 0 and cause in result.stdout
