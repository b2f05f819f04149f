"""Other tools' results become evidence that claims no more than they support."""
import json
import math
import random
import shutil
import socket
import subprocess

import pytest

from driver import codes

GBENCH_ODDITIES = b"""{"context": {"host_name": "alices-laptop", "executable": "/home/alice/bench", "num_cpus": 8,
  "library_build_type": "debug", "load_avg": []}, "benchmarks": [
{"name": "BM_a<int, 2>/8", "run_name": "BM_a<int, 2>/8", "run_type": "iteration", "threads": 1, "iterations": 100,
 "real_time": 1.5, "cpu_time": 1.25, "time_unit": "us", "rate": NaN, "huge": -Infinity, "threads": 7,
 "label": "a\x01\tb\xff NaN"},
{"name": "BM_error", "run_name": "BM_error", "run_type": "iteration", "error_occurred": true,
 "error_message": "no disk",
 "iterations": 0, "real_time": 0, "cpu_time": 0, "time_unit": "ns"},
{"name": "BM_a<int, 2>/8", "run_name": "BM_a<int, 2>/8", "run_type": "iteration", "threads": 1, "iterations": 100,
 "real_time": 0.0025, "cpu_time": 0.002, "time_unit": "ms"},
{"name": "BM_a<int, 2>/8_mean", "run_name": "BM_a<int, 2>/8", "run_type": "aggregate", "aggregate_name": "mean",
 "iterations": 2, "real_time": 2, "cpu_time": 1.6, "time_unit": "us"},
{"name": "BM_a<int, 2>/8_cv", "run_name": "BM_a<int, 2>/8", "run_type": "aggregate", "aggregate_name": "cv",
 "aggregate_unit": "percentage", "iterations": 2, "real_time": NaN, "cpu_time": 0.3, "time_unit": "us"},
{"name": "BM_a_BigO", "run_name": "BM_a", "run_type": "aggregate", "aggregate_name": "BigO",
 "real_coefficient": 3, "big_o": "N"},
{"name": "BM_a_RMS", "run_name": "BM_a", "run_type": "aggregate", "aggregate_name": "RMS", "rms": 0.01},
{"name": "BM_only_mean", "run_name": "BM_only", "run_type": "aggregate", "aggregate_name": "mean", "iterations": 9,
 "real_time": 3, "cpu_time": 3, "time_unit": "s"},
{"name": "BM_real_mean", "run_name": "BM_real_mean", "run_type": "iteration", "iterations": 4,
 "real_time": 5, "cpu_time": 5},
{"name": "BM_real_mean", "run_name": "BM_real_mean", "run_type": "iteration", "family_index": 5, "iterations": 4,
 "real_time": 6, "cpu_time": 6},
{"name": "BM_skipped", "run_name": "BM_skipped", "run_type": "iteration", "skipped": true, "skip_message": "no AVX",
 "iterations": 0, "real_time": 0, "cpu_time": 0}]}
"""


def gbench_results(times_by_name, host="one"):
    return {
        "context": {"host_name": host, "num_cpus": 4},
        "benchmarks": [
            {
                "name": name,
                "run_type": "iteration",
                "iterations": 10**6,
                "real_time": time,
                "cpu_time": 1,
                "time_unit": "ns",
            }
            for name, times in times_by_name.items()
            for time in times
        ],
    }


def hyperfine_results(times_by_command, exit_code=0):
    return {
        "results": [
            {
                "command": command,
                "mean": sum(times) / len(times),
                "stddev": None,
                "user": 0.5,
                "system": 0.25,
                "times": times,
                "exit_codes": [exit_code] * len(times),
            }
            for command, times in times_by_command.items()
        ]
    }


def hyperfine_2_run(milliseconds, exit_code=0):
    """Each of its other figures is a fixed multiple of the time."""
    seconds = milliseconds / 1000
    return {
        "time_wall_clock": {"value": seconds, "unit": "second"},
        "time_cpu": {"value": seconds * 0.75, "unit": "second"},
        "time_user": {"value": seconds * 0.5, "unit": "second"},
        "time_system": {"value": seconds * 0.25, "unit": "second"},
        "memory_peak_resident": {"value": milliseconds * 4096.0, "unit": "byte"},
        "instructions": {"value": milliseconds * 1000},
        "cache_misses": {"value": milliseconds * 10},
        "exit_code": exit_code,
    }


def hyperfine_2_results(milliseconds, exit_code=0, **members):
    runs = [hyperfine_2_run(each, exit_code) for each in milliseconds]
    return {
        "schema_version": 2,
        "metadata": {"hyperfine_version": "2.0.0", "start_time": "2026-01-02T03:04:05Z"},
        "results": [{"command": "pack -3 in.txt", "measurements": runs, **members}],
    }


def import_files(assay, *documents, options=(), expect=0):
    names = [assay.folder / f"{number}.json" for number in range(len(documents))]
    for name, document in zip(names, documents):
        name.write_bytes(document if isinstance(document, bytes) else json.dumps(document).encode())
    result = assay("import", "--out", assay.out, *options, *names, expect=expect)
    if result.returncode == 2:
        assert not assay.out.exists()
        return result.stderr
    assay("verify", assay.out)
    for form in ("text", "markdown", "html", "csv"):
        assay("report", assay.out, "--format", form)
    return {record["workload"]["name"]: record for record in assay.records()}


def suite_of(assay):
    (path,) = assay.out.rglob("suite.json")
    return json.loads(path.read_text())


def scattered(centre, count=10, seed=1):
    rng = random.Random(seed)
    return [centre * rng.gauss(1, 0.002) for _ in range(count)]


def test_every_oddity_of_google_benchmark(assay):
    records = import_files(assay, GBENCH_ODDITIES, expect=3)
    assert set(records) == {"BM_a<int, 2>/8", "BM_error", "BM_only", "BM_real_mean", "BM_real_mean #2"}
    assert suite_of(assay)["skipped"] == ["BM_skipped"]

    mixed = records["BM_a<int, 2>/8"]
    arm = mixed["paired_execution"]["unprofiled"]
    assert (arm["processes"], arm["per_call"]["min_ns"], arm["per_call"]["max_ns"]) == (2, 1500, 2500)
    assert (arm["values"], arm["label"]) == ({"counter:threads": 7}, "a\x01\tb\ufffd NaN")
    assert "wall_ms" not in arm and "build" not in mixed
    assert codes(mixed) == {"imported", "few_samples"}

    assert records["BM_error"]["verdict"] == "failed" and "no disk" in records["BM_error"]["conclusion"]
    only = records["BM_only"]
    assert "unprofiled" not in only["paired_execution"] and only["imported"]["results"]["mean_ns"] == 3e9
    assert "aggregates_only" in codes(only)
    assert not any("alice" in path.read_text() for path in assay.out.rglob("*.json"))


def test_a_real_google_benchmark_file(assay):
    source = """#include <benchmark/benchmark.h>
    void BM_n(benchmark::State& s) {
      for (auto _ : s) s.SetIterationTime(s.range(0) * 1e-3);
      s.SetComplexityN(s.range(0));
      s.counters["nan"] = __builtin_nan("");
      s.counters["iterations"] = 2;
      s.SetLabel("\\x02");
    }
    BENCHMARK(BM_n)->Arg(1)->Arg(2)->UseManualTime()->Iterations(5)->Unit(benchmark::kMillisecond)->Complexity();
    BENCHMARK_MAIN();"""
    subprocess.run(["c++", "-xc++", "-", "-lbenchmark", "-o", "bench"], input=source, text=True, check=True)
    subprocess.run(
        ["./bench", "--benchmark_repetitions=3", "--benchmark_out=out.json"], check=True, capture_output=True
    )
    records = import_files(assay, (assay.folder / "out.json").read_bytes())
    arms = [record["paired_execution"]["unprofiled"] for record in records.values()]
    assert [(arm["processes"], arm["per_call"]["median_ns"], arm["values"]["counter:iterations"]) for arm in arms] == [
        (3, 1e6, 2),
        (3, 2e6, 2),
    ]
    assert f'"{socket.gethostname()}"' not in json.dumps(records)


def test_a_real_hyperfine_file(assay):
    subprocess.run(
        ["hyperfine", "--runs", "3", "--export-json", "out.json", "sleep 0.001", "echo a | cat"],
        check=True,
        capture_output=True,
    )
    records = import_files(assay, (assay.folder / "out.json").read_bytes())
    for result in json.loads((assay.folder / "out.json").read_text())["results"]:
        calls = records[result["command"]]["paired_execution"]["unprofiled"]["per_call"]
        assert calls["n"] == 3
        assert [calls[f"{key}_ns"] for key in ("mean", "median", "min", "max")] == pytest.approx(
            [result[key] * 1e9 for key in ("mean", "median", "min", "max")], abs=1
        )


def test_hyperfine_2_gives_each_runs_times_memory_and_counters(assay):
    summary = {"time_wall_clock": {"unit": "second", "mean": 0.028}, "time_cpu": {"unit": "second", "mean": 0.021}}
    document = hyperfine_2_results([20, 40, 24], name="level 3", parameters={"level": {"value": "3"}},
                                   environment={"KEY": "hunter2"}, summary=summary)
    record = import_files(assay, document)["level 3"]
    arm, results = record["paired_execution"]["unprofiled"], record["imported"]["results"]
    assert [arm["per_call"][key] for key in ("n", "median_ns", "mean_ns")] == [3, 24e6, 28e6]
    assert (arm["command"], arm["cpu_ms"], arm["peak_rss_bytes"]) == (["pack", "-3", "in.txt"], 18, 24 * 4096)
    assert arm["values"] == {"instructions": 24_000, "counter:cache_misses": 240}
    del results["file"]
    assert results == {"date": "2026-01-02T03:04:05Z", "tool_version": "2.0.0", "mean_ns": 28e6, "mean_cpu_ns": 21e6,
                       "parameters": {"level": "3"}}
    assert not any("hunter2" in path.read_text() for path in assay.out.rglob("*.json"))


@pytest.mark.parametrize("metric", ["cpu_time", "peak_rss", "instructions", "counter:cache_misses"])
def test_hyperfine_2_is_compared_by_any_of_its_metrics(assay, metric):
    files = [hyperfine_2_results([10] * 3), hyperfine_2_results([10] * 3)]
    for run in files[1]["results"][0]["measurements"]:
        run.update(hyperfine_2_run(30), time_wall_clock=run["time_wall_clock"])
    (record,) = import_files(assay, *files, options=["--metric", metric], expect=1).values()
    assert record["comparison"]["ratio"]["estimate"] == pytest.approx(3)


def test_hyperfine_1_is_a_baseline_for_hyperfine_2(assay):
    files = hyperfine_results({"a": [0.01] * 3}), hyperfine_2_results([20] * 3)
    (record,) = import_files(assay, *files, expect=1).values()
    assert record["comparison"]["ratio"]["estimate"] == pytest.approx(2)


@pytest.mark.parametrize("exit_code, kind", [(1, "exit_code"), (None, "signal")])
def test_a_command_that_failed_under_hyperfine_2_is_failed(assay, exit_code, kind):
    (record,) = import_files(assay, hyperfine_2_results([1, 2], exit_code), expect=3).values()
    assert record["failure"]["kind"] == kind


@pytest.mark.parametrize("metric, is_pooled", [("wall_time", True), ("peak_rss", False)])
def test_a_long_series_of_hyperfine_2_is_pooled_unless_the_metric_needs_each_run(assay, metric, is_pooled):
    (assay.folder / "long.json").write_text(json.dumps(hyperfine_2_results(range(1, 10_002))))
    assay("import", "--out", assay.out, "--metric", metric, assay.folder / "long.json")
    (path,) = assay.out.rglob("record.json")
    arm = json.loads(path.read_text())["paired_execution"]["unprofiled"]
    assert (arm["processes"], arm["cpu_ms"], arm["peak_rss_bytes"]) == (10_001, pytest.approx(3750.75), 5001 * 4096)
    assert arm["values"] == {"instructions": 5_001_000, "counter:cache_misses": 50_010}
    assert (path.parent / "calls.bin").exists() == is_pooled


@pytest.mark.parametrize(
    "factor, verdict, change",
    [
        (1.0, "inconclusive", "none_shown"),
        (1.2, "inconclusive", "none_shown"),
        (0.5, "inconclusive", "faster"),
        (2.0, "regression", "slower"),
    ],
)
def test_unpaired_results_never_pass_and_only_a_gross_change_shows(assay, factor, verdict, change):
    files = [gbench_results({"BM_x": times}) for times in (scattered(100), scattered(100 * factor, seed=2))]
    record = import_files(assay, *files, expect=1 if verdict == "regression" else 4)["BM_x"]
    comparison = record["comparison"]
    assert (record["verdict"], comparison["change"]) == (verdict, change)
    assert (comparison["pairing"], comparison["pairs"], comparison["order"]) == ("unpaired", 0, [])
    assert comparison["ratio"]["estimate"] == pytest.approx(factor, rel=0.01)
    assert "not_paired" in codes(record) and "not paired" in record["conclusion"]


def test_the_interval_is_yuens_widened_by_the_allowance(assay):
    # The logs are 0..4 and 2..6. Trimmed of one at each end and winsorised, each has a sum of squares of 4, and so a
    # variance of 4 / (3 * 2) with 2 degrees of freedom. Tables give t = 3.746947 at 99% with 4.
    files = [
        hyperfine_results({name: [math.exp(first + step) for step in range(5)]})
        for name, first in (("old", 0), ("new", 2))
    ]
    ratio = import_files(assay, *files, expect=4)["new"]["comparison"]["ratio"]
    margin = 3.746947 * math.sqrt(4 / 3) + math.log(1.35)
    assert [math.log(ratio[key]) for key in ("low", "estimate", "high")] == pytest.approx(
        [2 - margin, 2, 2 + margin], abs=1e-5
    )


def means_only(time):
    return {"benchmarks": [{"name": "BM_x_mean", "iterations": 10, "real_time": time, "cpu_time": time}]}


@pytest.mark.parametrize(
    "files, code",
    [
        ([means_only(100), means_only(300)], "aggregates_only"),
        ([gbench_results({"BM_x": [100]}), gbench_results({"BM_x": [300]})], "few_samples"),
        (
            [gbench_results({"BM_x": scattered(100)}), gbench_results({"BM_x": scattered(300)}, "two")],
            "different_machines",
        ),
    ],
)
def test_some_files_support_no_interval(assay, files, code):
    record = import_files(assay, *files, expect=4)["BM_x"]
    ratio = record["comparison"]["ratio"]
    assert ratio["estimate"] == pytest.approx(3) and "low" not in ratio and "high" not in ratio
    assert code in codes(record)


def test_cases_are_matched_by_name(assay):
    files = [gbench_results({"gone": [1], "kept": [2]}), gbench_results({"kept": [4], "new": [8]})]
    records = import_files(assay, *files, options=["--metric", "cpu_time"], expect=4)
    assert records["kept"]["comparison"]["ratio"]["estimate"] == 1 and "comparison" not in records["new"]
    assert (suite_of(assay)["added"], suite_of(assay)["removed"]) == (["new"], ["gone"])


@pytest.mark.parametrize("exit_code, kind", [(1, "exit_code"), (None, "signal")])
def test_a_command_that_failed_under_hyperfine_is_failed(assay, exit_code, kind):
    records = import_files(
        assay, hyperfine_results({"a": [1, 2]}, exit_code), hyperfine_results({"a": [1, 2]}), expect=3
    )
    assert (records["a"]["failure"]["kind"], records["a"]["failure"]["arm"]) == (kind, "baseline")


def imported_beside(assay, times, codes, others, options, expect):
    """The record of the command "a", from two files that also hold this many runs of another."""
    shutil.rmtree(assay.out, ignore_errors=True)
    files = [hyperfine_results({"a": each, "other": [1] * others}) for each in times]
    files[1]["results"][0]["exit_codes"] = codes
    record = import_files(assay, *files, options=options, expect=expect)["a"]
    assert any(each["path"] == "calls.bin" for each in record["artifacts"]) == (others == 10_000)
    kept = {key: record[key] for key in ("verdict", "workload", "comparison", "conclusion", "limitations")}
    return json.loads(json.dumps(kept), parse_float=lambda text: float(f"{float(text):.12g}"))


@pytest.mark.parametrize("codes, options, expect", [
    ([0] * 8, [], 1), ([], [], 1), ([0] * 8, ["--metric", "cpu_time"], 4), ([0, 3] + [0] * 6, [], 3),
    ([0] * 7 + [3], [], 3), ([0] * 7 + [None], [], 3), ([3] * 8, [], 3),
])
def test_pooled_runs_give_the_record_that_separate_runs_do(assay, codes, options, expect):
    times = [scattered(0.01, 7), scattered(0.02, 8, seed=2)]
    separate, pooled = (imported_beside(assay, times, codes, others, options, expect) for others in (1, 10_000))
    assert pooled == separate


def test_a_long_series_is_stored_in_a_few_bytes_a_run(assay):
    record = import_files(assay, hyperfine_results({"a": [run * 1e-6 for run in range(1, 100_002)]}))["a"]
    calls = record["paired_execution"]["unprofiled"]["per_call"]
    assert (calls["n"], calls["min_ns"], calls["median_ns"], calls["max_ns"]) == (100_001, 1e3, 50_001e3, 100_001e3)
    assert sum(each["bytes"] for each in record["artifacts"]) < 5 * 100_001


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows(assay, encoding):
    text = json.dumps(hyperfine_results({"é\U0001F600": [1]}), indent=1, ensure_ascii=False).replace("\n", "\r\n")
    assert list(import_files(assay, text.encode(encoding))) == ["é\U0001F600"]


def test_a_truncated_file_is_an_error_with_its_position(assay):
    text = json.dumps(gbench_results({"BM_x": [1, 2]}), indent=1).encode()
    for length in [*random.Random(1).sample(range(1, len(text)), 25), len(text) - 1, text.rindex(b"}", 0, -1) + 1]:
        message = import_files(assay, text[:length], expect=2)
        line = text[:length].count(b"\n") + 1
        assert "0.json" in message and f"cut short after {length} bytes" in message and f"line {line}," in message


@pytest.mark.parametrize(
    "files, cause",
    [
        ([b""], "it is empty"),
        ([b"name,iterations\n"], "--benchmark_out"),
        ([{"a": 1}], "neither"),
        ([{"benchmarks": []}], "no results"),
        ([gbench_results({"x": [-1]})], "benchmarks[0]: real_time"),
        ([hyperfine_results({"x": [1, -1]})], "results[0]: times"),
        ([hyperfine_2_results([1, -1])], "results[0]: measurements[1]: time_wall_clock: value: -0.001 s"),
        ([json.dumps(hyperfine_2_results([1])).replace("second", "ms").encode()], 'the unit is "ms"'),
        ([hyperfine_2_results([])], "neither measurements nor a mean"),
        ([{**hyperfine_2_results([1]), "schema_version": 3}], "upgrade Assay"),
        ([gbench_results({"x": [1]}), hyperfine_results({"x": [1]})], "the other hyperfine's"),
        ([gbench_results({"x": [1]}), gbench_results({"y": [1]})], "no case in common"),
        ([b"[" + b"0," * 10**7 + b"0]"], "more values than the limit of 10000000"),
        ([], "give one results file"),
    ],
)
def test_bad_input_names_its_cause_and_stores_nothing(assay, files, cause):
    assert cause in import_files(assay, *files, expect=2)
