"""`--profile causal` from the command line to a verified record."""
import hashlib
import json
import os
import subprocess

import pytest

from causal_driver import COZ_MARKS, SCENARIOS, line_with, only, profile, saved, target_named
from cmake_project import Project, install_assay
from driver import BUILD, SOURCE, codes, records_under
from workloads import BENCHMARKS, CALLABLES, COMPLETED, line


def has_perf_events(assay):
    return assay("run", "--engine", "perf", "--pairs", 1, "--out", "trial", "--", "true", expect=(0, 2)).returncode == 0


@pytest.mark.parametrize("engine", ["timer", "perf"])
def test_serial_code_saves_its_share(assay, engine):
    if engine == "perf" and not has_perf_events(assay):
        pytest.skip("no perf events here")
    record = profile(assay, SCENARIOS, "serial", options=["--engine", engine, "--causal-speedup", "100%"], pairs=3)
    causal = record["causal"]
    assert causal["engine"] == engine
    assert [target["symbol"].split("::")[-1][:5] for target in causal["targets"]] == ["heavy", "light"]
    assert saved(causal["targets"][0]) == pytest.approx(75, abs=20)
    assert saved(causal["targets"][1]) == pytest.approx(25, abs=20)
    assert causal["progress"][0]["visits"] == 6 * 500
    assert "heavy" in record["conclusion"]


def test_set_up_before_the_first_progress_is_no_target(assay):
    record = profile(assay, SCENARIOS, "after-set-up", options=["--no-delays"], pairs=1)
    symbols = " ".join(target["symbol"] for target in record["causal"]["targets"])
    assert "heavy" in symbols and "prepare" not in symbols


def test_time_in_a_library_goes_to_the_calling_line(assay):
    record = profile(assay, SCENARIOS, "library", options=["--no-delays"])
    (target,) = record["causal"]["targets"]
    assert target["source"].endswith(line_with("the calling line"))
    assert target["share_percent"] > 90


def test_targets_can_be_asked_for(assay):
    asked = line_with("the calling line")
    record = profile(assay, SCENARIOS, "library", options=only(asked, "nowhere", speedup=40))
    (target,) = record["causal"]["targets"]
    assert (target["kind"], target["asked_as"]) == ("line", asked)
    assert saved(target) == pytest.approx(40, abs=15)
    assert "causal_target_not_found" in codes(record)


@pytest.mark.skipif(not COZ_MARKS.exists(), reason="coz.h is not installed")
def test_a_program_marked_for_coz_works_unchanged(assay):
    record = profile(assay, COZ_MARKS, options=only("answer", speedup=100), pairs=3)
    progress = [(point["name"], point["kind"], point["visits"]) for point in record["causal"]["progress"]]
    assert progress == [("rounds", "point", 3000), ("request", "span", 3000)]
    target = target_named(record, "answer")
    assert saved(target) == pytest.approx(75, abs=25)
    assert [curve["measure"] for curve in target["other_curves"]] == ["latency"]


@pytest.mark.parametrize("program, options", [
    (CALLABLES, ["--filter", "^surrounded$"]),
    (BENCHMARKS, ["--gbench", "--filter", "^work$"]),
])
def test_timed_calls_count_as_progress_and_untimed_work_does_not_count(assay, program, options):
    causal = profile(assay, program, options=[*options, *only("timed_work", speedup=50)], pairs=3)["causal"]
    assert causal["progress"][0]["kind"] == "calls"
    assert saved(causal["targets"][0]) == pytest.approx(50, abs=15)


def test_no_progress_point_is_an_error_that_shows_how_to_add_one(assay):
    record = profile(assay, SCENARIOS, "unmarked", expect=3)
    assert 'ASSAY_PROGRESS("name")' in record["failure"]["message"]
    assert "causal" not in record


def test_a_missing_progress_point_lists_those_there_are(assay):
    record = profile(assay, SCENARIOS, "latency", options=["--causal-progress", "requests"], pairs=1, expect=3)
    assert "it reached request." in record["failure"]["message"]


def test_a_static_program_is_refused_with_the_reason(assay):
    record = profile(assay, BUILD / "tests" / "heap" / "heap_static", expect=3)
    assert "dynamically linked" in record["failure"]["message"]


def test_trouble_while_profiling_changes_no_verdict(assay):
    record = profile(assay, SCENARIOS, "unmarked", options=["--budget", "median<1h"], pairs=12)
    assert record["verdict"] == "pass"
    assert any("ASSAY_PROGRESS" in row["text"] for row in record["limitations"])


def test_one_visit_is_too_few(assay):
    record = profile(assay, SCENARIOS, "once", pairs=1)
    assert record["causal"]["experiments"] == 0
    assert codes(record) & {"causal_few_visits", "causal_no_targets"}


def test_more_threads_than_cores_is_a_limitation(assay):
    one_core = {min(os.sched_getaffinity(0))}
    assay("run", "--profile", "causal", "--pairs", 1, "--warmups", 0, "--", SCENARIOS, "crowded",
          preexec_fn=lambda: os.sched_setaffinity(0, one_core))
    assert "causal_more_threads_than_cores" in codes(assay.record())


def test_a_comparison_profiles_its_candidate(assay):
    command = line(SCENARIOS, "latency")
    assay("compare", "--profile", "causal", "--pairs", 1, "--time", "10ms", command, command, expect=COMPLETED)
    assert assay.record()["causal"]["experiments"] > 0


@pytest.mark.parametrize("options, message", [
    (["--causal-target", "f"], "--causal-target needs --profile causal"),
    (["--profile", "causal", "--causal-speedup", "150%"], "from 1% to 100%"),
    (["--profile", "causal", "--causal-speedup", "0%"], "from 1% to 100%"),
    (["--profile", "causal", "--concurrent", "--pairing", "duet"], "must be alternate"),
])
def test_bad_options_are_refused(assay, options, message):
    assert message in assay("run", *options, "--", "true", expect=2).stderr


def test_verify_recomputes_the_curves_from_the_windows(assay):
    profile(assay, SCENARIOS, "latency", options=only("inside", speedup=50))
    assay("verify", assay.out)
    folder = assay.record_folder()
    trace = json.loads((folder / "causal-profile.json").read_text())
    trace["processes"][-1]["experiments"][0]["sped_up"]["delay_ns"] += 100_000
    forged = json.dumps(trace).encode()
    (folder / "causal-profile.json").write_bytes(forged)
    record = assay.record()
    (artifact,) = [each for each in record["artifacts"] if each["path"] == "causal-profile.json"]
    artifact.update(sha256=hashlib.sha256(forged).hexdigest(), bytes=len(forged))
    (folder / "record.json").write_text(json.dumps(record))
    assert "time_saved_percent" in assay("verify", assay.out, expect=1).stdout
    (folder / "causal-profile.json").unlink()
    assert "causal could not be recomputed" in assay("verify", assay.out, expect=4).stdout


def test_the_header_is_cxx17_and_idle_without_the_probe(tmp_path):
    (tmp_path / "marks.cpp").write_text("""#include <assay/causal.hpp>
        int main() {
          ASSAY_LATENCY("a");
          ASSAY_WAIT("b");
          ASSAY_WAIT_FOR_THREAD("c");
          ASSAY_WAKE("c"); ASSAY_LATENCY_BEGIN("d"); ASSAY_LATENCY_END("d"); ASSAY_PROGRESS("e");
          assay::ProgressPoint("f").visit(3);
        }""")
    subprocess.run(["c++", "-std=c++17", "-Wall", "-Wextra", "-Wpedantic", "-Wshadow", "-Werror",
                    "-I", SOURCE / "harness/guest/include", "marks.cpp", "-ldl"], check=True)
    subprocess.run(["./a.out"], check=True)
    subprocess.run(["./a.out"], check=True, env={"ASSAY_PROBE_TOOL": "causal"})


def test_the_cmake_keywords_reach_the_profiler(tmp_path):
    project = Project(tmp_path, install_assay(tmp_path))
    project.run(f'assay_add_workload(NAME spans COMMAND "{SCENARIOS}" latency PROFILE causal '
                "CAUSAL_TARGET inside CAUSAL_SPEEDUP 30% 60% CAUSAL_PROGRESS request)",
                options="--pairs 2 --warmups 0")
    (record,) = records_under(project.evidence)
    (target,) = record["causal"]["targets"]
    assert (target["symbol"], [point["speedup_percent"] for point in target["curve"]]) == ("inside", [30, 60])
