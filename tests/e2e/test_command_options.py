"""What a command may be given: its input, exit codes, a shell and output files."""
import os
import re
import subprocess
from pathlib import Path

import pytest

import cmake_project
from driver import ASSAY, codes, records_under
from git_project import LISTS, WORK, Project, digest
from workloads import (BENCHMARKS, COMPLETED, ONE_PAIR, PLAIN_CALLABLES, UNPROFILED, by_name, line, logged,
                       observations, shell)

LOG_INPUT = ("--", "sh", "-c", "cat >> log")
SAME = ("compare", *ONE_PAIR, "--require-same-output")
ANY_TIME_PASSES = ("--pairs", 12, *UNPROFILED, "--max-slowdown", "100000%")


@pytest.fixture
def data():
    Path("in.txt").write_text("data\n")
    return "in.txt"


def in_shell(script, *arguments):
    """`assay` is the script's $0. The last command keeps the shell from becoming it."""
    return subprocess.run(["sh", "-c", script + "; exit $?", ASSAY, *map(str, arguments)], capture_output=True,
                          text=True, timeout=600, stdin=subprocess.DEVNULL)


def test_each_process_reads_the_input_from_its_start_and_helpers_do_not(assay, data):
    assay("run", "--pairs", 2, *UNPROFILED, "--stdin", data, "--setup", shell("cat >> log"), *LOG_INPUT)
    assert logged() == ["data"] * 3
    assert [row["sha256"] for row in assay.record()["workload"]["inputs"]] == [digest("data\n")]


@pytest.mark.parametrize("name, cause", [("absent", "is not a file"), (".", "no regular"), ("-", "no regular")])
def test_an_unusable_input_is_refused(assay, name, cause):
    assert cause in assay("run", *ONE_PAIR, "--stdin", name, "--", "cat", expect=2).stderr


def test_a_redirected_file_reaches_every_process(data):
    result = in_shell('"$0" "$@" < in.txt', "run", *ONE_PAIR, *LOG_INPUT)
    assert (result.returncode, logged()) == (0, ["data"] * 2) and "warning" not in result.stderr


def test_a_pipe_with_data_stops_a_gate_and_warns_a_run_unless_it_is_to_be_ignored(assay):
    reader, writer = os.pipe()
    os.write(writer, b"data\n")
    for gate in [("compare", "cat", "cat"), ("run", "--budget", "median<1s", "--", "cat")]:
        assert "--stdin FILE" in assay(*gate, stdin=reader, expect=2).stderr
    assert "did not reach" in assay("run", *ONE_PAIR, *LOG_INPUT, stdin=reader).stderr
    assert "standard input" not in assay("run", *ONE_PAIR, "--stdin", "/dev/null", *LOG_INPUT, stdin=reader).stderr


def test_an_idle_pipe_is_no_obstacle_and_late_data_is_reported(assay):
    os.mkfifo("pipe")
    pipe = os.open("pipe", os.O_RDWR)
    assert "standard input" not in assay("run", *ONE_PAIR, "--", "true", stdin=pipe).stderr
    assert "did not reach" in assay("run", *ONE_PAIR, "--", "sh", "-c", "echo late > pipe", stdin=pipe).stderr


def test_inherited_input_is_reported_and_left_to_its_owner():
    Path("list").write_text("one\ntwo\n")
    result = in_shell('while read name; do echo $name >> log; "$0" "$@" || exit; done < list',
                      "run", *ONE_PAIR, *LOG_INPUT)
    assert (result.returncode, logged()) == (0, ["one", "two"]) and result.stderr.count("did not reach") == 1


def test_accepted_exit_codes_are_measured_and_no_others(assay, data):
    no_match = ("--", "grep", "-c", "absent", data)
    assay("run", *ONE_PAIR, "--exit-codes", "0,1", *no_match)
    assert assay.record()["workload"]["successes"] == 1
    assay("verify", assay.out)
    assert "--exit-codes 0,1" in assay("run", *ONE_PAIR, *no_match, expect=3).stdout
    assert "exited with code 0" in assay("run", *ONE_PAIR, "--exit-codes", 1, "--", "true", expect=3).stdout
    assay("run", *ONE_PAIR, "--exit-codes", "0,1", "--setup", "false", "--", "true", expect=3)
    assay("run", *ONE_PAIR, "--exit-codes", "0,9,137", "--", "sh", "-c", "kill -9 $$", expect=3)
    assert "different codes" in assay(*SAME, "--exit-codes", "0,1", "true", "false", expect=3).stdout
    assert "'256'" in assay("run", "--exit-codes", "0,256", "--", "true", expect=2).stderr


@pytest.mark.parametrize("words", [["echo $((1 + 1)) | cat >> log"], ["echo", "$((1 + 1))", ">>", "log"],
                                   ["/bin/echo $((1 + 1)) >> log"]])
def test_a_shell_reads_the_command_and_its_helpers(assay, words):
    assay("run", *ONE_PAIR, "--warmups", 0, "--shell", "--setup", "echo a > log", "--cleanup", "echo z >> log", "--",
          *words)
    assert logged() == ["a", "2", "z"]
    assert assay.record()["workload"]["name"] == " ".join(words)


@pytest.mark.parametrize("baseline, candidate, failure", [
    ("echo a > out", "echo a > out", None),
    ("echo a >> out", "echo a >> out", None),
    ("echo a > out", "echo b > out", "output_differs"),
    ("echo a > out", "touch out", "output_differs"),
    ("echo a > out", "true", "nothing_measured"),
    ("true", "true", "nothing_measured")])
def test_only_what_a_process_wrote_counts_and_the_earlier_file_stays(assay, baseline, candidate, failure):
    Path("out").write_text("a\n")
    assay(*SAME, "--shell", "--outputs", "out", baseline, candidate, expect=3 if failure else COMPLETED)
    assert assay.record().get("failure", {}).get("kind") == failure
    assert {path.name: path.read_text() for path in Path().glob("out*")} == {"out": "a\n"}


@pytest.mark.parametrize("name, expect", [("x", COMPLETED), ("y", 3)])
def test_a_folder_counts_with_the_names_in_it(assay, name, expect):
    Path("out/sub").mkdir(parents=True)
    Path("out/mine").write_text("kept")
    assay(*SAME, "--shell", "--outputs", "out", "echo a > out/sub/x", f"echo a > out/sub/{name}", expect=expect)
    assert sorted(map(str, Path("out").rglob("*"))) == ["out/mine", "out/sub"]


def test_arms_run_together_only_with_outputs_of_their_own(assay):
    def compare(output, *options, expect=COMPLETED):
        writer = shell(f"echo a > {output}")
        return assay(*SAME, "--concurrent", "--outputs", output, *options, writer, writer, expect=expect)

    assert "one at a time" in compare("out").stderr
    assert observations(assay)["plan"]["concurrent"] is False
    assert "both arms would write" in compare("out", "--pairing", "duet", expect=2).stderr
    compare("{scratch}/out", "--pairing", "duet", "--out", "duet")
    assert [record["comparison"]["pairing"] for record in records_under("duet")] == ["duet"]


@pytest.mark.parametrize("output, cause", [(".", "working directory"), ("in.txt", "the input"), ("tool", "program")])
def test_an_output_may_not_hold_what_the_command_needs(assay, data, output, cause):
    Path("tool").write_text("#!/bin/sh\n")
    Path("tool").chmod(0o755)
    assert cause in assay("run", *ONE_PAIR, "--stdin", data, "--outputs", output, "--", "./tool", expect=2).stderr


def test_what_a_killed_run_set_aside_is_never_overwritten(assay):
    Path("out.assay-kept").write_text("precious")
    Path("out").write_text("half")
    assert "out.assay-kept" in assay("run", *ONE_PAIR, "--outputs", "out", "--", "touch", "out", expect=3).stdout
    assert Path("out.assay-kept").read_text() == "precious"


def test_a_replay_has_the_same_settings(assay, data):
    assay("run", "--pairs", 3, *UNPROFILED, "--stdin", data, "--exit-codes", 7, "--shell", "--outputs", "{scratch}/o",
          "--", "/bin/cat - | tee {scratch}/o >> log; exit 7")
    Path("log").unlink()
    agenda = assay("replay", "--yes", "--out", "again", assay.out, expect=COMPLETED).stderr
    assert logged() == ["data"] * 4 and "in.txt" in agenda


def test_each_arm_of_a_revision_has_its_own_input_output_program_and_emulator(assay, tmp_path):
    source = '#include <stdio.h>\nint main(void) { int n; scanf("%d", &n); printf("work %d\\n", n * FACTOR); }\n'
    project = Project(tmp_path / "my project", {
        "CMakeLists.txt": LISTS.split("option")[0] + "add_executable(bench bench.c)\n", "in.txt": "10",
        "bench.c": source.replace("FACTOR", "1"), "cross.cmake": "set(CMAKE_CROSSCOMPILING_EMULATOR env E=emulated)"})
    project.write({"in.txt": "20", "bench.c": source.replace("FACTOR", "3"), "out": "stale"})
    project.configure("--toolchain", project.folder / "cross.cmake")
    assay(*project.against("HEAD"), *WORK, "--pairs", 1, "--out", assay.out, "--stdin", "in.txt", "--shell",
          "--outputs", "out", "--", "|", "tee", "out", cwd=project.folder, expect=COMPLETED)
    record = assay.record()
    assert record["comparison"]["ratio"]["estimate"] == pytest.approx(6)
    assert {"inputs_differ", "outputs_differ"} <= codes(record)
    assert record["workload"]["command"][:2] == record["workload"]["baseline_command"][:2] == ["env", "E=emulated"]


def test_the_keywords_and_a_targets_emulator(tmp_path, prefix):
    project = cmake_project.Project(tmp_path, prefix)
    (project.source / "in.txt").write_text("data\n")
    (project.source / "foreign program").write_text('echo "$1 $WHO $(cat)"')
    run = project.run("""
        add_executable(foreign IMPORTED)
        set_target_properties(foreign PROPERTIES IMPORTED_LOCATION "${CMAKE_SOURCE_DIR}/foreign program"
                                                 CROSSCOMPILING_EMULATOR "env;WHO=emulated;sh")
        assay_add_workload(NAME all COMMAND foreign word "| tee {scratch}/out > log; exit 3" SHELL STDIN in.txt
                           EXIT_CODES 2 3 OUTPUTS {scratch}/out)
        assay_add_workload(NAME set_up COMMAND true SETUP foreign)
        assay_add_workload(NAME missing COMMAND true OUTPUTS absent)""")
    assert run.cases == {"all": "passed", "set_up": "passed", "missing": "failed"}, run.output
    assert logged(project.source / "log") == ["word emulated data"]


BRIEF_BENCHMARK = (BENCHMARKS, "--benchmark_filter=^work$", "--benchmark_min_time=0.001")


@pytest.mark.parametrize("command", [line(*BRIEF_BENCHMARK), shell(line(*BRIEF_BENCHMARK, "--benchmark_format=json"))])
def test_a_benchmark_that_is_timed_whole_cannot_pass(assay, command):
    assert "--gbench" in assay("compare", *ANY_TIME_PASSES, command, command, expect=4).stdout
    assert "self_calibrating" in codes(assay.record())
    undecided = assay("compare", *ONE_PAIR, command, command, expect=4)
    assert "--gbench" in undecided.stdout and "--gbench" in undecided.stderr


def test_a_benchmarks_own_figure_its_results_and_its_file_are_ordinary(assay):
    Path("table").write_text(subprocess.run(BRIEF_BENCHMARK, capture_output=True, text=True).stdout)
    assay("run", *ONE_PAIR, "--metric", "output:([0-9.]+) [nmu]s", "--", *BRIEF_BENCHMARK)
    assay("run", *ONE_PAIR, "--", "cat", "table")
    assay("run", *ONE_PAIR, "--", "cksum", BENCHMARKS)
    assay("run", *ONE_PAIR, "--", BENCHMARKS, "--benchmark_list_tests")
    assert ["self_calibrating" in codes(record) for record in assay.records()] == [False] * 4


@pytest.mark.parametrize("printed, flag", [
    ("benchmark name     samples    iterations    est run time", "--catch2"),
    ("|  ns/op |  op/s |  err% |  total | benchmark", "--nanobench"),
    ("All tests passed (3 assertions in 1 test case)", None)])
def test_the_flag_is_that_of_the_library_which_ran(assay, printed, flag):
    Path("run.sh").write_text(f"echo '{printed}'")
    assay("run", *ONE_PAIR, "--", "sh", "run.sh")
    figures = [row["figures"]["flag"] for row in assay.record()["limitations"] if row["code"] == "self_calibrating"]
    assert figures == ([flag] if flag else [])


def test_a_figure_that_cannot_be_read_is_quoted(assay):
    result = assay("run", *ONE_PAIR, "--metric", "output:took (\\S+)", "--", "echo", "took", "12ms", expect=3)
    assert "'12ms', which is no number" in result.stdout


def test_callables_are_those_that_the_commands_name(assay):
    assay("run", *ONE_PAIR, "--calls", 1, "--", PLAIN_CALLABLES, "reference")
    assert list(by_name(assay)) == ["reference"]
    typo = assay("compare", *ONE_PAIR, line(PLAIN_CALLABLES, "value"), line(PLAIN_CALLABLES, "valve"), expect=3)
    assert "no case named 'valve'" in typo.stdout
    both = assay("compare", *ONE_PAIR, line(PLAIN_CALLABLES, "valve"), line(PLAIN_CALLABLES, "refrence"), expect=3)
    assert re.search("no case named '(valve|refrence)'", both.stdout)


def test_two_named_callables_are_compared_with_each_other(assay):
    assay("compare", *ONE_PAIR, "--calls", 1, "--metric", "allocated_bytes", line(PLAIN_CALLABLES, "move-only"),
          line(PLAIN_CALLABLES, "value"), expect=COMPLETED)
    record = assay.record()
    assert record["workload"]["name"] == "value"
    assert record["comparison"]["ratio"]["estimate"] > 2  # 101 bytes against 4
