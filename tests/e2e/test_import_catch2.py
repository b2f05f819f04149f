"""Catch2's XML becomes evidence with its means, and without samples that it does not hold."""
import math

import pytest

from driver import codes
from test_import import gbench_results, import_files, suite_of


def benchmark(name, mean=1000, deviation=10, samples=100, ci=0.95, in_tag=""):
    return f"""<BenchmarkResults name="{name}"{in_tag} samples="{samples}" resamples="100000" iterations="7">
      <!-- All values in nano seconds -->
      <mean value="{mean}" lowerBound="{mean - 2}" upperBound="{mean + 3}" ci="{ci}"/>
      <standardDeviation value="{deviation}" lowerBound="0" upperBound="99" ci="{ci}"/>
      <outliers variance="0.5" lowMild="0" lowSevere="0" highMild="1" highSevere="0"/>
    </BenchmarkResults>
"""


PLACE = 'filename="/home/alice/src/codec.cpp" line="12"'
SECTION_END = '<OverallResults successes="0" failures="0" expectedFailures="0"/>\n'


def section(name, *content):
    return f'<Section name="{name}" {PLACE}>\n{"".join(content)}{SECTION_END}</Section>\n'


def case(name, *content, success="true"):
    return f'<TestCase name="{name}" {PLACE}>\n{"".join(content)}<OverallResult success="{success}"/>\n</TestCase>\n'


def false_assertion(macro="CHECK"):
    return f"""<Expression success="false" type="{macro}" {PLACE}>
      <Original>\n size &lt; 2\n </Original>\n <Expanded>\n 3 &lt; 2\n </Expanded>\n</Expression>"""


def catch2_results(*cases, version=3):
    content = "".join(cases) + SECTION_END
    root = f'<Catch name="/home/alice/bench">\n<Group name="bench">\n{content}</Group>\n</Catch>'
    if version == 3:
        root = f'<Catch2TestRun name="/home/alice/bench" catch2-version="3.16.0">\n{content}</Catch2TestRun>'
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{root}\n'.encode()


CATCH2_ODDITIES = catch2_results(
    case("throws", benchmark("before"),
         '<BenchmarkResults name="b"><failed message="cannot open /home/alice/in.txt"/></BenchmarkResults>',
         f"<Exception {PLACE}>cannot open /home/alice/in.txt</Exception>", success="false"),
    case("wrong", section("checks", false_assertion()), section("times", benchmark("b")), success="false"),
    case("wrong inside", benchmark("good"), benchmark("bad", in_tag=">" + false_assertion()), success="false"),
    case("never started", f"<Failure {PLACE}>no input</Failure>", success="false"),
    case("should fail", benchmark("b"), success="false"),
    case("may fail", false_assertion(), benchmark("b")),
    case("allowed", false_assertion("CHECK_NOFAIL"), false_assertion("CHECKED_IF"), benchmark("good"),
         benchmark("bad", in_tag=">" + false_assertion()), success="false"),
    case("skips", section("avx", f"<Skip {PLACE}>no AVX</Skip>"), benchmark("b"),
         f'<BenchmarkResults name="neon"><Skip {PLACE}/><failed message="nested SKIP()"/></BenchmarkResults>'),
    case("unit test"),
)


def outcomes(records):
    return {name: record.get("failure", {}).get("kind", record["verdict"]) for name, record in records.items()}


@pytest.mark.parametrize("version", [2, 3])
def test_each_benchmark_is_a_case_with_its_mean_and_no_samples(assay, version):
    content = [
        benchmark("sum&lt;int>", 1.5e6, deviation=40, samples=20),
        section("small", section("sorted", benchmark("find", 20), benchmark("find", 30))),
        benchmark("unanalysed", 40, deviation=0, ci=0),
    ]
    records = import_files(assay, catch2_results(case("vector", *content), version=version))
    results = {name: record["imported"]["results"] for name, record in records.items()}
    assert {name: each["mean_ns"] for name, each in results.items()} == {
        "vector/sum<int>": 1.5e6, "vector/small/sorted/find": 20, "vector/small/sorted/find #2": 30,
        "vector/unanalysed": 40,
    }
    assert results["vector/sum<int>"]["spread"] == {
        "samples": 20, "deviation_ns": 40, "mean_low_ns": 1.5e6 - 2, "mean_high_ns": 1.5e6 + 3, "level": 0.95
    }
    assert "spread" not in results["vector/unanalysed"]
    record = records["vector/sum<int>"]
    assert (record["imported"]["tool"], record["workload"]["kind"]) == ("catch2", "catch2")
    assert results["vector/sum<int>"].get("tool_version") == {2: None, 3: "3.16.0"}[version]
    assert "unprofiled" not in record["paired_execution"] and codes(record) == {"imported", "aggregates_only"}
    assert "Catch2 reported a mean of 1.50 ms" in record["conclusion"]
    assert ",1500000," in assay("report", assay.out, "--format", "csv").stdout


def test_failures_and_skips_are_all_accounted_for(assay):
    records = import_files(assay, CATCH2_ODDITIES, expect=3)
    assert outcomes(records) == {
        "throws/before": "measured", "throws/b": "benchmark_error", "wrong/times/b": "failed_check",
        "wrong inside/good": "measured", "wrong inside/bad": "failed_check", "never started": "failed_check",
        "should fail/b": "failed_check", "may fail/b": "measured", "allowed/good": "measured",
        "allowed/bad": "failed_check", "skips/b": "measured",
    }
    assert suite_of(assay)["skipped"] == ["skips/avx", "skips/neon"]
    assert records["wrong/times/b"]["failure"]["message"] == "An assertion failed at codec.cpp:12: size < 2 is 3 < 2."
    assert records["throws/b"]["failure"]["message"] == "The benchmark reported an error: cannot open in.txt."
    assert not any("alice" in path.read_text() for path in assay.out.rglob("*.json"))


def test_catch2_2_closes_the_wrong_elements_after_a_require_in_a_benchmark(assay):
    left_open = f'<BenchmarkResults name="b">{false_assertion("REQUIRE")}{SECTION_END}</BenchmarkResults>'
    first = f'<TestCase name="first"><Section name="a">{left_open}{section("c", benchmark("d"))}'
    first += '<OverallResult success="false"/></Section>'
    text = catch2_results(first, case("second", benchmark("e")), "</TestCase>", version=2)
    assert outcomes(import_files(assay, text, expect=3)) == {
        "first/a/b": "failed_check", "first/c/d": "measured", "second/e": "measured"
    }


def test_a_crash_in_a_benchmark_leaves_the_root_open_and_is_a_failure(assay):
    crash = f'<BenchmarkResults name="b"><FatalErrorCondition {PLACE}>SIGSEGV</FatalErrorCondition>'
    crash += '<OverallResult success="false"/></BenchmarkResults>'
    text = f'<Catch2TestRun>{case("first", benchmark("a"))}<TestCase name="second">{crash}</TestCase>'
    records = import_files(assay, text.encode(), expect=3)
    assert outcomes(records) == {"first/a": "measured", "second/b": "signal"}
    assert "SIGSEGV" in records["second/b"]["conclusion"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_that_a_shell_redirected_with_the_programs_output(assay, encoding):
    noisy = case("é", "vector<int> & \x1b[1m", benchmark("b", 77, samples=5, in_tag="set up: 1<2\n"))
    text = '{"log": "starting"}\n' + catch2_results(noisy).decode() + "<done>\n"
    results = import_files(assay, text.replace("\n", "\r\n").encode(encoding))["é/b"]["imported"]["results"]
    assert (results["mean_ns"], results["spread"]["samples"]) == (77, 5)


def test_two_files_are_compared_by_name(assay):
    old = catch2_results(case("t", benchmark("kept", 100), benchmark("gone")), case("u", "<Skip/>"), version=2)
    new = catch2_results(case("t", benchmark("kept", 120)), case("u", benchmark("b")))
    record = import_files(assay, old, new, expect=4)["t/kept"]
    assert record["comparison"]["ratio"]["estimate"] == pytest.approx(1.2) and "not_paired" in codes(record)
    assert (suite_of(assay)["added"], suite_of(assay)["removed"]) == (["u/b"], ["t/gone"])


def test_the_terminal_shows_the_mean(assay):
    import_files(assay, catch2_results(case("t", benchmark("b", 2500, deviation=40, samples=20))))
    assert "2.50 µs mean of 20 samples, deviation 40.0 ns" in assay("report", assay.out).stdout


def test_the_interval_is_welchs_widened_by_the_allowance(assay):
    # Each mean has a relative error of 0.1 / sqrt(2) with 2 degrees of freedom. Tables give t = 3.746947 at 99% with 4.
    files = [catch2_results(case("t", benchmark("b", mean, mean / 10, samples=3))) for mean in (100, 300)]
    ratio = import_files(assay, *files, expect=1)["t/b"]["comparison"]["ratio"]
    factor = 1.35 * math.exp(0.3746947)
    assert [ratio[key] for key in ("low", "estimate", "high")] == pytest.approx([3 / factor, 3, 3 * factor])


@pytest.mark.parametrize("options", [{"samples": 2}, {"ci": 0, "deviation": 0}])
def test_means_without_a_known_spread_have_no_interval(assay, options):
    files = [catch2_results(case("t", benchmark("b", mean, **options))) for mean in (100, 300)]
    ratio = import_files(assay, *files, expect=4)["t/b"]["comparison"]["ratio"]
    assert ratio["estimate"] == 3 and "low" not in ratio


ONE = catch2_results(case("t", benchmark("b")))
BAD_FILES = {
    "holds no benchmark. Name hidden": [catch2_results(case("t"))],
    '"t" failed. An assertion': [catch2_results(case("t", false_assertion("REQUIRE"), success="false"))],
    '"t" was skipped': [catch2_results(case("t", "<Skip/>"))],
    "cut short at line 6, column 12": [ONE[:ONE.index(b"<mean") + 5]],
    "line 6, column 7: the mean's value is \"-1000\"": [ONE.replace(b'"1000"', b'"-1000"')],
    "the mean's ci is \"0,95\"": [ONE.replace(b"0.95", b"0,95")],
    "line 11, column 3: mismatched tag": [ONE.replace(b"</TestCase>", b"</Section>")],
    "line 15, column 1: a second run starts": [ONE + ONE],
    "undefined entity": [b'<!DOCTYPE Catch [<!ENTITY e "x">]>\n<Catch><TestCase name="&e;"/></Catch>'],
    "--reporter xml": [b'<?xml version="1.0"?>\n<testsuites/>'],
    "it is Catch2's JSON": [{"version": 1, "test-run": {}}],
    "one file is Catch2's and the other Google Benchmark's": [ONE, gbench_results({"t/b": [1]})],
    "no case in common": [ONE, catch2_results(case("t", benchmark("c")))],
}


@pytest.mark.parametrize("cause", BAD_FILES)
def test_bad_xml_names_its_cause_and_stores_nothing(assay, cause):
    assert cause in import_files(assay, *BAD_FILES[cause], expect=2)
