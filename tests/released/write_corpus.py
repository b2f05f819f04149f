#!/usr/bin/python3
"""write_corpus.py BUILD OUTPUT.zip: has the build in BUILD derive and pack records from made-up observations.

They reach every limitation, and every wording that a record can hold, so a later release that derives any of them
differently fails to verify them. Each module of corpus/ is one suite. The same build always writes the same bytes.

For a new release, add cases for what is new, write VERSION/corpus.zip, and pin it
in tests/e2e/test_released_corpus.py. It is never edited afterwards.
"""
import subprocess
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "e2e"))
from corpus import (budgets, causal, claims, cpu, explanations, failures, heap, imports, layouts, loops,  # noqa: E402
                    metrics, pairings, provenance, rankings, relays, replays, shared_error, timelines, verdicts,
                    wrong_passes)

SUITES = (budgets, causal, claims, cpu, explanations, failures, heap, imports, layouts, loops, metrics, pairings,
          provenance, relays, replays, shared_error, timelines, verdicts, wrong_passes)


def store(build, out, run_id, cases, removed=()):
    with tempfile.TemporaryDirectory() as raw:
        for case in cases:
            folder = Path(raw) / case.name
            folder.mkdir()
            for name, content in case.add(identity={"run_id": run_id}).raw_files().items():
                (folder / name).write_bytes(content)
        subprocess.run([build / "tests/audit/store_observations", out, raw, *removed], check=True)


def main():
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    build, output = (Path(argument).resolve() for argument in sys.argv[1:])
    if output.exists():
        sys.exit(f"{output} exists already")
    with tempfile.TemporaryDirectory() as out:
        for suite in SUITES:
            store(build, out, suite.__name__.removeprefix("corpus."), suite.cases(), getattr(suite, "REMOVED", ()))
        for run_id, cases in rankings.runs().items():
            store(build, out, run_id, cases)
        subprocess.run([build / "bin/assay", "pack", out, "--all", "--output", output], check=True)


if __name__ == "__main__":
    main()
