"""The HTML report in a real browser."""
import pytest
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

from browser import set_colour_scheme, start_browser
from made_up_causal import TARGETS, causal_run
from made_up_evidence import HOSTILE_NAMES, comparison, failed_run, profiled_run, store


@pytest.fixture(scope="module")
def browser():
    with start_browser() as started:
        yield started


class Page:
    def __init__(self, browser, assay):
        self.browser = browser
        self.assay = assay

    def open(self, source=None):
        self.assay("report", source or self.assay.out, "--output", "report.html")
        self.browser.get("about:blank")
        self.browser.get((self.assay.folder / "report.html").as_uri())

    def all(self, selector):
        return self.browser.find_elements(By.CSS_SELECTOR, selector)

    def one(self, selector):
        (only,) = self.all(selector)
        return only

    def texts(self, selector):
        return self.browser.execute_script(
            "return [...document.querySelectorAll(arguments[0])].map(e => e.textContent)", selector
        )

    def wait(self, condition):
        WebDriverWait(self.browser, 120, poll_frequency=0.05).until(lambda _: condition())

    def frame(self, name, graph=0):
        return self.all("[data-view=flame]")[graph].find_element(By.CSS_SELECTOR, f'.frame[aria-label="{name}"]')

    def share(self, name):
        return self.frame(name).rect["width"] / self.frame("all").rect["width"]


@pytest.fixture
def page(browser, assay):
    yield Page(browser, assay)
    assert browser.get_log("browser") == []
    assert browser.execute_script("return performance.getEntriesByType('resource').length") == 0


def test_intervals_are_drawn_against_the_tolerance(assay, page):
    store(
        assay.out,
        [comparison("same", 1.0), comparison("slow", 1.1), comparison("fast", 0.9), failed_run()],
        removed=["gone"],
    )
    page.open()
    assert page.texts(".suite tbody a") == ["crash", "slow", "same", "fast"]
    assert page.texts(".unmeasured") == ["Removed: gone"]
    slow, same, fast = [span.rect for span in page.all(".suite .span")]
    zone = page.all(".suite .tolerated")[0].rect
    zero = page.all(".suite .zero")[0].rect["x"]
    assert (
        fast["x"] + fast["width"] < same["x"] < zero < same["x"] + same["width"] < zone["x"] + zone["width"] < slow["x"]
    )

    assert "boom" in page.one("article pre").text
    page.all(".suite tbody tr")[1].click()
    page.wait(lambda: page.texts(".case-title span")[0] == "slow")
    assert len(page.all("[data-view=pairs] circle title")) == 24
    assert page.texts("[data-view=distribution] .name") == ["baseline", "candidate"]
    baseline, candidate = [line.rect["x"] for line in page.all("[data-view=distribution] .centre")]
    assert baseline < candidate
    assert {"Limitations", "Machine", "Candidate build", "Where the time moved"} <= set(page.texts("h3"))


def test_the_flame_graph_zooms_and_searches(assay, page):
    store(assay.out, [profiled_run()])
    page.open()
    assert page.share("parse_block") == pytest.approx(0.65, abs=0.005)
    page.frame("parse_block").click()
    assert page.share("checksum") == pytest.approx(0.25 / 0.65, abs=0.005)
    assert "emit" not in page.texts(".frame")
    page.one("[data-view=flame] .control").click()
    assert page.share("emit") == pytest.approx(0.20, abs=0.005)
    page.one("[data-view=flame] input").send_keys("C")
    assert page.texts(".frame.match") == ["decode", "parse_block", "checksum"]
    assert "Matched: 80.0%" in page.one("[data-view=flame] .toolbar").text


def test_the_differential_graph_colours_time_and_not_share(assay, page):
    store(assay.out, [comparison(ratio=1.5)])
    page.open()

    def tint(name):
        value = page.browser.execute_script("return arguments[0].style.getPropertyValue('--tint')", page.frame(name))
        *colour, strength = value.strip("rgb()").replace("/", "").split()
        return int(colour[0]) > int(colour[2]), float(strength)

    assert tint("checksum") == (True, pytest.approx(0.7, abs=0.02))
    assert tint("emit")[1] < 0.02, "its share fell by a third, but its time stayed"
    assert page.share("emit") == pytest.approx(0.2 / 1.5, abs=0.005)
    page.all("[data-view=flame] .control")[1].click()
    assert page.share("emit") == pytest.approx(0.2, abs=0.005)


def test_causal_curves_are_drawn_on_one_scale_with_their_intervals(assay, page):
    store(assay.out, [causal_run(noise=0.02)])
    page.open()
    targets = assay.record()["causal"]["targets"]
    assert page.texts(".curves .decoy code") == ["cache::prefetch"]

    def heights(figure, selector, attribute):
        zero = float(figure.find_element(By.CSS_SELECTOR, ".zero").get_attribute("y1"))
        return [zero - float(mark.get_attribute(attribute)) for mark in figure.find_elements(By.CSS_SELECTOR, selector)]

    def assert_drawn(curves):
        figures = page.all(".curves figure")
        scale = heights(figures[0], ".point", "cy")[-1] / curves[0][-1]["time_saved_percent"]
        assert scale > 0 and len(figures) == len(curves)
        for figure, curve in zip(figures, curves):
            for key, marks in {"time_saved_percent": (".point", "cy"), "low": (".whisker", "y1")}.items():
                assert heights(figure, *marks) == pytest.approx([scale * point[key] for point in curve], abs=0.1)

    assert_drawn([target["curve"] for target in targets])
    assert len(page.all(".curves .amdahl")) == 4, "a wait has no share of the samples"
    page.all("[data-view=causal] option")[1].click()
    assert_drawn([target["other_curves"][0]["curve"] for target in targets])
    assert {"Hot, but not worth optimising", "Where threads wait"} <= set(page.texts("h3"))


def test_every_causal_target_can_be_reached_and_its_name_stays_text(assay, page):
    store(assay.out, [causal_run(targets=[("function", name, 0.09, TARGETS[0][3]) for name in HOSTILE_NAMES])])
    page.open()
    assert len(page.all(".curves figure")) == 6
    page.one("[data-view=causal] .more button").click()
    assert sorted(page.texts(".curves code")) == sorted(HOSTILE_NAMES)


def test_names_stay_text(assay, page):
    stacks = {("main", name): 1 / len(HOSTILE_NAMES) for name in HOSTILE_NAMES}
    store(
        assay.out,
        [comparison(name, stacks=stacks, issue=name) for name in HOSTILE_NAMES]
        + [comparison("{{script}}", issue="javascript:alert(1)")],
    )
    page.open()
    assert sorted(page.texts(".suite tbody a")) == sorted([*HOSTILE_NAMES, "{{script}}"])
    page.browser.find_element(By.LINK_TEXT, "a|b").click()
    page.wait(lambda: page.texts(".case-title span")[0] == "a|b")
    assert set(HOSTILE_NAMES) <= set(page.texts(".frame"))
    assert set(HOSTILE_NAMES) <= set(page.texts("header dd"))
    assert page.browser.title.startswith("Assay") and page.all("img, header a") == []


def test_light_and_dark(assay, page):
    store(assay.out, [comparison()])

    def is_dark():
        return int(page.one("body").value_of_css_property("background-color").split(",")[1]) < 128

    for scheme in ("dark", "light"):
        set_colour_scheme(page.browser, scheme)
        page.open()
        assert is_dark() == (scheme == "dark")
    page.one(".masthead button").click()
    assert is_dark()


def test_every_case_of_a_large_suite_can_be_reached(assay, page):
    store(assay.out, [failed_run(f"case {number:03}") for number in range(150)])
    page.open()
    page.browser.execute_script("document.querySelector('.suite .scroll').scrollTop = 1e6")
    page.wait(lambda: len(page.all(".suite tbody tr")) == 150)
    page.one(".suite input").send_keys("149")
    assert page.texts(".suite tbody a") == ["case 149"]


def test_withheld_traces_and_equal_values_still_draw(assay, page):
    files = comparison(ratio=1.0)
    for pair in files["observations.json"]["comparison"]["pairs"]:
        pair["reference"] = pair["subject"] = files["observations.json"]["comparison"]["pairs"][0]["reference"]
        pair["subject"]["turns"] = pair["subject"]["turns"][:1]
    store(assay.out, [files])
    assay("pack", assay.out, "--without-traces", "--output", "e.zip")
    page.open("e.zip")
    assert "withheld" in page.one("[data-view=note]").text
    assert len(page.all("svg")) == 2
