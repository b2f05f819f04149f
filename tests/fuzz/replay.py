"""replay.py FUZZER: gives each parser its seeds, the released samples, and a fixed number of seeded mutations of them.

Unlike run.py it follows no coverage, so it needs only a build with sanitizers and takes about a minute. The seeds come
from the ordinary build. After a finding the inputs stay in inputs/ beside FUZZER.
"""
import io
import os
import random
import re
import shutil
import subprocess
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from seeds import SOURCE, joined, make_seeds

# For each parser. Those that write every report of an input are a hundred times slower than the rest.
MUTATIONS = {"record": 100, "observations": 100, "bundle": 50, "marks": 150, "trace": 100, "journal": 100}
DEFAULT_MUTATIONS = 300
LARGEST_MUTATED_BYTES = 64 << 10
AWKWARD_NUMBERS = b"0 -1 1 2 0.5 1e308 -1e308 5e-324 2147483647 9007199254740993 9223372036854775807".split()


def files_in(bundle):
    with zipfile.ZipFile(io.BytesIO(bundle)) as archive:
        return {name: archive.read(name) for name in archive.namelist() if not name.endswith("/")}


def add_released_samples(seeds):
    """The corpus of every rule is left out for its size; ci/sanitise verifies it."""
    for path in sorted(SOURCE.glob("tests/released/*/*.*")):
        content = path.read_bytes()
        if path.suffix in (".json", ".csv"):
            seeds["json" if path.suffix == ".json" else "marks"].append(content)
        elif path.suffix == ".zip" and path.name != "corpus.zip":
            seeds["bundle"].append(content)
            files = {Path(name): each for name, each in files_in(content).items()}
            seeds["envelope"] += [each for name, each in files.items() if name.name.startswith("signature-")]
            for record in (name for name in files if name.name == "record.json"):
                seeds["record"].append(files[record])
                seeds["observations"].append(joined({name.name: each for name, each in files.items()
                                                     if name.parent == record.parent and name != record}))


def mutated(content, rng):
    """Random bytes nearly always break the syntax, so half of the changes swap one number for an awkward one."""
    numbers = list(re.finditer(rb"(?<![\w.])-?[0-9][0-9.e+-]*(?!\w)", content))
    if numbers and rng.random() < 0.5:
        number = rng.choice(numbers)
        return content[:number.start()] + rng.choice(AWKWARD_NUMBERS) + content[number.end():]
    start = rng.randrange(len(content) + 1)
    end = start + rng.choice([1, 2, 8, 64])
    before, part, after = content[:start], content[start:end], content[end:]
    return rng.choice([before, before + after, before + part * 2 + after, before + rng.randbytes(len(part)) + after,
                       before + b"\xff" * len(part) + after])


def mutated_bundle(bundle, rng):
    """Half of the changes are to a file inside, where the archive's checksums do not stop them."""
    if rng.random() < 0.5:
        return mutated(bundle, rng)
    files = files_in(bundle)
    chosen = rng.choice(sorted(files))
    result = io.BytesIO()
    with zipfile.ZipFile(result, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, mutated(content, rng) if name == chosen else content)
    return result.getvalue()


def replay(fuzzer, folder, parser, seeds):
    rng = random.Random(parser)
    small = [seed for seed in seeds if len(seed) <= LARGEST_MUTATED_BYTES] or [min(seeds, key=len)]
    mutate = mutated_bundle if parser == "bundle" else mutated
    inputs = seeds + [mutate(rng.choice(small), rng) for _ in range(MUTATIONS.get(parser, DEFAULT_MUTATIONS))]
    paths = [folder / f"{parser}-{number}" for number in range(len(inputs))]
    for path, content in zip(paths, inputs):
        path.write_bytes(content)
    environment = {**os.environ, "ASSAY_FUZZ_PARSERS": parser, "ASSAY_FUZZ_KEY": str(folder / "key.pem")}
    # The target itself limits the CPU time of an input.
    result = subprocess.run([fuzzer, "-timeout=0", *paths], cwd=folder, env=environment, capture_output=True, text=True,
                            errors="replace")
    passed = result.returncode == 0 and result.stderr.count("\nExecuted ") == len(inputs)
    finding = result.stderr[max(result.stderr.rfind("Running: "), 0):]
    print(f"{parser}: {len(inputs)} inputs" if passed else f"{parser}: a finding\n{finding}", flush=True)
    return passed


def main():
    fuzzer = Path(sys.argv[1]).resolve()
    folder = fuzzer.parent / "inputs"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    seeds = make_seeds(folder)
    add_released_samples(seeds)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        if not all(list(pool.map(lambda parser: replay(fuzzer, folder, parser, seeds[parser]), seeds))):
            sys.exit(1)
    shutil.rmtree(folder)


if __name__ == "__main__":
    main()
