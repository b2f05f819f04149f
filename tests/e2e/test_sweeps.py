"""Sweeps, the reports of rankings, and a gate's families. The commands print their own figures, so none is timed."""
import csv
import io
import json

import pytest
from selenium.webdriver.common.by import By

from browser import PHONE, Page, start_browser
from driver import Assay, read_valid
from made_up_evidence import HOSTILE_NAMES, comparison, store

PRINTED = ["--metric", "output:cost ([0-9.]+)", "--pairs", 12, "--warmups", 0]
SQUARE = "awk 'BEGIN{print \"cost\", {n}*{n}}'"
LINE = "awk 'BEGIN{print \"cost\", 40*{n}}'"
HOSTILE = HOSTILE_NAMES[1] + " @someone a|b"


def ranking_of(assay):
    (path,) = assay.out.rglob("ranking.json")
    return read_valid(path)


@pytest.fixture(scope="module")
def swept(tmp_path_factory):
    assay = Assay(tmp_path_factory.mktemp("swept"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ASSAY_LOCK_FILE", str(assay.folder / "lock"))
        assay.printed = assay("rank", *PRINTED, "--parameter", "n=4..256:x4", "--name", "square {n}",
                              "--name", HOSTILE + " {n}", SQUARE, LINE).stdout
    return assay


@pytest.mark.parametrize("words, cause", [
    (["--parameter", "n=1,2", "touch ran", "true"], "--parameter n is unused"),
    (["--parameter", "size=1,2", "touch ran {size} {sise}"], "Did you mean {size}?"),
    (["touch ran", "sleep {n}"], "{n} is no parameter"),
    (["--parameter", "n=9..1", "touch ran {n}"], "is empty"),
    (["--parameter", "n=1..20", "--parameter", "m=1..20", "touch ran {n} {m}"], "400 alternatives"),
    (["--parameter", "n=1", "--parameter", "n=2", "touch ran {n}"], "given twice"),
    (["--parameter", "scratch=1,2", "touch ran {scratch}"], "another name"),
    (["--parameter", "n=1,2", "--outputs", "out{n}", "touch ran {n}"], "cannot stand in --outputs"),
    (["--parameter", "token=hunter1hunter1,hunter2hunter2", "touch ran {token}"], "names a secret"),
])
def test_bad_input_is_refused_before_anything_runs(assay, words, cause):
    assert cause in assay("rank", *words, expect=2).stderr
    assert not (assay.folder / "ran").exists() and not list(assay.folder.rglob("record.json"))


@pytest.mark.parametrize("form", [["touch {v}.{k}"], ["--shell", 'true; touch "{v}".${K}'], ["--", "touch", "{v}.{k}"]])
def test_a_value_stays_one_word_of_text(assay, form):
    values = ["a b", "it's $(touch hit);*"]
    (assay.folder / "made").mkdir()
    assay("rank", "--pairs", 1, "--warmups", 0, "--working-directory", "made", "--environment", "K={k}",
          "--parameter", "v=" + ",".join(values), "--parameter", "k=1..2", *form, expect=(0, 4))
    assert {path.name for path in (assay.folder / "made").iterdir()} == {f"{v}.{k}" for v in values for k in (1, 2)}


def test_a_sweep_has_its_exponents_and_its_crossover(swept):
    (sweep,) = ranking_of(swept)["sweeps"]
    assert [curve["growth"]["exponent"]["estimate"] for curve in sweep["curves"]] == pytest.approx([2, 1], abs=0.001)
    assert sweep["crossovers"] == [{"from": 0, "to": 1, "after": "16", "by": "64", "size": pytest.approx(40)}]
    assert "Grows as n^2.00" in swept.printed and "\x1b" not in swept.printed
    swept("verify", swept.out)


@pytest.mark.parametrize("form", ["text", "markdown", "html", "csv", "bmf"])
def test_a_bundle_gives_the_same_report_as_its_folder(swept, form, tmp_path):
    bundle = tmp_path / "ranking.zip"
    swept("pack", swept.out, "--output", bundle)
    of_folder, of_bundle = (
        [line for line in swept("report", path, "--format", form).stdout.splitlines() if "assay verify" not in line]
        for path in (swept.out, bundle))
    assert of_folder == of_bundle and "square 256" in "".join(of_folder)


def test_markdown_has_the_findings_and_names_stay_text(swept):
    text = swept("report", swept.out, "--format", "markdown").stdout
    assert text.startswith("## ⏱️ Measured: 8 alternatives ranked")
    assert "between `n=16` and `64`, at about 40." in text
    prose = "".join(text.split("`")[::2])
    assert "@someone" not in prose and "<script" not in prose


def test_csv_and_bmf_have_a_row_for_each_alternative(swept):
    rows = list(csv.DictReader(io.StringIO(swept("report", swept.out, "--format", "csv").stdout)))
    assert [float(row["ratio"]) for row in rows] == pytest.approx([1, 10, 16, 40, 160, 256, 640, 4096])
    assert [rows[2][column] for column in ("name", "series", "parameter_n", "place")] == [
        "square 16", "square {n}", "16", "3"]
    measures = json.loads(swept("report", swept.out, "--format", "bmf").stdout)
    assert len(measures) == 8 and measures["square 16"]["ratio-to-best"]["value"] == pytest.approx(16)


@pytest.mark.parametrize("form", ["folded", "pprof", "speedscope", "trace", "coz"])
def test_a_format_of_profiles_says_that_a_ranking_has_none(swept, form):
    assert "a ranking has no profile" in swept("report", swept.out, "--format", form, expect=2).stderr


def store_families(assay):
    sizes = [8, 64, 512]
    store(assay.out, [comparison(f"grown/{n}", n / 8, call_ns=100 * n, stacks=None) for n in sizes]
          + [comparison(f"scaled/{n}", 1.5, call_ns=100 * n, stacks=None) for n in sizes])


def test_a_gate_shows_families_and_a_ranking_does_not_hide_it(assay):
    store_families(assay)
    assay("rank", *PRINTED, "echo cost 1", "echo cost 2", "false", expect=3)
    for form in ("text", "markdown", "html"):
        text = assay("report", assay.out, "--format", form).stdout
        assert text.count("Its growth changed: it grows faster than the baseline, by +1.00") == 1
        assert "scaled/{n}" in text and "echo cost 2" in text and "false" in text
    assert "Failed: 5 cases regressed, 1 passed; 2 alternatives ranked, 1 failed" in assay(
        "report", assay.out, "--format", "markdown").stdout


def test_the_plots_fit_a_phone_and_a_desktop(assay, swept):
    store_families(assay)
    assay("report", assay.out, "--output", "families.html")
    assay("report", swept.out, "--output", "sweep.html")
    with start_browser() as browser:
        page = Page(browser)
        for name, bands in (("families.html", 2), ("sweep.html", 4)):
            page.load(assay.folder / name)
            assert len(page.all(".chart .bounds")) == bands and page.layout_faults() == {}
        page.set_width(PHONE)
        dots = page.all(".chart .spot.line-0")
        heights = [dot.rect["y"] for dot in dots[:3]]
        assert heights[0] - heights[1] == pytest.approx(heights[1] - heights[2], abs=1.5)
        page.tap(dots[0])
        assert page.readout().startswith("A at n=4: 16")
        assert browser.title != "hit" and browser.get_log("browser") == []
        assert HOSTILE in browser.find_element(By.CSS_SELECTOR, ".lines").text
