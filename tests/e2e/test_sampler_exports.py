"""Each export is read back by something other than Assay, and must agree with the record."""
import collections
import gzip
import importlib.util
import json
import re
import subprocess

import pytest

from sampling import STACKS, Profile, build, needs_perf

FLAME_GRAPH = "/usr/share/perl5/Devel/NYTProf/flamegraph.pl"
PPROF_SCHEMA = "/usr/share/gocode/src/github.com/google/pprof/proto"


@pytest.fixture
def profile(assay):
    return Profile(assay, STACKS, "split", pairs=2)


def export(assay, name):
    path = assay.folder / f"export.{name}"
    assay("report", assay.out, "--format", name, "--output", path)
    return path


def test_flamegraph_reads_the_folded_stacks(assay, profile):
    drawing = subprocess.run(["perl", FLAME_GRAPH, export(assay, "folded")], capture_output=True, text=True, check=True)
    assert drawing.stderr == ""
    titles = re.findall(r"<title>(\w+) \(([\d,]+) ", drawing.stdout)
    boxes = {name: int(count.replace(",", "")) for name, count in titles}
    assert boxes["all"] == profile.trace["samples"]
    assert boxes["three_quarters"] == profile.rows["three_quarters"]["inclusive_hits"]


def read_pprof(path):
    build("protoc", f"--proto_path={PPROF_SCHEMA}", f"--python_out={path.parent}", "profile.proto")
    specification = importlib.util.spec_from_file_location("profile_pb2", path.parent / "profile_pb2.py")
    module = importlib.util.module_from_spec(specification)
    specification.loader.exec_module(module)
    return module.Profile.FromString(gzip.decompress(path.read_bytes()))


def test_pprof_follows_its_schema_and_adds_up_to_the_cpu_time(assay, profile):
    read = read_pprof(export(assay, "pprof"))
    text = read.string_table
    assert text[0] == ""
    kinds = [(text[kind.type], text[kind.unit]) for kind in read.sample_type]
    assert kinds == [("samples", "count"), ("cpu", "nanoseconds")]
    functions = {function.id: text[function.name] for function in read.function}
    locations = {location.id: [functions[line.function_id] for line in location.line] for location in read.location}
    assert {location.mapping_id for location in read.location} <= {0, *(mapping.id for mapping in read.mapping)}
    assert ["count_to", "spin", "three_quarters"] in locations.values()

    # Two modules may each have a function of one name, and each has a row of its own.
    files = {mapping.id: text[mapping.filename].rpartition("/")[2] for mapping in read.mapping}
    modules = {location.id: files.get(location.mapping_id) for location in read.location}
    hits = collections.Counter()
    for sample in read.sample:
        hits.update({(name, modules[at]): sample.value[0] for at in sample.location_id for name in locations[at]})
    rows = profile.record["sampled_cpu_attribution"]
    assert [hits[row["symbol"], row.get("module")] for row in rows] == [row["inclusive_hits"] for row in rows]
    assert sum(sample.value[1] for sample in read.sample) / 1e6 == pytest.approx(profile.trace["cpu_ms"])


def test_pprof_takes_the_program_for_its_main_file(assay):
    Profile(assay, "sh", "-c", f"{STACKS} vdso; true")
    read = read_pprof(export(assay, "pprof"))
    assert read.string_table[read.mapping[0].filename].endswith("/stacks")


def test_speedscope_stacks_run_from_the_root_and_add_up_to_the_cpu_time(assay, profile):
    read = json.loads(export(assay, "speedscope").read_text())
    (only,) = read["profiles"]
    assert (only["type"], only["unit"]) == ("sampled", "nanoseconds")
    assert sum(only["weights"]) == only["endValue"] == pytest.approx(profile.trace["cpu_ms"] * 1e6)
    stacks = [[read["shared"]["frames"][index]["name"] for index in sample] for sample in only["samples"]]
    chosen = [(stack, weight) for stack, weight in zip(stacks, only["weights"], strict=True) if "one_quarter" in stack]
    assert sum(weight for _, weight in chosen) == profile.weight_of("one_quarter")
    assert all(stack.index("main") < stack.index("one_quarter") for stack, _ in chosen)


def test_cases_get_a_root_each_whatever_their_names_hold(assay):
    for name in ("one;two", "three 4"):
        assay("run", "--name", name, "--pairs", 1, "--warmups", 0, "--", STACKS, "split")
    roots = {line.split(";")[0] for line in export(assay, "folded").read_text().splitlines()}
    assert roots == {"one:two", "three 4"}


@needs_perf
def test_time_and_events_are_never_mixed(assay):
    for event in ("cpu-time", "page-faults"):
        assay("run", "--name", event, "--event", event, "--pairs", 1, "--warmups", 0, "--", STACKS, "faults")
    assert "count different things" in assay("report", assay.out, "--format", "pprof", "--output", "x", expect=2).stderr


def test_evidence_without_a_profile_says_so(assay):
    assay("run", "--profile", "none", "--pairs", 1, "--", "true")
    assert "holds no profile" in assay("report", assay.out, "--format", "folded", expect=2).stderr
