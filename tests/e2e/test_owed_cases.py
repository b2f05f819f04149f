"""On the command line, a run that was killed, filtered or robbed of a file does not read as a whole pass."""
import csv
import json
import os
import shutil
import signal
import subprocess
import time

import pytest

from driver import ASSAY, read_valid
from scripted_benchmarks import SKIP, write_benchmarks
from workloads import shard_of, suite

GATE = ["--gbench", "--pairs", "4", "--warmups", "0", "--profile", "none", "--metric", "counter:work"]
HANG = "if [ -e hang ]; then echo $$ > begun; exec sleep 600; fi"


def programs(folder, old, new):
    return write_benchmarks(folder / "old", **old), write_benchmarks(folder / "new", **new)


def verdicts(assay, path):
    rows = csv.DictReader(assay("report", path, "--format", "csv").stdout.splitlines())
    return [(row["name"], row["verdict"]) for row in rows]


def headline(assay, path):
    return assay("report", path, "--format", "markdown").stdout.splitlines()[0]


def assert_incomplete(assay, path):
    assert "is incomplete" in assay("verify", path, expect=4).stdout
    assert "Inconclusive: the suite is incomplete" in headline(assay, path)
    assert "the suite is incomplete" in assay("report", path).stdout
    assert '<header class="inconclusive">' in assay("report", path, "--format", "html").stdout
    assert verdicts(assay, path)[-1] == ("", "incomplete")


def kill_in_hanging_case(folder, *arguments, **variables):
    (folder / "hang").touch()
    with subprocess.Popen([ASSAY, *arguments], env={**os.environ, **variables}) as process:
        while not (folder / "begun").exists():
            assert process.poll() is None
            time.sleep(0.01)
        process.send_signal(signal.SIGKILL)
    (folder / "hang").unlink()


@pytest.fixture
def both(tmp_path):
    return programs(tmp_path, {"a": "", "b": ""}, {"a": "", "b": HANG})


def test_a_killed_run_is_incomplete_until_its_cases_are_measured_again(assay, both):
    kill_in_hanging_case(assay.folder, "compare", *GATE, *both)
    assert (assay.record()["verdict"], suite(assay)["open"]) == ("pass", True)
    assert "no record of: b\n" in assay("verify", assay.out, expect=4).stdout
    assert verdicts(assay, assay.out)[:2] == [("a", "pass"), ("b", "unmeasured")]
    assert "is incomplete" in assay("pack", assay.out, "--output", "e.zip").stdout
    for path in assay.out, "e.zip":
        assert_incomplete(assay, path)
    assay("verify", assay.record_folder())
    history = json.loads(assay("history", assay.out, "--all-commits", "--format", "json").stdout)
    assert [each["name"] for each in history["workloads"]] == ["a"]

    assay("run", "--pairs", 1, "--profile", "none", "--", "true")
    assert "incomplete" in headline(assay, assay.out)
    assay("compare", *GATE, *both)
    assert "Pass" in headline(assay, assay.out)
    assay("pack", assay.out, "--output", "e.zip")
    assay("verify", "e.zip")


def test_an_earlier_pass_does_not_stand_in_for_a_run_without_records(assay, both):
    assay("compare", *GATE, *both)
    kill_in_hanging_case(assay.folder, "compare", *GATE, "--filter", "b", *both)
    assert_incomplete(assay, assay.out)


def test_a_killed_shard_is_not_merged_nor_replaced_by_an_older_run(assay, both):
    for index in 1, 2:
        assay("compare", *GATE, "--out", "shards", *both, env={**os.environ, "ASSAY_SHARD": f"{index}/2"})
    kill_in_hanging_case(assay.folder, "compare", *GATE, "--out", "shards", *both, ASSAY_SHARD=f"{shard_of('b', 2)}/2")
    assert "is incomplete" in assay("merge", "shards", expect=2).stderr


def test_a_run_that_lost_a_failed_record_or_its_suite_is_no_pass(assay, tmp_path):
    assay("compare", *GATE, *programs(tmp_path, {"a": "", "b": ""}, {"a": "", "b": "exit 1"}), expect=3)
    (run,) = assay.out.glob("*/")
    shutil.rmtree(run / "b")
    assay("verify", run, expect=1)
    assert "Inconclusive" in headline(assay, run) and ("b", "unmeasured") in verdicts(assay, run)

    (run / "suite.json").unlink()
    assay("pack", run, "--output", "e.zip")
    for path in assay.out, shutil.copytree(run, tmp_path / "copy"), "e.zip":
        assert_incomplete(assay, path)


def test_one_record_can_be_shared_without_its_run(assay, both):
    assay("compare", *GATE, *both)
    assay("pack", next(assay.out.glob("*/a")), "--output", "a.zip")
    assay("pack", "a.zip", "--output", "again.zip")
    for path in "a.zip", "again.zip":
        assert "not checked" not in assay("verify", path).stdout


def test_a_filter_keeps_its_exit_code_and_names_what_it_left_out(assay, tmp_path):
    both = programs(tmp_path, {"a": "", "b": "", "gone": ""}, {"a": "", "b": ""})
    assert "2 more skipped" in assay("compare", *GATE, "--filter", "^a", *both).stdout
    assert (suite(assay)["verdict"], suite(assay)["skipped"]) == ("pass", ["b", "gone"])
    assert headline(assay, assay.out).endswith("; 2 other cases skipped")
    assert "b, gone" in assay("report", assay.out).stdout
    assert "skipped: b, gone" in assay("verify", assay.out).stdout
    assay("compare", *GATE, "--filter", "^b", *both)
    assert verdicts(assay, assay.out).count(("gone", "skipped")) == 1


def test_who_skips_a_case_decides_what_it_is(assay, tmp_path):
    old, new = programs(tmp_path, {"kept": "", "lost": "", "gained": SKIP, "never": SKIP},
                        {"kept": "", "lost": SKIP, "gained": "", "never": SKIP})
    assay("compare", *GATE, old, new, expect=4)
    assert [suite(assay)[key] for key in ("removed", "added", "skipped")] == [["lost"], ["gained"], ["never"]]
    assert {row["name"]: row["verdict"] for row in suite(assay)["cases"]} == {"kept": "pass", "gained": "measured"}
    assay("verify", assay.out)

    for index in 1, 2:
        assay("compare", *GATE, "--out", "shards", old, new, env={**os.environ, "ASSAY_SHARD": f"{index}/2"},
              expect=(0, 4))
    assay("merge", "--out", "merged", "shards", expect=4)
    assay("verify", "merged")


def test_an_imported_case_that_only_the_candidate_skips_is_removed(assay, tmp_path):
    timed = {"name": "a", "iterations": 10, "real_time": 2, "cpu_time": 2, "time_unit": "ms"}
    for name, skipped in ("old", False), ("new", True):
        (tmp_path / name).write_text(json.dumps(
            {"context": {}, "benchmarks": [timed, {**timed, "name": "b", "skipped": skipped}]}))
    assay("import", "old", "new", expect=4)
    assert read_valid(next(assay.out.glob("*/suite.json")))["removed"] == ["b"]
