"""The finely paired pairs that `assay run` adds for the profiler's overhead."""
import json

from driver import codes
from workloads import CALLABLES


def pairings(assay):
    log = json.loads((assay.record_folder() / "observations.json").read_text())["paired_execution"]
    return [pair["pairing"] for pair in log["pairs"]]


def run_for_a_moment(assay, *arguments):
    """A time for the case itself would rule fine pairs out on a slow machine."""
    assay("run", "--suite-time", "1s", *arguments)
    return assay.record()


def test_only_solo_processes_give_times_and_samples(assay):
    record = run_for_a_moment(assay, "--filter", "^work$", "--calls", 20, "--", CALLABLES)
    solos = pairings(assay).count("alternate")
    assert 0 < solos < len(pairings(assay))
    assert record["profiler"]["trace"]["repetitions"] == record["paired_execution"]["unprofiled"]["processes"] == solos
    assay("verify", assay.out)


SPIN = "i=0; while [ $i -lt 40000 ]; do i=$((i + 1)); done"


def test_a_workload_that_cannot_bear_its_copy_is_still_measured(assay):
    record = run_for_a_moment(assay, "--concurrent", "--", "flock", "--nonblock", "--no-fork", "held", "sh", "-c", SPIN)
    assert (record["verdict"], set(pairings(assay))) == ("measured", {"alternate"})
    assert "failed_in_pair" in codes(record) and "profiling_failed" not in codes(record)
