"""Heap views as text, files, pprof and HTML."""
import re

import pytest
from selenium.webdriver.common.by import By
from selenium.webdriver.support.select import Select

import heap_model
from browser import Page, start_browser
from heap_driver import FIXTURES, SCENARIOS, profile_heap
from test_sampler_exports import read_pprof


def profile_script(assay):
    (assay.folder / "script").write_bytes(heap_model.packed(heap_model.random_script(1, 300)))
    return profile_heap(assay, FIXTURES / "heap_script", "script")


def functions_in(text):
    return [line.split()[0] for line in text.splitlines() if line.startswith("    ")]


def test_text_prints_shared_frames_once_and_keeps_the_deepest(assay):
    profile_heap(assay, SCENARIOS, "forms")
    text = assay("report", assay.out, "--view", "alloc", "--region", "forms", "--top", 3).stdout
    context, *rows = re.split(r"\n#\d+ ", text)
    assert functions_in(context)[0] == "main" and "count 20, requested 12160 B" in context
    assert [functions_in(row) for row in rows] == [["every_form"]] * 3
    assert "count 1, " in rows[0] and re.search(r"scenarios\.cpp:\d+", rows[0])
    assert "and 16 smaller stacks (see --top): count 17," in rows[2], "two of the 20 blocks share a line"


@pytest.mark.parametrize("view, quantity", [("alloc", "actual"), ("dealloc", "actual"), ("churn", "count")])
def test_text_is_sorted_and_merges_what_prints_alike(assay, view, quantity):
    total = profile_script(assay)["heap"]["views"][view]["count"]
    text = assay("report", assay.out, "--view", view, "--top", 1000).stdout.split("\n== ")[0]
    rows = [row.strip().split("\n", 1) for row in re.split(r"\n#\d+ ", text)[1:]]
    sizes = [int(re.search(rf"{quantity} (\d+)", figures)[1]) for figures, _ in rows]
    assert len(rows) > 10 and sizes == sorted(sizes, reverse=True)
    assert len({frames for _, frames in rows}) == len(rows)
    assert sum(int(re.search(r"count (\d+)", figures)[1]) for figures, _ in rows) == total
    assert ("requested" in text) == (view != "dealloc")


def test_a_file_per_region_and_view_stays_in_its_folder(assay, tmp_path):
    profile_script(assay)
    assay("report", assay.out, "--output-dir", "views")
    files = list((tmp_path / "views").iterdir())
    assert len(files) == 4 * 6 and all(re.fullmatch(r"[\w.-]+\.txt", file.name) for file in files)
    assert (tmp_path / "views" / "region-red.churn-alloc.txt").read_text() == assay(
        "report", assay.out, "--view", "churn-alloc", "--region", "red", "--top", 1000).stdout


def test_pprof_holds_each_quantity(assay, tmp_path):
    profile_heap(assay, SCENARIOS, "forms", pairs=2)
    assay("report", assay.out, "--format", "pprof", "--view", "churn-alloc", "--region", "forms", "--output", "heap.pb")
    read = read_pprof(tmp_path / "heap.pb")
    kinds = [(read.string_table[kind.type], read.string_table[kind.unit]) for kind in read.sample_type]
    assert kinds == [("churn_alloc_objects", "count"), ("churn_alloc_requested", "bytes"),
                     ("churn_alloc_space", "bytes")]
    assert sorted(list(sample.value[:2]) for sample in read.sample if sample.value[0] == 1)[:2] == [[1, 0], [1, 64]]
    assert [sum(sample.value[column] for sample in read.sample) for column in (0, 1)] == [20, 12160]


@pytest.mark.parametrize("options, message", [
    (["--view", "peek"], "peak"),
    (["--quantity", "bytes"], "actual"),
    (["--view", "dealloc", "--quantity", "requested"], "no requested bytes"),
    (["--region", "form"], "forms"),
    (["--top", "0"], "--top"),
    (["--format", "folded", "--view", "all"], "one view"),
    (["--format", "csv", "--view", "peak"], "--view"),
    (["--format", "folded", "--output-dir", "views"], "text"),
])
def test_bad_choices_are_refused(assay, options, message):
    profile_heap(assay, SCENARIOS, "forms")
    assert message in assay("report", assay.out, *options, expect=2).stderr


def test_a_view_needs_a_heap_profile(assay):
    assay("run", "--pairs", 1, "--profile", "none", "--", SCENARIOS, "forms")
    assert "--profile heap" in assay("report", assay.out, "--view", "alloc", expect=2).stderr


def test_html_draws_the_chosen_scope_view_and_quantity(assay, tmp_path):
    profile_heap(assay, SCENARIOS, "failures")
    assay("report", assay.out, "--output", "report.html")
    with start_browser() as browser:
        page = Page(browser).load(tmp_path / "report.html")
        card = browser.find_element(By.CSS_SELECTOR, "[data-view=heap]")

        def figures_of_all(**choices):
            for label, text in choices.items():
                Select(card.find_element(By.CSS_SELECTOR, f"[aria-label={label}]")).select_by_visible_text(text)
            page.hover(page.one(".frame[aria-label=all]"))
            return page.readout()

        assert "1.95 KiB" in figures_of_all(Scope="region failures", View="added", Quantity="requested")
        assert not card.find_elements(By.CSS_SELECTOR, "[aria-label=free_reserve]")
        figures_of_all(View="dealloc")
        assert card.find_elements(By.CSS_SELECTOR, "[aria-label=free_reserve]")
        assert page.layout_faults() == {} and browser.get_log("browser") == []
