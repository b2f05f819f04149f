"""A marks file as evidence, and timelines in the Markdown and HTML reports."""
import csv
import re
import subprocess

import pytest
from selenium.webdriver import ActionChains
from selenium.webdriver.common.by import By

from browser import PHONE, Page, start_browser
from driver import codes
from test_timeline import SCENARIOS, run, series_of, trace_of


@pytest.fixture
def marks(tmp_path):
    subprocess.run([SCENARIOS, "writes"], check=True)
    return tmp_path / "marks.csv"


def save_again(path, change_time=str, **dialect):
    """As a spreadsheet does: another encoding and delimiter, and numbers as it shows them."""
    with open(path, newline="", encoding="utf-8") as file:
        header, *rows = csv.reader(file)
    with open(path, "w", newline="", encoding=dialect.pop("encoding", "utf-8-sig")) as file:
        csv.writer(file, **dialect).writerows([header] + [[*row[:2], change_time(row[2]), *row[3:]] for row in rows])


@pytest.mark.parametrize("form", [
    None, {"delimiter": ";"}, {"delimiter": "\t", "encoding": "utf-16"}, {"quoting": csv.QUOTE_ALL},
    {"change_time": lambda time: f"{int(time):,}"}])
def test_a_marks_file_becomes_a_record(assay, marks, form):
    if form:
        save_again(marks, **form)
    assay("import", "--out", assay.out, marks)
    record = assay.record()
    assert record["verdict"] == "measured"
    assert codes(record) == {"imported", "timeline_one_run"}
    assert (record["timeline"]["marks"], record["timeline"]["rss_change_kb"]) == (3, 1500)
    assert series_of(record["timeline"])["zone:solve"]["median_ns"] == 51_000
    assert "103 zones" in record["conclusion"]
    assay("verify", assay.out)
    assert sum(event["name"] == "solve" for event in trace_of(assay)) == 101


def test_times_that_a_spreadsheet_has_rounded(assay, marks):
    save_again(marks, lambda time: f"{int(time):.8E}")
    assay("import", "--out", assay.out, marks)
    assert "timeline_rounded" in codes(assay.record())
    assert series_of(assay.record()["timeline"])["zone:solve"]["median_ns"] == 51_000

    save_again(marks, lambda time: f"{float(time):.5E}")
    assert "marks.csv:2: steady_time_ns has been rounded" in assay("import", "--out", "b", marks, expect=2).stderr


def test_an_error_names_file_and_line(assay, marks):
    marks.write_bytes(marks.read_bytes() + b"late,,soon,,,\r\n")
    message = assay("import", "--out", assay.out, marks, expect=2).stderr
    assert message.count("marks.csv") == 1 and "marks.csv:108: steady_time_ns 'soon'" in message
    assert not assay.records()


def test_the_fences_of_a_code_block_are_no_rows(assay, marks):
    marks.write_bytes(b"```csv\n" + marks.read_bytes() + b"```\n")
    assay("import", "--out", assay.out, marks)
    assert "103 zones" in assay.record()["conclusion"]


def test_two_files_give_a_ratio_but_no_verdict(assay, marks):
    marks.rename("before.csv")
    subprocess.run([SCENARIOS, "writes", "3"], check=True)
    assay("import", "--out", assay.out, "--metric", "zone:solve", "before.csv", marks, expect=4)
    assert assay.record()["comparison"]["ratio"]["estimate"] == pytest.approx(3)
    assert series_of(assay.record()["baseline_timeline"])["zone:solve"]["mean_ns"] == 51_000


def test_markdown_lists_phases_and_zones(assay):
    run(assay, SCENARIOS, "known")
    text = assay("report", assay.out, "--format", "markdown").stdout
    assert re.search(r"phase:device.*3\.00 ms", text) and re.search(r"zone:solve.*51\.0 µs", text)


def test_a_browser_draws_lanes_and_memory(assay, tmp_path):
    run(assay, SCENARIOS, "known")
    assay("report", assay.out, "--format", "html", "--output", "report.html")
    with start_browser() as browser:
        page = Page(browser).load(tmp_path / "report.html")
        texts = page.texts
        assert {"thread 1", "worker 1", "events (2)", "device", "resident memory"} <= set(texts(".lanes text"))
        assert texts(".lanes .pin", "data-reading")[0].startswith("start (size=3,kind=<b>)")
        assert [text.split(" at ")[0] for text in texts(".lanes circle", "data-reading")][:2] == [
            "1000 KiB", "3.9063 MiB"]
        assert "</script><img src=x>: 50 µs, from 5.151 ms" in texts(".lanes rect", "data-reading")
        assert texts("img") == []

        # The left fifth of the plot is before the first event.
        lanes = browser.find_element(By.CSS_SELECTOR, "svg.lanes")
        browser.execute_script("arguments[0].scrollIntoView()", lanes)
        assert "event 1" in texts(".lanes text")
        drag = ActionChains(browser).move_to_element(lanes).move_by_offset(-400, 0).click_and_hold()
        drag.move_by_offset(100, 0).release().perform()
        assert "event 1" not in texts(".lanes text") and "solve" in texts(".lanes text")
        page.tap(page.button("All"))
        assert "event 1" in texts(".lanes text")
        assert page.layout_faults() == {}
        page.set_width(PHONE)
        page.tap(page.all(".lanes [data-reading^='solve:']")[0])
        assert page.readout().startswith("solve: ")
        assert browser.get_log("browser") == []
