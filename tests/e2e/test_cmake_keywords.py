"""The keywords of the CMake functions, and how verdicts show in CTest. The workloads are shell commands."""
import hashlib
import json
import xml.etree.ElementTree as ElementTree

import pytest

from cmake_project import COST, LIKELY_FINE, LIKELY_OVER, costed_project, execute, workloads

ODD = r'a;[b "\ ${x} $<1:y> # é @z@ ,>'


@pytest.fixture
def project(tmp_path, prefix):
    return costed_project(tmp_path, prefix)


@pytest.mark.parametrize("call, message", [
    ("assay_add_workload(NAME a TIMES 1s COMMAND true)", 'unknown keyword "TIMES"'),
    ("assay_add_workload(NAME a COMMAND true MAX_SLOWDWN 2%)", 'unknown keyword "MAX_SLOWDWN"'),
    ("assay_add_workload(NAME a COMMAND true FILTER x)", 'unknown keyword "FILTER"'),
    ("assay_add_workload(NAME a COMMAND true CONCURRENT yes)", 'unknown keyword "yes"'),
    ("assay_add_workload(NAME a COMMAND true TIME)", "TIME needs a value"),
    ("assay_add_workload(NAME a COMMAND true ON_INCONCLUSIVE maybe)", "takes AUTO, SKIP or FAIL"),
    ("assay_add_workload(COMMAND true)", "needs a NAME and a COMMAND"),
    ("assay_add_benchmarks(missing)", "not an executable target"),
    (2 * workloads(a="COMMAND true"), "registered twice"),
])
def test_a_mistake_stops_the_configure_step(project, call, message):
    result = project.write(call).configure(check=False)
    assert result.returncode != 0
    assert message in " ".join(result.stdout.split())


def test_names_and_arguments_stay_text(project):
    arguments = ["a;b", "[", "", "two words", '"\\', "${x}", "--", "#é"]
    words = " ".join(f"[=[{word}]=]" for word in arguments)
    run = project.run(f"assay_add_workload(NAME [=[{ODD}]=] DESCRIPTION [=[[a,b]]=] "
                      f"COMMAND printf %s| {words} $<1:ALL>)\n"
                      "assay_add_workload(NAME --dashes COMMAND true)")
    assert run.cases == {ODD: "passed", "--dashes": "passed"}, run.output
    printed = "".join(f"{word}|" for word in [*arguments, "ALL"]).encode()
    assert run.records[ODD]["paired_execution"]["unprofiled"]["stdout_sha256"] == hashlib.sha256(printed).hexdigest()
    assert run.records[ODD]["workload"]["description"] == "[a,b]"


def test_a_later_keyword_stays_a_value_where_release_0_1_took_it_for_one(project):
    project.write(workloads(a="COMMAND printf %s, --from STDIN x LABELS SHELL EXIT_CODES 0"))
    assert '"STDIN" after "--from" is taken as a value of COMMAND' in " ".join(project.configure().stdout.split())
    run = project.ctest()
    printed = run.records["a"]["paired_execution"]["unprofiled"]["stdout_sha256"]
    assert printed == hashlib.sha256(b"--from,STDIN,x,").hexdigest()


def test_keywords_reach_the_workload(project):
    (project.source / "data").mkdir()
    (project.source / "check.sh").write_text('test -f ready && test "$COLOUR" = "red;green" && test -n "$TOKEN"\n')
    body = workloads(a="""COMMAND sh ../check.sh WORKING_DIRECTORY data SETUP touch ready CLEANUP rm ready
        ENVIRONMENT "COLOUR=red;green" SECRET_ENVIRONMENT TOKEN PAIRS 3 SEED 5 PROFILE cpu heap""")
    run = project.run(body, options="", TOKEN="not-for-the-record")
    assert run.cases == {"a": "passed"}, run.output
    assert len(run.suite["cases"]) == 2
    experiment = run.records["a"]["paired_execution"]
    assert (experiment["pairs"], experiment["seed"]) == (3, 5)
    assert not (project.source / "data/ready").exists()
    assert not any(b"not-for-the-record" in path.read_bytes() for path in project.evidence.rglob("*.json"))


def test_a_subfolder_may_find_assay_and_its_own_programs(project):
    (project.source / "sub").mkdir()
    (project.source / "sub/CMakeLists.txt").write_text("""
        find_package(Assay REQUIRED)
        add_executable(Tools::echo IMPORTED)
        set_target_properties(Tools::echo PROPERTIES IMPORTED_LOCATION /bin/echo)
        assay_add_workload(NAME a COMMAND Tools::echo)""")
    project.write("add_subdirectory(sub)", find="").configure()
    assert project.ctest().records["a"]["workload"]["command"] == ["/bin/echo"]


def test_cases_are_serial_labelled_and_bring_the_fixtures(project):
    project.write(workloads(a="COMMAND true LABELS codec slow") + "add_test(NAME unit COMMAND true)").configure()
    listing = json.loads(execute("ctest", "-L", "codec", "--show-only=json-v1", cwd=project.build).stdout)
    tests = {test["name"]: test for test in listing["tests"]}
    assert set(tests) == {"assay:open", "a", "assay:close"}
    properties = {row["name"]: row["value"] for row in tests["a"]["properties"]}
    assert properties["RUN_SERIAL"] and properties["LABELS"] == ["codec", "perf", "slow"]
    assert "assay:" not in execute("ctest", "-LE", "perf", cwd=project.build).stdout
    assert not project.evidence.exists()


def test_one_bad_registration_fails_alone(project):
    run = project.run(workloads(good="COMMAND true", value="COMMAND true TIMEOUT soon", crash="COMMAND false",
                                missing="COMMAND no-such-program", input="COMMAND true INPUTS absent.txt"))
    assert run.cases == {"good": "passed", **dict.fromkeys(["value", "crash", "missing", "input"], "failed")}
    assert "soon" in run.outputs["value"]
    assert "no-such-program" in run.outputs["missing"]
    assert "absent.txt" in run.outputs["input"]


def test_the_summary_follows_the_tests_once(project):
    run = project.run(workloads(a="COMMAND true", b="COMMAND true"))
    assert run.code == 0
    assert run.output.index("suite of 2 cases") > run.output.index("100% tests passed")
    assert "suite of" not in execute("ctest", "-LE", "perf", cwd=project.build).stdout


def test_budgets_gate_without_a_baseline(project):
    run = project.run(workloads(within='COMMAND true BUDGET "median<1000s" "peak_rss<1GiB"',
                                over='COMMAND true BUDGET "median<1000s" "median<1ns"'),
                      options="--pairs 16 --profile none")
    assert run.cases == {"within": "passed", "over": "failed"}, run.output
    assert [(row["name"], row["verdict"]) for row in run.suite["cases"]] == [("over", "regression"), ("within", "pass")]


def test_on_inconclusive(project):
    run = project.run(workloads(auto_fine=LIKELY_FINE, auto_over=LIKELY_OVER,
                                skip=f"{LIKELY_OVER} ON_INCONCLUSIVE SKIP",
                                fail=f"{LIKELY_FINE} ON_INCONCLUSIVE FAIL"))
    assert {record["verdict"] for record in run.records.values()} == {"inconclusive"}
    assert run.cases == {"auto_fine": "skipped", "auto_over": "failed", "skip": "skipped", "fail": "failed"}


def test_a_gate_that_decided_nothing_fails_unless_told_to_skip(project):
    run = project.run(workloads(a=LIKELY_FINE))
    assert (run.cases, run.outcomes["assay:close"]) == ({"a": "skipped"}, "failed")
    assert "decided no case" in run.output
    assert project.run(workloads(a=f"{LIKELY_FINE} ON_INCONCLUSIVE SKIP")).code == 0


def test_a_gate_against_a_revision(project):
    project.write(workloads(a=COST)).commit()
    run = project.run(workloads(a=COST, b=COST), options="--pairs 12 --profile none", ASSAY_BASELINE="HEAD")
    assert (run.code, run.records["a"]["verdict"]) == (0, "pass"), run.output

    (project.source / "cost.txt").write_text("cost 110\n")
    run = project.ctest("-R", "^a$", options="--pairs 12 --profile none", ASSAY_BASELINE="HEAD")
    assert (run.cases, run.suite["verdict"]) == ({"a": "failed"}, "regression"), run.output
    assert run.records["a"]["comparison"]["ratio"]["estimate"] == pytest.approx(1.1)

    run = project.ctest(ASSAY_BASELINE="no-such-revision")
    assert run.code != 0 and not run.records
    assert "no-such-revision" in run.outputs["assay:open"]


@pytest.mark.parametrize("policy", ["AUTO", "SKIP"])
def test_a_removed_registration_does_not_pass_unseen(project, policy):
    kept = workloads(kept=f"{COST} ON_INCONCLUSIVE {policy}")
    project.write(kept + workloads(gone=COST)).commit()
    gate = {"options": "--pairs 12 --profile none", "ASSAY_BASELINE": "HEAD"}
    run = project.run(kept, **gate)
    assert (run.cases, run.outcomes["assay:close"]) == ({"kept": "passed"}, "failed"), run.output
    assert run.suite["removed"] == ["gone"]
    assert project.ctest(**gate, ASSAY_ALLOW_REMOVED="1").code == 0


def test_cdash_gets_measurements_and_the_record(project):
    project.write("include(CTest)\n" + workloads(a="COMMAND true")).configure()
    run = project.ctest("-T", "Test")
    (report,) = project.build.glob("Testing/*/Test.xml")
    (test,) = [test for test in ElementTree.parse(report).iter("Test") if test.findtext("Name") == "a"]
    measurements = {row.get("name"): row for row in test.iter("NamedMeasurement")}
    median = run.records["a"]["paired_execution"]["unprofiled"]["per_call"]["median_ns"]
    assert float(measurements["median_ns"].findtext("Value")) == pytest.approx(median)
    assert (measurements["record"].get("type"), measurements["record"].get("filename")) == ("file", "record.json")
