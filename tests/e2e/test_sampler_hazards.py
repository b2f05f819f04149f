"""Programs that other in-process profilers have broken behave the same with and without the probe."""
import subprocess

import pytest

from driver import codes
from sampling import HAS_PERF, HAZARDS, Profile

SCENARIOS = subprocess.run([HAZARDS], capture_output=True, text=True, check=True).stdout.split()
MODES = {
    "perf": ("perf", ["--rate", 8000]),
    "timer": ("timer", ["--rate", 1000]),
    "wall-time": ("auto", ["--event", "wall-time", "--rate", 1000]),
    "page-faults": ("perf", ["--event", "page-faults"]),
}
RUN_EACH = 'for scenario in "$@"; do timeout -sKILL 120 "$0" $scenario || { echo $scenario: $? >&2; exit 1; }; done'


@pytest.mark.parametrize("mode", MODES)
def test_the_probe_changes_nothing(assay, mode):
    engine, options = MODES[mode]
    if engine == "perf" and not HAS_PERF:
        pytest.skip("perf events are denied here")
    profile = Profile(assay, "sh", "-c", RUN_EACH, HAZARDS, *SCENARIOS, engine=engine, options=options)
    assert "profiling_failed" not in codes(profile.record), profile.result.stdout + profile.result.stderr
    arms = profile.record["paired_execution"]
    assert arms["profiled"]["exit_code"] == arms["unprofiled"]["exit_code"] == 0
    assert arms["profiled"]["stdout_sha256"] == arms["unprofiled"]["stdout_sha256"]
    assert arms["profiled"]["stderr_bytes"] == 0
    assert profile.stored["processes"][0]["images"] > 2 * len(SCENARIOS) and profile.trace["missed_threads"] == 0
    assert profile.trace["samples"] > 3 * len(SCENARIOS)
