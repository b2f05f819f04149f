"""`assay history`: chains, drift, order, the chart and pruning."""
import json
import math
import shutil

import pytest
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys

from browser import Page, start_browser
from driver import read_valid
from git_project import WORK, Project, codec
from made_up_evidence import HOSTILE_NAMES, STACKS, failed_run, profiled_run
from made_up_history import commit, gate, store_gates


def history(assay, *options, paths=None, **keywords):
    assay("history", *(paths or [assay.out]), *options, "--output", assay.folder / "history.json", **keywords)
    return read_valid(assay.folder / "history.json")


def only_workload(assay, gates, *options):
    store_gates(assay.out, gates)
    (workload,) = history(assay, *options)["workloads"]
    return workload


def commits_of(workload):
    return [point["commit"] for point in workload["points"]]


def covers(interval, truth):
    return interval["low"] <= truth <= interval["high"]


def test_drift_is_flagged_across_machines_though_no_gate_caught_it(assay):
    def machine(number):
        return {"cpu": "Slow CPU", "call_ns": 30_000} if number % 2 else {}

    store_gates(assay.out, [[gate(n, 1.01, **machine(n)), gate(n, 1, name="steady", **machine(n))]
                            for n in range(1, 9)])
    records = assay.records()
    assert "regression" not in {record["verdict"] for record in records}

    drifting, steady = history(assay)["workloads"]
    total = drifting["points"][-1]["total"]
    steps = [each["comparison"]["ratio"]["estimate"] for each in records if each["workload"]["name"] == "decode"]
    assert total["estimate"] == pytest.approx(math.prod(steps), rel=1e-9)
    assert covers(total, 1.01**8) and covers(steady["points"][-1]["total"], 1)
    (drift,) = drifting["drifts"]
    assert (drift["from"], drift["to"], drift["steps"], steady["drifts"]) == (0, 8, 8, [])
    assert 1.02 < drift["change"]["low"] < total["low"]

    text = assay("history", assay.out).stdout
    assert text.startswith("1 of 2 workloads drifted") and f"From {commit(0)[:10]} to {commit(8)[:10]}" in text
    assay("history", assay.out, "--fail-on-drift", expect=1)
    assay("history", assay.out, "--fail-on-drift", "--filter", "steady")
    assay("history", assay.out, "--fail-on-drift", "--max-slowdown", "10%")


def test_a_step_that_its_gate_caught_is_no_drift(assay):
    workload = only_workload(assay, [gate(1, 1), gate(2, 1.2), gate(3, 1), gate(4, 1)])
    assert workload["drifts"] == [] and covers(workload["points"][-1]["total"], 1.2)


def test_a_speed_up_hides_no_drift(assay):
    workload = only_workload(assay, [gate(1, 0.7), *(gate(n, 1.01) for n in range(2, 9)), gate(9, 0.8)])
    assert [(drift["from"], drift["to"]) for drift in workload["drifts"]] == [(1, 8)]


def test_drift_follows_the_metrics_direction(assay):
    def throughput(number, ratio, name):
        files = gate(number, ratio, name=name)
        files["observations.json"]["plan"]["higher_is_better"] = True
        return files

    store_gates(assay.out, [[throughput(n, 0.99, "falls"), throughput(n, 1.01, "rises")] for n in range(1, 9)])
    assert {each["name"]: len(each["drifts"]) for each in history(assay)["workloads"]} == {"falls": 1, "rises": 0}


def test_a_gap_starts_a_new_chain(assay):
    workload = only_workload(assay, [gate(1, 1.01), gate(3, 1.01), gate(4, 1)])
    assert commits_of(workload) == [commit(n) for n in range(5)]
    assert [point["origin"] for point in workload["points"]] == [0, 0, 2, 2, 2]


def test_gates_against_one_release_are_not_multiplied(assay):
    workload = only_workload(assay, [gate(n, 1.01, baseline=0) for n in range(1, 7)])
    assert workload["drifts"] == [] and all(covers(point["total"], 1.01) for point in workload["points"][1:])


def test_baselines_give_the_order_and_copies_count_once(assay):
    store_gates(assay.out, [gate(3, 1.01, day=1), gate(1, 1.01, day=2), gate(2, 1.01, day=3), gate(2, 1.01, day=4)])
    assay("pack", "--all", assay.out, "--output", "copy.zip")
    result = history(assay, paths=[assay.out, "copy.zip"])
    (workload,) = result["workloads"]
    assert result["records"] == 4 and commits_of(workload) == [commit(n) for n in range(4)]
    assert workload["points"][-1]["total"]["estimate"] == pytest.approx(1.01**3, abs=0.005)


def with_a_second_thread(files):
    for pair in files["observations.json"]["comparison"]["pairs"]:
        pair["subject"]["user_ns"] *= 2
        for turn in pair["subject"]["turns"]:
            turn["cpu_ns"] *= 2
    return files


@pytest.mark.parametrize("files, reason", [
    (gate(1, 1, baseline=1), "same_commit"),
    (gate(1, 1, baseline_dirty=True), "no_baseline_commit"),
    (gate(1, 1, baseline_up_to_date=False), "no_baseline_commit"),
    (with_a_second_thread(gate(1, 1)), "failed_check"),
], ids=lambda value: value if isinstance(value, str) else "")
def test_a_ratio_that_links_no_two_commits_is_shown_but_not_chained(assay, files, reason):
    (point,) = only_workload(assay, [files])["points"]
    assert point["unchained"] == reason and "step" in point and "total" not in point
    assert "not chained" in assay("history", assay.out).stdout


def test_runs_without_a_baseline_show_medians_and_flag_nothing(assay):
    runs = [profiled_run(call_ns=10_000 * day, run=day, pairs=4) for day in (1, 2, 3)]
    for files in runs:
        del files["observations.json"]["identity"]["source_commit"]
    workload = only_workload(assay, [*runs, failed_run()])
    assert [point["median"] for point in workload["points"]] == pytest.approx([10_000, 20_000, 30_000], rel=0.02)
    text = assay("history", assay.out, "--fail-on-drift").stdout
    assert "no comparison to chain" in text and "1 failed" in text


def test_real_gates_follow_the_branch(assay, tmp_path):
    project = Project(tmp_path / "project")
    project.configure()
    commits = [project.first]

    def change(work):
        made = project.commit({"codec.c": codec(work)}, f"Work {work}")
        assay(*project.against("HEAD~1"), *WORK)
        return made

    commits += [change(101), change(102), change(103)]
    project.git("checkout", "--quiet", "-b", "abandoned", "HEAD~1")
    change(90)
    project.git("checkout", "--quiet", "main")

    result = history(assay, cwd=project.folder)
    (workload,) = result["workloads"]
    assert (result["records_of_other_commits"], commits_of(workload)) == (1, commits)
    assert workload["points"][-1]["title"] == "Work 103"
    assert workload["drifts"][0]["change"] == pytest.approx({"estimate": 1.03, "low": 1.03, "high": 1.03})
    (recent,) = history(assay, "--commits", "main~2..main", cwd=project.folder)["workloads"]
    assert (commits_of(recent), recent["drifts"]) == (commits[1:], [])
    assert history(assay, "--all-commits", cwd=project.folder)["records"] == 4
    assert "nowhere" in assay("history", assay.out, "--commits", "nowhere", cwd=project.folder, expect=2).stderr


def test_a_damaged_record_is_named_and_breaks_its_chain(assay):
    store_gates(assay.out, [gate(n, 1) for n in (1, 2, 3)])
    (assay.out / "run-2/decode/record.json").write_text('{"schema": "assay.evidence/1"')
    assert "run-2/decode/record.json" in assay("history", assay.out).stderr
    result = history(assay)
    assert result["unreadable_records"] == 1
    assert [point["origin"] for point in result["workloads"][0]["points"]] == [0, 0, 2, 2]


@pytest.mark.parametrize("options, message", [
    (["--format", "pdf"], "text, html, json"),
    (["--filter", "absent"], "matches no workload"),
    (["--dry-run"], "--prune-before"),
    (["--prune-before", "2025-02-30"], "neither a date"),
    (["--prune-before", "90"], "neither a date"),
    (["--prune-before", "0d", "--commits", "main"], "does not go with"),
    (["--output", "assay-evidence/run-1/decode/record.json"], "is an input"),
])
def test_bad_usage_changes_nothing(assay, options, message):
    store_gates(assay.out, [gate(1, 1.1, stacks=STACKS)])
    assert message in assay("history", assay.out, *options, expect=2).stderr
    assay("verify", assay.out)


def test_pruning_removes_old_traces_only_and_verify_says_so(assay):
    store_gates(assay.out, [gate(n, 1.1, stacks=STACKS) for n in (1, 2, 3)])
    (assay.out / "run-1/decode/notes.txt").write_text("mine")
    files = set(assay.out.rglob("*"))
    traces = {assay.out / f"run-{n}/decode/{arm}cpu-profile.json" for n in (1, 2) for arm in ("", "baseline-")}
    before = history(assay)

    listed = assay("history", assay.out, "--prune-before", "2025-01-03", "--dry-run").stdout
    assert all(str(trace) in listed for trace in traces)
    assert "Removed 0 traces" in assay("history", assay.out, "--prune-before", "36500d").stdout
    assert "Removed 0 traces" in assay("history", assay.out, "--prune-before", "0d", "--filter", "other").stdout
    assert set(assay.out.rglob("*")) == files

    assert "Removed 4 traces" in assay("history", assay.out, "--prune-before", "2025-01-03").stdout
    assert set(assay.out.rglob("*")) == files - traces
    findings = assay("verify", assay.out, expect=4).stdout
    assert findings.count("change_attribution could not be recomputed") == 2 and "run-3" not in findings
    assert history(assay) == before


def test_pruning_spares_faulty_records_and_bundles(assay):
    store_gates(assay.out, [gate(n, 1.1, stacks=STACKS) for n in (1, 2)])
    assay("pack", assay.out, "--output", "bundle.zip")
    assert "is a bundle" in assay("history", assay.out, "bundle.zip", "--prune-before", "0d", expect=2).stderr
    assay("verify", assay.out)

    shutil.copy(assay.out / "run-1/decode/baseline-cpu-profile.json", assay.out / "run-1/decode/cpu-profile.json")
    assert "run-1" in assay("history", assay.out, "--prune-before", "0d", expect=1).stderr
    assert [path.parts[-3] for path in assay.out.rglob("cpu-profile.json")] == ["run-1"]


def test_the_chart(assay):
    hostile = HOSTILE_NAMES[1]
    store_gates(assay.out, [[gate(n, 1.2 if n == 4 else 1.01), gate(n, 1, name=hostile, cpu=HOSTILE_NAMES[6]),
                             gate(n, 1.2 if n == 9 else 1, name="parse")]
                            for n in range(1, 10)])
    assay("history", assay.out, "--output", "history.html")
    assert json.loads(assay("history", assay.out, "--format", "json").stdout)["workloads"][2]["name"] == hostile
    with start_browser() as browser:
        def find(selector):
            return browser.find_elements(By.CSS_SELECTOR, selector)

        page = Page(browser).load(assay.folder / "history.html")
        assert page.layout_faults() == {}
        dots = find("article section:first-child .commit")
        heights = [dot.rect["y"] for dot in dots]
        assert len(dots) == 10 and heights == sorted(heights, reverse=True)
        assert find(".commit.regression") == [dots[4]]
        assert "leaves out 1 step" in find(".finding")[0].text
        shaded = find(".drifting")[0].rect
        assert shaded["x"] + shaded["width"] == pytest.approx(dots[9].rect["x"] + dots[9].rect["width"] / 2, abs=2)
        page.tap(dots[4])
        assert page.readout().startswith(commit(4)[:10])
        page.press(Keys.RIGHT)
        assert page.readout().startswith(commit(5)[:10])
        assert page.texts(".suite tbody .verdict") == ["drift", "regression", ""]

        page.tap(find(".suite tbody tr")[2])
        assert not find(".finding")
        assert find(".case-title")[0].text == hostile and HOSTILE_NAMES[6] in find(".key")[1].text
        assert browser.title != "hit" and browser.get_log("browser") == []
