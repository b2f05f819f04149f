"""Causal profiles in the terminal, in Markdown, and in Coz's own viewer."""
import json
import re
import subprocess

import pytest

from made_up_causal import SPEEDUPS, TARGETS, causal_run
from made_up_evidence import HOSTILE_NAMES, profiled_run, store
from test_report import OWN_TAGS, Rendered, report

# The viewer's parser and arithmetic, without its drawing.
COZ_VIEWER = """
const fs = require("fs");
const viewer = fs.readFileSync("/usr/share/coz-profiler/viewer/js/profile.js", "utf8");
const Profile = new Function(`${viewer}\\nreturn Profile;`)();
const complain = (title, text) => { throw new Error(`${title}: ${text}`); };
console.log(JSON.stringify(new Profile(fs.readFileSync(0, "utf8"), null, null, null, complain).getSpeedupData(5)));
"""


def as_coz_sees_it(text):
    """For each target and progress point, the program's speed-up at each of the target's, from 0."""
    output = subprocess.run(["node", "-e", COZ_VIEWER], input=text, capture_output=True, text=True, check=True).stdout
    return {
        target["name"]: {
            point["name"]: [each["progress_speedup"] for each in point["measurements"]]
            for point in target["progress_points"]
        }
        for target in json.loads(output)
    }


def hostile_run():
    targets = [("function", name, 0.09, TARGETS[0][3]) for name in [*HOSTILE_NAMES, "tab\tand\nline\x1b[2J"]]
    return causal_run(targets=targets, point="a|b\t</script>")


def test_the_terminal_ranks_targets_and_draws_their_curves(assay):
    store(assay.out, [causal_run(noise=0)])
    text = report(assay, "text")
    rows = re.findall(r"^ +([▁-█↓]{5}) +([\d.]+)% +(-?[\d.]+)% \(.*?\) +(.*?)  app.cpp:\d+$", text, re.M)
    assert rows == [
        ("▂▄▆██", "30.0", "30.0", "codec::parse_block"),
        ("▁▂▃▄▅", "25.0", "12.5", "I/O in net::fetch"),
        ("▁▂▂▃▄", "8.0", "7.5", "line in codec::checksum"),
        ("▁▁▁▁▁", "38.0", "0.0", "cache::prefetch"),
        ("↓↓↓↓↓", "9.0", "-10.0", "index::scan"),
    ]
    drawn = re.findall(r"% faster +(-?[\d.]+)% \(.*?\)", text)
    lines = [line for line in text.splitlines() if "●" in line]
    zero = lines[0].index("│")
    per_point = (lines[4].index("●") - zero) / 40
    assert len(lines) == len(drawn) == 50 and "latency of request" in text
    assert [line.index("●") - zero for line in lines] == pytest.approx([float(x) * per_point for x in drawn], abs=1)
    assert re.search(r"decoys +hot, but not worth optimising: cache::prefetch \(38% of the samples\)\n", text)
    assert re.search(r"waits +lock 40.0%, io 25.0% of the elapsed time\n.*held up by codec::parse_block", text)
    assert max(map(len, text.splitlines())) <= 100


def test_the_terminal_draws_intervals_around_the_points(assay):
    store(assay.out, [causal_run(noise=0.1)])
    assert len(re.findall("─[─┼]*●[─┼]*─", report(assay, "text"))) > 40


def test_markdown_has_targets_latency_decoys_and_waits(assay):
    store(assay.out, [causal_run(noise=0)])
    rows = [[cell.split("% (")[0] for cell in row] for row in Rendered(report(assay, "markdown")).rows]
    assert ["Target", "Source", "Share", "If 25% faster", "If 50% faster", "If 100% faster"] in rows
    assert ["codec::parse_block", "app.cpp:10", "30.0%", "15.0", "30.0", "40.0"] in rows
    assert ["codec::parse_block", "app.cpp:10", "30.0%", "7.5", "15.0", "20.0"] in rows
    assert ["index::scan", "app.cpp:50", "9.0%", "-5.0", "-10.0", "-20.0"] in rows
    assert ["cache::prefetch", "app.cpp:40", "38.0%", "38.0%", "0.0"] in rows
    assert ["codec::checksum (app.cpp:30)", "lock", "40.0%", "500 µs", "codec::parse_block (app.cpp:10)"] in rows


def test_cozs_viewer_finds_the_records_curves(assay):
    store(assay.out, [causal_run(noise=0)])
    assay("report", assay.out, "--output", "profile.coz")
    seen = as_coz_sees_it((assay.folder / "profile.coz").read_text())
    assert {"codec::parse_block (app.cpp:10)", "I/O in net::fetch (app.cpp:20)", "${SOURCE}/app.cpp:30"} < set(seen)
    for target in assay.record()["causal"]["targets"]:
        (points,) = [seen[name] for name in seen if target["source"].split("/")[1] in name]
        saved = [point["time_saved_percent"] / 100 for point in target["curve"]]
        assert len(saved) == len(SPEEDUPS) and points["jobs"] == pytest.approx([0, *saved])
        # That viewer draws a latency that falls as a curve that falls.
        latency = [-point["time_saved_percent"] / 100 for point in target["other_curves"][0]["curve"]]
        assert points["request (latency)"] == pytest.approx([0, *latency], abs=0.003)


def test_names_stay_text(assay):
    store(assay.out, [hostile_run()])
    assert "\x1b" not in report(assay, "text")
    page = Rendered(report(assay, "markdown"))
    assert page.tags <= OWN_TAGS and "@" not in page.prose
    seen = as_coz_sees_it(report(assay, "coz"))
    assert set(HOSTILE_NAMES) < {name.rsplit(" (", 1)[0] for name in seen} and len(seen) == len(HOSTILE_NAMES) + 1


def test_a_coz_file_needs_exactly_one_causal_profile(assay):
    store(assay.out, [causal_run("a"), causal_run("b"), profiled_run("c")])
    assert "--case" in assay("report", assay.out, "--format", "coz", expect=2).stderr
    assert "--profile causal" in assay("report", assay.out, "--format", "coz", "--case", "c", expect=2).stderr
    assert report(assay, "coz", "--case", "a").startswith("startup\t")


@pytest.mark.parametrize("form", ["text", "markdown", "html"])
def test_a_run_without_experiments_shows_its_waits_alone(assay, form):
    files = causal_run()
    for process in files["causal-profile.json"]["processes"]:
        process["experiments"] = []
    store(assay.out, [files])
    text = report(assay, form)
    assert "lock 40.0%" in text and not re.search(r"If \d+% faster|if \d+% faster|\"view\":\"causal\"", text)
