"""`assay verify` accepts what follows from the observations, and names whatever does not."""
import hashlib
import json
import os
import random
import shutil
import subprocess

import pytest

from made_up_evidence import comparison, failed_run, profiled_run, store


def edit(path, change):
    document = json.loads(path.read_text())
    change(document)
    path.write_text(json.dumps(document))


def digest_of(result):
    (line,) = [line for line in result.stdout.splitlines() if line.startswith("Digest: ")]
    return line.removeprefix("Digest: ")


@pytest.fixture
def case(assay):
    store(assay.out, [comparison()])
    return assay.record_folder()


def leaves(value, path=()):
    if isinstance(value, dict):
        return [leaf for key, item in value.items() for leaf in leaves(item, (*path, key))]
    if isinstance(value, list) and value:
        return [leaf for index, item in enumerate(value) for leaf in leaves(item, (*path, index))]
    return [path]


def altered(value, rng):
    if isinstance(value, bool):
        return not value
    if isinstance(value, int):
        return value + max(1, abs(value) // 10**7) * rng.choice([-1, 1])
    if isinstance(value, float):
        return value * (1 + rng.choice([-1e-8, 1e-8]))
    if isinstance(value, list):
        return ["x"]
    swaps = {
        "regression": "pass",
        "pass": "regression",
        "slower": "faster",
        "baseline": "candidate",
        "candidate": "baseline",
    }
    at = rng.randrange(len(value) + 1)
    return swaps.get(value, value[:at] + "x" + value[at:])


def tampered(text, path, rng):
    """The document with one field changed, and with that field or row removed."""
    for remove in (False, True):
        document = holder = json.loads(text)
        for step in path[:-1]:
            holder = holder[step]
        if remove:
            del holder[path[-1]]
        else:
            holder[path[-1]] = altered(holder[path[-1]], rng)
        yield remove, json.dumps(document)


def faults_by_folder(result):
    """What verify says under each document that fails."""
    faults = {}
    for line in result.stdout.splitlines():
        if line.endswith(("does not verify:", "cannot be read:")):
            lines = faults[line.split("/")[-2]] = []
        elif line.startswith("  "):
            lines.append(line)
    return {folder: "\n".join(lines) for folder, lines in faults.items()}


def copy_case(case, folder, name, content):
    folder.mkdir(parents=True)
    for file in case.iterdir():
        if file.name != name:
            os.link(file, folder / file.name)
    (folder / name).write_bytes(content)


@pytest.mark.parametrize("make", [comparison, profiled_run, failed_run])
def test_every_changed_or_removed_field_is_caught_and_named(assay, tmp_path, make):
    store(assay.out, [make()])
    case = assay.record_folder()
    assay("verify", case)
    text = (case / "record.json").read_text()
    rng = random.Random(1)
    expected = {}
    for path in leaves(json.loads(text)):
        for removed, document in tampered(text, path, rng):
            name = f"{len(expected):04}"
            expected[name] = (path, removed)
            copy_case(case, tmp_path / "tampered" / name, "record.json", document.encode())
    assert len(expected) > 80

    faults = faults_by_folder(assay("verify", "tampered", expect=1))
    assert [expected[name] for name in expected if name not in faults] == []
    for name, (path, removed) in expected.items():
        field = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in path)[1:]
        assert (path[0] if removed or path[0] == "artifacts" else field) in faults[name]


def test_every_changed_raw_file_is_caught_and_named(assay, case, tmp_path):
    rng = random.Random(2)
    expected = {}
    for artifact in assay.record()["artifacts"]:
        content = (case / artifact["path"]).read_bytes()
        flips = [
            content[:at] + bytes([content[at] ^ 1 << rng.randrange(8)]) + content[at:][1:]
            for at in rng.sample(range(len(content)), 20)
        ]
        for changed in [*flips, content + b"\n", content[:-1], b""]:
            name = f"{len(expected):04}"
            expected[name] = artifact["path"]
            copy_case(case, tmp_path / "tampered" / name, artifact["path"], changed)
    faults = faults_by_folder(assay("verify", "tampered", expect=1))
    assert len(expected) == 3 * 23
    assert all(f"  {file} has" in faults[name] for name, file in expected.items())


def test_every_changed_field_of_a_suite_is_caught(assay, tmp_path):
    store(assay.out, [comparison("a", stacks=None), comparison("b", 1.0, stacks=None)])
    suite = assay.out / "run-1" / "suite.json"
    text = suite.read_text()
    rng = random.Random(3)
    # The lists of cases without a record are facts, not derived: the digest covers them.
    facts = ("added", "removed", "skipped", "unmeasured")
    for path in [path for path in leaves(json.loads(text)) if path[0] not in facts]:
        suite.write_text(next(tampered(text, path, rng))[1])
        assert "suite.json does not verify" in assay("verify", assay.out, expect=1).stdout, path


def test_a_case_cannot_be_dropped_from_a_suite(assay):
    store(assay.out, [comparison("slow"), comparison("same", 1.0)])
    run = assay.out / "run-1"
    text = (run / "suite.json").read_text()
    edit(run / "suite.json", lambda suite: suite.update(cases=suite["cases"][1:], verdict="pass"))
    assert "cases leaves out slow" in assay("verify", run, expect=1).stdout
    (run / "suite.json").write_text(text)
    shutil.rmtree(run / "slow")
    assert "cases lists slow, where there is no record" in assay("verify", run, expect=1).stdout


def rewrite_observations(case, change):
    """Changes the observations and mends their hash, as a forger would."""
    edit(case / "observations.json", change)
    content = (case / "observations.json").read_bytes()
    row = {"path": "observations.json", "sha256": hashlib.sha256(content).hexdigest(), "bytes": len(content)}
    edit(
        case / "record.json",
        lambda record: record.update(
            artifacts=[row if old["path"] == row["path"] else old for old in record["artifacts"]]
        ),
    )


def test_figures_are_recomputed_and_not_only_hashed(assay, case):
    rewrite_observations(case, lambda facts: facts["comparison"]["pairs"].pop())
    assert "comparison.pairs is 24; recomputed, it is 23" in assay("verify", case, expect=1).stdout


def test_the_order_must_follow_from_the_seed(assay, case):
    rewrite_observations(case, lambda facts: facts["plan"].update(seed=8))
    edit(case / "record.json", lambda record: record["comparison"].update(seed=8))
    assert "does not follow from the seed" in assay("verify", case, expect=1).stdout


def test_reformatting_is_no_tampering_and_keeps_the_digest(assay, case):
    digest = digest_of(assay("verify", case))
    record = json.loads((case / "record.json").read_text(), parse_int=float)
    text = json.dumps(record, sort_keys=True, indent="\t").replace("\n", "\r\n")
    (case / "record.json").write_bytes(b"\xef\xbb\xbf" + text.encode())
    assay("verify", case, "--digest", digest)


def test_a_rounding_error_is_tolerated(assay, case):
    edit(
        case / "record.json",
        lambda record: record["comparison"]["ratio"].update(low=record["comparison"]["ratio"]["low"] * (1 + 1e-11)),
    )
    assay("verify", case)


def test_the_digest_is_the_hash_of_the_canonical_form(assay):
    files = comparison('tab\there "é" \U0001F600 \x7f\x01')
    values = {"\U0001F600": 1e21, "\uFB33": 1e-7, "a": 123456789012345680000.0, "b": -0.000001, "c": 5e-324, "d": 1 / 3}
    for pair in files["observations.json"]["comparison"]["pairs"]:
        pair["subject"]["values"] = values
    store(assay.out, [files])
    # RFC 8785 is defined by what ECMAScript does.
    script = """const canonical = (v) => Array.isArray(v) ? `[${v.map(canonical)}]` :
                  typeof v !== "object" ? JSON.stringify(v)
                  : `{${Object.keys(v).sort().map((k) => `${JSON.stringify(k)}:${canonical(v[k])}`)}}`;
                process.stdout.write(canonical(JSON.parse(require("fs").readFileSync(0, "utf8"))));"""
    record = (assay.record_folder() / "record.json").read_bytes()
    canonical = subprocess.run(["node", "-e", script], input=record, capture_output=True, check=True).stdout
    assert digest_of(assay("verify", assay.out)) == hashlib.sha256(canonical).hexdigest()


def test_a_digest_held_elsewhere_exposes_a_consistent_forgery(assay, case):
    result = assay("verify", case)
    assert "consistency, not origin" in result.stdout
    forged = store(assay.folder / "forged", [comparison(ratio=1.0)])
    assay("verify", forged)
    assert "NOT the digest" in assay("verify", forged, "--digest", digest_of(result), expect=1).stdout
    assay("verify", case, "--digest", digest_of(result)[:12], expect=2)


def test_every_kind_of_path_names_the_same_evidence(assay, case):
    (assay.folder / "other").mkdir()
    (assay.folder / "other" / "record.json").write_text('{"of": "another program"}')
    (assay.folder / "loop").symlink_to(assay.folder)
    paths = [case / "record.json", case, case.parent, case.parent / "suite.json", assay.out, "."]
    assert len({digest_of(assay("verify", path)) for path in paths}) == 1


def test_older_records_are_verified_too(assay, case):
    store(assay.out, [comparison(run=2)])
    assert "Verified 2 records and 2 suites" in assay("verify", assay.out).stdout
    edit(case / "record.json", lambda record: record.update(conclusion="All is well."))
    assay("verify", assay.out, expect=1)


def test_a_withheld_trace_is_listed_and_excuses_nothing_else(assay, case):
    (case / "cpu-profile.json").unlink()
    result = assay("verify", case, expect=4)
    assert "cpu-profile.json is withheld" in result.stdout
    assert "sampled_cpu_attribution could not be recomputed" in result.stdout
    text = (case / "record.json").read_text()
    for change in (
        lambda record: record.update(verdict="pass"),
        lambda record: record.update(limitations=[]),
        lambda record: record["comparison"]["ratio"].update(low=1.0),
    ):
        (case / "record.json").write_text(text)
        edit(case / "record.json", change)
        assay("verify", case, expect=1)


@pytest.mark.parametrize("name", ["observations.json", "record.json"])
def test_timings_and_records_cannot_be_withheld(assay, case, name):
    (case / name).unlink()
    assert f"{name} is missing" in assay("verify", case, expect=1).stdout


@pytest.mark.parametrize(
    "change",
    [
        lambda record: record.update(schema="assay.evidence/2", new_field=1),
        lambda record: record["methods"].update(statistics="paired/99"),
    ],
)
def test_a_newer_version_asks_for_an_upgrade(assay, case, change):
    edit(case / "record.json", change)
    assert "upgrade Assay" in assay("verify", case, expect=2).stdout


def test_a_record_cannot_reach_outside_its_folder(assay, case):
    outside = shutil.move(case / "observations.json", case.parent / "moved.json")
    (case / "observations.json").symlink_to(outside)
    assert "is a link" in assay("verify", case, expect=2).stdout
    (case / "observations.json").unlink()
    edit(case / "record.json", lambda record: record["artifacts"][-1].update(path="../moved.json"))
    assert "outside the record's folder" in assay("verify", case, expect=1).stdout


@pytest.mark.parametrize(
    "text, cause",
    [
        ("", "line 1, column 1"),
        ('{"schema": "assay.evidence/1", "ver', "line 1, column"),
        ("[" * 10**5, "nested deeper"),
        ('{"a": 1, "a": 2}', "is repeated"),
        ("[1]", "not an Assay record"),
        ('{"a": NaN}', "line 1, column"),
        ("{}\0{}", "NUL"),
    ],
)
def test_an_unreadable_record_gets_its_cause(assay, case, text, cause):
    (case / "record.json").write_text(text)
    assert cause in assay("verify", case, expect=2).stdout


def test_no_evidence_is_an_error(assay):
    assert "there is no record.json" in assay("verify", ".", expect=2).stderr
    assert "No such file" in assay("verify", "missing", expect=2).stderr
    assert "give one PATH" in assay("verify", expect=2).stderr
