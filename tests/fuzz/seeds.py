"""The fuzzer's first inputs: what Assay's ordinary build, and the programs of its tests, really write."""
import json
import os
import struct
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "e2e"))
from driver import ASSAY, BUILD, SOURCE  # noqa: E402
from made_up_evidence import comparison, failed_run, profiled_run, store  # noqa: E402
from test_import import GBENCH_ODDITIES, hyperfine_2_results, hyperfine_results  # noqa: E402
from test_import_catch2 import CATCH2_ODDITIES, benchmark, case, catch2_results  # noqa: E402

TIMELINE = BUILD / "tests/timeline/timeline_scenarios"
HEAP = BUILD / "tests/heap/heap_scenarios"
CAUSAL = BUILD / "tests/causal/causal_scenarios"
WORDS = [b'a \'b c\' "d\\"" e\\ f', b"p99<20ms", b"peak_rss<200MiB", b"output:([0-9]+)", b"1.5%", b"1,2,,4,5,6\n"]


def run(*command, **options):
    subprocess.run(list(map(str, command)), check=True, stdout=subprocess.DEVNULL, **options)


def joined(files):
    return b"".join(
        b"\n==> %s\n%s" % (name.encode(), content if isinstance(content, bytes) else json.dumps(content).encode())
        for name, content in files.items()
    )


def callable_run():
    files = profiled_run("callable", pairs=2)
    for pair in files["observations.json"]["paired_execution"]["pairs"]:
        pair["reference"]["batch_size"] = 1
    return {**files, "calls.bin": b"assay.calls/1\n" + b"\x03\x10\x80\x01\x20" * 2}


def measured_files(*arguments):
    """The files of a real run, by name."""
    with tempfile.TemporaryDirectory() as folder:
        run(ASSAY, "run", "--pairs", 1, "--warmups", 0, *arguments, cwd=folder, stderr=subprocess.DEVNULL)
        (record,) = Path(folder).rglob("record.json")
        return {path.name: path.read_bytes() for path in record.parent.iterdir()}


def journal_of(scenario):
    with tempfile.TemporaryDirectory() as folder:
        run(TIMELINE, scenario, cwd=folder, env={**os.environ, "ASSAY_TIMELINE": f"{folder}/timeline"})
        (journal,) = Path(folder).rglob("*.journal")
        return journal.read_bytes() + b"==> zones\n" + Path(f"{journal}.zones").read_bytes()


def marks_files():
    with tempfile.TemporaryDirectory() as folder:
        run(TIMELINE, "writes", cwd=folder)
        lines = (Path(folder) / "marks.csv").read_text().splitlines(keepends=True)
    text = "".join(lines[:6] + lines[-4:])
    saved = 'Title\r\nName;Wall time us;steady_time_ns;vm_kb;rss_kb;metadata\r\n'
    saved += '"a""b";1,7E+15;1.234.567;1 000;2,00;\r\n'
    return [text.encode(), text.replace(",", "\t").encode("utf-16"), saved.encode("utf-8-sig")]


def trace_of(tool, library, *command):
    with tempfile.TemporaryDirectory() as folder:
        settings = {"VERSION": "1", "TOOL": tool, "FOLDER": folder, "ENGINE": "1", "HEAP_FREE_STACKS": "1"}
        environment = {f"ASSAY_PROBE_{name}": value for name, value in settings.items()}
        run(*command, env={**os.environ, **environment, "LD_PRELOAD": str(BUILD / "lib/assay" / library)})
        with open(min(Path(folder).glob("*.trace")), "rb") as trace:
            header = trace.read(24)
            (used,) = struct.unpack_from("Q", header, 16)
            return header + trace.read(used - len(header))


def make_seeds(folder):
    """Seeds by target. Leaves the evidence and the key that they were made from in `folder`."""
    cases = [comparison(pairs=4, turns=2), profiled_run("run", pairs=10), callable_run(), failed_run()]
    evidence = store(folder / "evidence", cases)
    run("openssl", "genpkey", "-algorithm", "ed25519", "-out", folder / "key.pem")
    run(ASSAY, "sign", evidence, "--key", folder / "key.pem")
    run(ASSAY, "pack", evidence / "run-1" / "crash", "--output", folder / "one.zip")
    run(ASSAY, "pack", evidence, "--without-traces", "--output", folder / "all.zip")
    cases.append(measured_files("--profile", "heap", "--", HEAP, "out_of_order"))
    cases.append(measured_files("--profile", "none", "--", TIMELINE, "known"))
    cases.append(measured_files("--profile", "causal", "--", CAUSAL, "latency"))
    records = [path.read_bytes() for name in ("record.json", "suite.json") for path in evidence.rglob(name)]
    with zipfile.ZipFile(SOURCE / "tests/released/0.1/merged.zip") as merged:
        records += [merged.read(name) for name in merged.namelist() if name.endswith("suite.json")]
    records += [case.pop("record.json") for case in cases if "record.json" in case]
    results = [GBENCH_ODDITIES, json.dumps(hyperfine_results({"a": [1, 2, 3], "b": [4]})).encode()]
    results.append(json.dumps(hyperfine_2_results([1, 2, 3], parameters={"n": {"value": "1"}})).encode())
    printing = b"a <b>\n" + catch2_results(case("t", "c & d", benchmark("b", in_tag="e<f\n")), version=2)
    return {
        "json": results + records,
        "import": results,
        "catch2": [CATCH2_ODDITIES, printing],
        "marks": marks_files(),
        "record": records,
        "observations": list(map(joined, cases)),
        "bundle": [path.read_bytes() for path in folder.glob("*.zip")],
        "envelope": [path.read_bytes() for path in evidence.glob("signature-*")],
        "words": WORDS,
        "journal": [journal_of("known"), journal_of("cleared")],
        "trace": [trace_of("cpu", "libassay_probe.so", "awk", "BEGIN { for (i = 0; i < 1000000; ++i); }"),
                  trace_of("heap", "libassay_heap_probe.so", HEAP, "out_of_order"),
                  trace_of("causal", "libassay_causal_probe.so", CAUSAL, "latency")],
        "cmake_cache": [(BUILD / "CMakeCache.txt").read_bytes()[:2000], b"\"a:b\":STRING='c '\r\nd-ADVANCED:BOOL=1\n"],
    }
