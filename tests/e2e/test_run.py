"""`assay run` on commands: the record, what each process is given, and bad input."""
import hashlib
import os
import pty
import subprocess
from pathlib import Path

import pytest

from driver import ASSAY, codes
from workloads import CHORE, ONE_PAIR, UNPROFILED, logged, observations, shell, suite


def sha256(data):
    return hashlib.sha256(data).hexdigest()


def test_the_record_holds_the_public_fields_and_verifies(assay):
    Path("input.txt").write_bytes(b"some input")
    result = assay("run", "--pairs", 2, "--issue", 17, "--inputs", "input.txt", "--name", "spin", "--description",
                   "Spins", "--", CHORE, "spin", 30_000_000)
    record = assay.record()
    assert (record["schema"], record["verdict"], record["identity"]["issue"]) == ("assay.evidence/1", "measured", "17")
    assert record["build"]["executable_sha256"] == sha256(CHORE.read_bytes())
    assert record["build"]["executable_bytes"] == CHORE.stat().st_size
    assert any("libc.so" in library["path"] for library in record["build"]["libraries"])
    workload = record["workload"]
    assert [workload[key] for key in ("name", "description", "repetitions", "successes", "failures")] == [
        "spin", "Spins", 2, 2, 0]
    assert workload["inputs"][0]["sha256"] == sha256(b"some input")

    experiment = record["paired_execution"]
    assert (experiment["pairing"], experiment["pairs"], experiment["metric"]) == ("alternate", 2, "wall_time")
    assert sorted(experiment["order"]) == ["profiled", "unprofiled"]
    for arm in experiment["unprofiled"], experiment["profiled"]:
        calls = arm["per_call"]
        assert (arm["exit_code"], calls["n"]) == (0, 2)
        assert 0 < calls["min_ns"] <= calls["median_ns"] <= calls["max_ns"]
        assert calls["range_width_ns"] == calls["max_ns"] - calls["min_ns"]
        assert arm["wall_ms"] == pytest.approx(calls["median_ns"] / 1e6)
    assert experiment["assessment"] == "inconclusive" and "few_pairs" in codes(record)
    assert record["profiler"]["trace"]["samples"] > 0
    assert any("spin" in row["symbol"] for row in record["sampled_cpu_attribution"])
    for artifact in record["artifacts"]:
        content = (assay.record_folder() / artifact["path"]).read_bytes()
        assert (artifact["sha256"], artifact["bytes"]) == (sha256(content), len(content))

    assert len(result.stdout.splitlines()) <= 40 and "\x1b" not in result.stdout + result.stderr
    assert suite(assay)["verdict"] == "measured"
    assert (assay.out / ".gitignore").read_text() == "*\n"
    assay("verify", assay.out)


def test_output_is_sized_and_hashed(assay):
    data = bytes(range(256)) * 20_001
    Path("data").write_bytes(data)
    assay("run", *ONE_PAIR, "--", "sh", "-c", "cat data; printf oops >&2")
    arm = assay.record()["paired_execution"]["unprofiled"]
    assert (arm["stdout_bytes"], arm["stdout_sha256"], arm["stderr_bytes"]) == (len(data), sha256(data), 4)


def test_the_runner_does_not_hold_the_output(assay):
    script = "head -c 200000000 /dev/zero; set -- $(cat /proc/$PPID/stat); grep VmHWM /proc/$4/status > log"
    assay("run", *ONE_PAIR, "--warmups", 0, "--", "sh", "-c", script)
    assert assay.record()["paired_execution"]["unprofiled"]["stdout_bytes"] == 200_000_000
    assert int(logged()[0].split()[1]) < 100_000


def test_peak_memory_is_each_processs_own(assay):
    assay("compare", *ONE_PAIR, f"'{CHORE}' hold 64", "true", expect=4)
    comparison = assay.record()["comparison"]
    assert 64 << 20 < comparison["baseline"]["peak_rss_bytes"] < 80 << 20
    assert comparison["candidate"]["peak_rss_bytes"] < 4 << 20


def test_a_second_run_adds_to_the_history(assay):
    assay("run", *ONE_PAIR, "--", "true")
    first = assay.record_folder() / "record.json"
    content = first.read_bytes()
    assay("run", *ONE_PAIR, "--", "true")
    assert len(assay.records()) == 2 and first.read_bytes() == content


def test_arguments_arrive_exactly_and_input_is_empty(assay):
    words = ["", "two words", '"quoted"', "--pairs", "$HOME", "line\nbreak", os.fsdecode(b"\xff")]
    assay("run", *ONE_PAIR, "--", "sh", "-c", 'cat; printf "[%s]" "$@"', "sh", *words, input="not for the workload")
    expected = b"".join(b"[" + os.fsencode(word) + b"]" for word in words)
    assert assay.record()["paired_execution"]["unprofiled"]["stdout_sha256"] == sha256(expected)
    assay("verify", assay.out)


def test_each_process_gets_an_empty_scratch_folder(assay, tmp_path):
    (tmp_path / "here").mkdir()
    script = 'test "$1" = "$TMPDIR" && test "$PLACE" = "$1/x" && mkdir "$1/made" "$1/made/in" && chmod 0 "$1/made"'
    assay("run", "--pairs", 3, *UNPROFILED, "--working-directory", "here", "--environment", "PLACE={scratch}/x", "--",
          "sh", "-c", script + ' && echo "$1" >> log', "sh", "{scratch}")
    assert len(logged("here/log")) == 4
    assert not any(Path(folder).exists() for folder in logged("here/log"))


def test_set_up_and_clean_up_surround_each_process(assay):
    assay("run", "--pairs", 2, *UNPROFILED, "--setup", shell("echo up >> log; echo made > $TMPDIR/file; echo noise"),
          "--cleanup", shell("echo down >> log"), "--", "sh", "-c", "cat $TMPDIR/file >> log")
    assert logged() == ["up", "made", "down"] * 3
    assert assay.record()["paired_execution"]["unprofiled"]["stdout_bytes"] == 0


def test_set_up_is_not_charged_to_the_workload(assay):
    assay("run", *ONE_PAIR, "--setup", f"'{CHORE}' hold 64", "--", "true")
    assert assay.record()["paired_execution"]["unprofiled"]["peak_rss_bytes"] < 4 << 20


def test_clean_up_follows_a_failure_too(assay):
    assay("run", *ONE_PAIR, "--cleanup", shell("echo down >> log"), "--", "false", expect=3)
    assert logged() == ["down"]


@pytest.mark.parametrize("option, role", [("--setup", "set-up"), ("--cleanup", "clean-up")])
def test_a_failing_helper_command_fails_the_case(assay, option, role):
    result = assay("run", *ONE_PAIR, option, shell("echo no database >&2; exit 5"), "--", "true", expect=3)
    assert f"The {role} command sh exited with code 5" in result.stdout and "no database" in result.stdout
    assay("verify", assay.out)


def test_secrets_reach_the_workload_but_no_file(assay, monkeypatch):
    monkeypatch.setenv("TOKEN", "hunter2-inherited")
    monkeypatch.setenv("UNDECLARED", "hunter2-undeclared")
    assay("run", *ONE_PAIR, "--secret-environment", "TOKEN", "--secret-environment", "KEY=hunter2-given",
          "--environment", "LEVEL=public", "--", "sh", "-c", "echo $TOKEN $KEY | tee log >&2; exit 1", "hunter2-given",
          expect=3)
    assert logged() == ["hunter2-inherited hunter2-given"]
    workload = assay.record()["workload"]
    assert (workload["secret_environment"], workload["environment"]) == (["TOKEN", "KEY"], {"LEVEL": "public"})
    for path in assay.out.rglob("*"):
        assert "hunter2" not in path.name and (path.is_dir() or b"hunter2" not in path.read_bytes()), path


@pytest.mark.parametrize("script, kind, ending, words", [
    ("exit 9", "exit_code", {"exit_code": 9}, "exited with code 9"),
    ("kill -KILL $$", "signal", {"signal": 9}, "SIGKILL"),
    ("ulimit -c 0; kill -SEGV $$", "signal", {"signal": 11}, "SIGSEGV"),
])
def test_an_exit_code_is_told_from_a_signal(assay, script, kind, ending, words):
    result = assay("run", "--", "sh", "-c", "seq 5000 >&2; echo last $((6 * 7)) >&2; " + script, expect=3)
    record = assay.record()
    assert (record["verdict"], record["failure"]["kind"], record["workload"]["failures"]) == ("failed", kind, 1)
    assert words in result.stdout and "last 42" in result.stdout and len(result.stdout.splitlines()) <= 40
    process = observations(assay)["paired_execution"]["warmups"][0]["reference"]
    assert {key: process[key] for key in ("exit_code", "signal") if key in process} == ending
    assay("verify", assay.out)


def test_a_late_failure_keeps_the_earlier_repetitions(assay):
    assay("run", "--pairs", 9, *UNPROFILED, "--", "sh", "-c", "echo >> log; test $(wc -l < log) -le 4", expect=3)
    workload = assay.record()["workload"]
    assert (workload["successes"], workload["failures"]) == (3, 1)


@pytest.mark.parametrize("command, words", [
    ("no-such-program", "not found on PATH"),
    ("./no-such-program", "was not found"),
    ("unmarked", "write ./unmarked"),
    ("./unmarked", "Permission denied"),
    ("./headless", "#!"),
    ("./from-windows", "/bin/sh\\x0d"),
    ("./orphan", "/no/such/interpreter"),
    ("LEVEL=9 true", "env LEVEL=9"),
])
def test_a_program_that_cannot_start_is_explained(assay, command, words):
    Path("unmarked").write_text("#!/bin/sh\n")
    scripts = {"headless": "true\n", "from-windows": "#!/bin/sh\r\n", "orphan": "#!/no/such/interpreter -x\n"}
    for name, text in scripts.items():
        Path(name).write_bytes(text.encode())
        Path(name).chmod(0o755)
    assay("run", *ONE_PAIR, "--", command, expect=3)
    failure = assay.record()["failure"]
    assert failure["kind"] == "not_started" and words in failure["message"]


@pytest.mark.parametrize("arguments, words", [
    (["run"], "say what to run"),
    (["rnu"], "Did you mean run?"),
    (["run", "--pair", "3", "--", "true"], "Did you mean --pairs?"),
    (["run", "--pairs", "0", "--", "true"], "--pairs"),
    (["run", "--time", "10", "--", "true"], "with a unit"),
    (["run", "--budget", "median=5ms", "--", "true"], "median<5ms"),
    (["run", "--metric", "wall_tim", "--", "true"], "Did you mean wall_time?"),
    (["run", "--metric", "output:(", "--", "true"], "regex"),
    (["run", "--inputs", "absent.txt", "--", "true"], "absent.txt"),
    (["run", "--filter", "x", "--", "true"], "--gbench"),
    (["run", "--out", "/dev/null/below", "--", "true"], "/dev/null/below"),
    (["compare", "true"], "two commands"),
    (["compare", "true", ""], "empty"),
    (["compare", "true", "true | cat"], "without a shell"),
    (["compare", "--pairing", "duet", "true", "true"], "--concurrent"),
    (["compare", "--pairing", "lockstep", "true", "true"], "cannot take turns"),
    (["compare", "--max-slowdown", "2", "true", "true"], "2%"),
])
def test_bad_usage_exits_with_2_and_leaves_no_record(assay, arguments, words):
    result = assay(*arguments, expect=2)
    assert words in result.stderr and result.stdout == ""
    assert assay.records() == []


def stderr_on_a_terminal(term):
    ours, theirs = pty.openpty()
    with subprocess.Popen([ASSAY, "run", *map(str, ONE_PAIR), "--name", "shown", "--", "true"], stderr=theirs,
                          stdout=subprocess.DEVNULL, env={**os.environ, "TERM": term}) as process:
        assert process.wait() == 0
    os.write(theirs, b"end")
    shown = b""
    while not shown.endswith(b"end"):
        shown += os.read(ours, 4096)
    os.close(theirs)
    os.close(ours)
    return shown.removesuffix(b"end")


def test_a_terminal_gets_a_progress_line_that_is_wiped():
    shown = stderr_on_a_terminal("xterm")
    assert shown.startswith(b"\rshown: warming up") and shown.endswith(b"\r\x1b[K") and b"\n" not in shown
    assert stderr_on_a_terminal("dumb") == b""
