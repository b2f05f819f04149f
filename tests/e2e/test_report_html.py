"""The HTML report in a real browser."""
import re

import pytest
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys

from browser import DESKTOP, PHONE, TABLET, WIDTHS, Page, set_colour_scheme, start_browser
from driver import Assay
from made_up_causal import TARGETS, causal_run
from made_up_evidence import HOSTILE_NAMES, comparison, failed_run, profiled_run, store

STRING = "std::__cxx11::basic_string<char, std::char_traits<char>, std::allocator<char> >"
TABLE = (f"shop::dense::v4_8_1::detail::table<{STRING}, std::vector<{STRING}, std::allocator<{STRING} > >, "
         f"shop::hash<{STRING}, void>, std::equal_to<{STRING} >, shop::bucket_type::standard, false>")
FIND, PLACE = TABLE + "::do_find", TABLE + "::place_and_shift_up"
LONG_STACKS = {
    ("main", "assay::detail::run_calls", "index_words"): 0.14,
    ("main", "assay::detail::run_calls", "index_words", PLACE): 0.60,
    ("main", "assay::detail::run_calls", "index_words", FIND): 0.20,
    ("main", "report", FIND): 0.06,
}
LONG_CASE = f"BM_count_words<std::map<{STRING}, std::vector<unsigned long>>>/1024"
EDITED = "return probe(key) && verify(key, \"</script><b>\", some_rather_long_argument, and_another_long_argument);"


@pytest.fixture(scope="module")
def browser():
    with start_browser() as started:
        yield started


class ReportPage(Page):
    def __init__(self, browser, assay):
        super().__init__(browser)
        self.assay = assay

    def open(self, source=None, width=DESKTOP):
        self.assay("report", source or self.assay.out, "--output", "report.html")
        self.load(self.assay.folder / "report.html", width)

    def open_case(self):
        return self.texts(".case-title span")[0]

    def search(self, text):
        box = self.one("[data-view=flame] input")
        box.send_keys(Keys.CONTROL, "a", Keys.NULL, text)
        return self.texts(".matched")[0]

    def frame(self, name):
        """The first that is named so, after any scopes."""
        return self.all(f'.frame[aria-label="{name}"], .frame[aria-label$="::{name}"]')[0]

    def share(self, name):
        return self.frame(name).rect["width"] / self.frame("all").rect["width"]


@pytest.fixture
def page(browser, assay):
    yield ReportPage(browser, assay)
    assert browser.get_log("browser") == []
    assert browser.execute_script("return performance.getEntriesByType('resource').length") == 0


def store_source(profile, body_of_find="return probe(key);"):
    lines = [""] * 60
    for frame in profile["frames"]:
        body = body_of_find if frame["function"] == FIND else "work();"
        lines[frame["line"] - 2:frame["line"] + 1] = [f"void {frame['function'].split('::')[-1]}() {{", body, "}"]
    profile["sources"] = [{"path": "${SOURCE}/codec.cpp", "text": "\n".join(lines)}]


def written_page(tmp_path_factory, cases):
    assay = Assay(tmp_path_factory.mktemp("page"))
    assay("report", store(assay.out, cases), "--output", assay.folder / "report.html")
    return assay.folder / "report.html"


@pytest.fixture(scope="module")
def long_run(tmp_path_factory):
    """A fifth of its CPU time has no samples."""
    files = profiled_run(LONG_CASE, stacks=LONG_STACKS)
    samples = files["cpu-profile.json"]["processes"][0]
    samples["cpu_ns"] = samples["cpu_ns"] * 5 // 4
    store_source(files["cpu-profile.json"])
    return written_page(tmp_path_factory, [files])


@pytest.fixture(scope="module")
def long_gate(tmp_path_factory):
    """All of its change is in FIND, whose text is stored. It has a command of its own."""
    files = comparison(LONG_CASE, 1.5, stacks=LONG_STACKS)
    store_source(files["baseline-cpu-profile.json"])
    store_source(files["cpu-profile.json"], EDITED)
    files["observations.json"]["identity"]["case_command"] = {"words": ["assay", "compare", "a b"], "environment": {}}
    return written_page(tmp_path_factory, [files, comparison("same", 1.0, stacks=None), failed_run()])


@pytest.fixture(scope="module")
def thousand_cases(tmp_path_factory):
    def case(number):
        slow = number < 20
        name = LONG_CASE.replace("1024", f"{number:04}")
        ratio = 1.5 - number / 50 if slow else 1
        return comparison(name, ratio, pairs=20, turns=1, seed=number, stacks=slow and LONG_STACKS)

    return written_page(tmp_path_factory, map(case, range(1000)))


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
    assert page.open_case() == "slow"
    assert len(page.all("[data-view=pairs] circle")) == 24
    assert page.texts("[data-view=distribution] .name") == ["baseline", "candidate"]
    baseline, candidate = [line.rect["x"] for line in page.all("[data-view=distribution] .centre")]
    assert baseline < candidate
    assert "Machine" not in page.texts("h3")
    page.tap(page.button("How it was measured"))
    page.wait(lambda: {"Machine", "Candidate build"} <= set(page.texts("h3")))


def test_the_finding_comes_first_and_then_where_and_what_to_do(page, long_gate):
    page.load(long_gate)
    assert page.texts(".suite tbody small")[0] == "It exited with code 3."
    assert page.texts(".suite tbody small")[1].endswith("::do_find") and page.texts(".suite tbody small")[2] == ""
    page.tap(page.all(".suite tbody tr")[1])
    assert page.texts("article .card", "data-view")[:4] == ["summary", "table", "next", "limitations"]
    assert page.texts(".lead")[0].startswith("The candidate is slower (+")
    first, *_, last = page.texts("[data-view=table] tbody td:first-child")
    assert first.endswith("table‹…›::do_find") and last == "all the rest"
    assert page.texts("[data-view=next] .command") == ["assay compare 'a b'"]
    assert all(page.is_in_sight(page.one(part)) for part in (".lead", "[data-view=next]"))


def test_a_limitation_is_said_once_and_only_if_it_bears_on_the_verdict(page, long_gate):
    page.load(long_gate, fragment="#case-3")
    assert "batched_calls" not in page.texts(".limitation > code")
    page.tap(page.button("no bearing on this verdict"))
    page.wait(lambda: "batched_calls" in page.texts("article .limitation > code"))
    page.tap(page.button("The suite"))
    page.wait(lambda: page.all(".shared .limitation"))
    codes = page.texts(".shared .limitation > code")
    assert len(codes) == len(set(codes))
    page.tap(page.all(".shared button")[codes.index("batched_calls")])
    assert page.texts(".suite tbody a", "title") == [LONG_CASE, "same"]


def test_long_names_fit_every_screen(page, long_gate, long_run):
    for file, fragment in (long_gate, "#case-2"), (long_run, ""):
        page.load(file, fragment=fragment)
        page.tap(page.button("How it was measured"))
        page.wait(lambda: "Machine" in page.texts("h3"))
        assert page.layout_faults() == {}
        assert max(map(len, page.texts("td.name > code, td.name > a, .frame"))) < 100


@pytest.mark.parametrize("gesture", ["tap", "hover", "key"])
def test_the_whole_name_is_one_gesture_away(page, long_run, gesture):
    page.load(long_run, PHONE if gesture == "tap" else DESKTOP)
    name = page.all("[data-view=table] .shortened")[0]
    assert name.text.endswith("table‹…›::place_and_shift_up") and page.readout() == ""
    if gesture == "key":
        page.focus(name)
        page.press(Keys.ENTER)
    else:
        getattr(page, gesture)(name)
    assert page.readout() == PLACE and page.is_in_sight(name)
    page.press(Keys.ESCAPE)
    assert page.readout() == ""


def test_the_flame_graph_has_its_tables_shares_and_searches_whole_names(page, long_run):
    page.load(long_run)
    assert page.texts("[data-view=table] td[data-title='With callees']") == ["60.0%", "26.0%", "94.0%"]
    for text in "do_find", "table::do_find", "standard, false>::do_find":
        assert page.search(text) == "1 function, with callees: 26.0%"
    assert page.search("bucket_type") == "2 functions, with callees: 86.0%"
    assert page.search("assay::") == "No match"
    page.hover(page.frame("do_find"))
    assert page.readout() == f"20.0% here, with its callees; 26.0% from all callers.{FIND}"
    assert "per call" not in page.texts("[data-view=flame]")[0]


def test_a_search_finds_a_function_whose_frames_are_all_too_light_to_keep(assay, page):
    """Of 25,000 frames the page keeps 20,000 at most."""
    light = {("main", f"from_{a}", f"by_{b}", *[f"step_{c}" for c in range(8)], "spread"): 0.001
             for a in range(50) for b in range(50)}
    files = profiled_run(stacks={**light, ("main", "heavy"): 7.5})
    del files["cpu-profile.json"]["processes"][1:]
    store(assay.out, [files])
    page.open()
    assert "spread" not in page.texts(".frame", "aria-label")
    assert page.search("spread") == "1 function, with callees: 25.0%"


def test_a_frames_figures_are_reached_by_touch(page, long_run):
    page.load(long_run, PHONE)
    page.tap(page.frame("place_and_shift_up"))
    assert page.readout() == f"Zoom60.0% with its callees.{PLACE}"
    assert page.is_in_sight(page.frame("place_and_shift_up")) and page.share("place_and_shift_up") < 0.61
    page.tap(page.frame("place_and_shift_up"))
    assert page.share("place_and_shift_up") == 1 and page.readout().startswith("60.0%")
    page.tap(page.one("[data-view=flame] h3"))
    assert page.readout() == ""


def test_a_flame_graph_is_one_tab_stop_with_arrow_keys(page, long_run):
    page.load(long_run)
    assert page.tab_stops(".flame") == 1
    page.focus(page.one("[data-view=flame] input"))
    page.press(Keys.TAB, Keys.DOWN, Keys.DOWN, Keys.DOWN)
    assert page.readout().endswith(PLACE), "down goes to the heaviest callee"
    page.press(Keys.RIGHT, Keys.ENTER)
    assert page.readout().startswith("6.0% here") and page.share("do_find") == 1
    page.press(Keys.UP)
    assert page.readout().endswith(".report")
    page.press(Keys.ESCAPE)
    assert page.share("report") == pytest.approx(0.06, abs=0.005)


def test_the_differential_graph_has_the_times_that_head_the_case(page, long_gate):
    page.load(long_gate, fragment="#case-2")
    change, baseline, candidate = page.texts(".figure .value")[:3]
    page.hover(page.frame("all"))
    drawn = [float(word) for word in page.readout().split()[:4:3]]
    assert drawn == pytest.approx([float(baseline.split()[0]), float(candidate.split()[0])], abs=0.051)
    row = page.texts("[data-view=table] tbody tr:first-child td.number")
    assert page.search("do_find") == "1 function, with callees: {} → {} ({})".format(*row)


def test_a_plots_marks_are_read_by_touch_and_by_keys(page, long_gate):
    page.load(long_gate, PHONE, "#case-2")
    page.tap(page.all("[data-view=pairs] circle")[4])
    assert page.readout().startswith("Pair 5: +")
    page.press(Keys.RIGHT)
    assert page.readout().startswith("Pair 6: +")
    page.press(Keys.END)
    assert page.readout().startswith("Pair 24: +") and page.tab_stops("[data-view=pairs]") == 1


@pytest.mark.parametrize("width", [PHONE, DESKTOP])
def test_the_source_view_shows_the_edit_with_its_cost(page, long_gate, width):
    page.load(long_gate, width, "#case-2")
    assert page.texts(".source .removed .statement") == ["return probe(key);"]
    assert page.texts(".source .added .statement") == [EDITED] and page.all(".source b") == []
    page.tap(page.one(".source .added .heat"))
    cost = re.fullmatch(r"Line 38: candidate (\S+) µs, change \+\1 µs", page.readout())
    assert float(cost[1]) == pytest.approx(7.6, rel=0.01), "0.26 and 0.5 of the baseline's 10 µs"
    assert width == DESKTOP or page.is_in_sight(page.one(".source .added .statement"))
    page.tap(page.one(".source-title .shortened"))
    assert page.readout() == FIND


def test_the_source_view_has_the_tables_shares_for_the_chosen_function(page, long_run):
    page.load(long_run, TABLET)
    assert page.texts(".source-choice [aria-pressed=true]")[0].endswith("place_and_shift_up")
    page.tap(page.button("do_find"))
    assert page.texts(".source-title b") == ["26.0% self, 26.0% total"]
    page.focus(page.one(".source-box"))
    page.press(Keys.DOWN)
    assert page.readout() == "Line 38: self 26.00%, total 26.00%"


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
    assert page.texts(".matched") == ["3 functions, with callees: 80.0%"]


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
    page.tap(page.all(".curves .point")[0])
    assert "% faster saves" in page.readout() and page.layout_faults() == {}


def test_every_causal_target_can_be_reached_and_its_name_stays_text(assay, page):
    store(assay.out, [causal_run(targets=[("function", name, 0.09, TARGETS[0][3]) for name in HOSTILE_NAMES])])
    page.open()
    assert len(page.all(".curves figure")) == 6
    page.one("[data-view=causal] .more button").click()
    shown = page.texts(".curves code")
    assert len(shown) == len(HOSTILE_NAMES) and {name for name in HOSTILE_NAMES if len(name) < 40} <= set(shown)
    assert page.all("img") == []


def test_names_stay_text(assay, page):
    stacks = {("main", name): 1 / len(HOSTILE_NAMES) for name in HOSTILE_NAMES}
    store(
        assay.out,
        [comparison(name, stacks=stacks, issue=name) for name in HOSTILE_NAMES]
        + [comparison("{{script}}", issue="javascript:alert(1)")],
    )
    page.open()
    page.button("Show 2 more").click()
    assert sorted(page.texts(".suite tbody a")) == sorted([*HOSTILE_NAMES, "{{script}}"])
    page.browser.find_element(By.LINK_TEXT, "a|b").click()
    assert page.open_case() == "a|b"
    assert set(HOSTILE_NAMES) <= set(page.texts(".frame", "aria-label"))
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


def test_a_thousand_cases_make_a_small_page_that_draws_few_at_first(page, thousand_cases):
    assert thousand_cases.stat().st_size < 6_000_000
    page.load(thousand_cases)
    assert len(page.all(".suite tbody tr")) == 10 and page.open_case().endswith("/0000")
    assert page.layout_faults() == {}
    page.one(".suite input").send_keys("traits<char>, std::allocator<char> >, std::vector<unsigned long>>>/099")
    assert sorted(label[-4:] for label in page.texts(".suite tbody a")) == [f"099{digit}" for digit in range(10)]


@pytest.mark.parametrize("width", WIDTHS)
def test_a_chosen_case_comes_into_sight_and_leads_back(page, thousand_cases, width):
    page.load(thousand_cases, width, "#case-700")
    assert page.is_in_sight(page.one(".case-title")) and "700 of 1000" in page.one(".steps").text
    page.tap(page.button("All cases"))
    assert page.is_in_sight(page.one(".suite tr.open")) and page.focused().get_attribute("title") == page.open_case()
    page.tap(page.all(".suite tbody tr")[2])
    assert page.open_case().endswith("/0002")
    assert page.is_in_sight(page.one(".case-title")) and page.is_in_sight(page.one(".figures"))
    page.tap(page.button("Next"))
    assert page.open_case().endswith("/0003")
    page.browser.back()
    page.wait(lambda: page.open_case().endswith("/0002"))


def test_every_case_is_reached_by_keys_through_one_tab_stop(page, thousand_cases):
    page.load(thousand_cases, TABLET)
    page.focus(page.one(".suite input"))
    page.press(Keys.TAB, Keys.END, Keys.DOWN, Keys.END, Keys.DOWN, Keys.END, Keys.ENTER)
    assert "1000 of 1000" in page.one(".steps").text and page.tab_stops(".suite tbody") == 1
    assert page.focused() == page.one(".case-title") and page.is_in_sight(page.focused())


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
