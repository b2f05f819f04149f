#!/usr/bin/python3
"""write_samples.py VERSION: stores what this build writes and accepts, for every later release to be held to.

Run it once for a release, on a quiet machine, after putting a project that uses the release into VERSION/project.
What it writes is never edited afterwards.
"""
import json
import os
import shutil
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "e2e"))
from cmake_project import install_assay  # noqa: E402
from git_project import Project, run  # noqa: E402
from public_names import public_names  # noqa: E402


class Samples:
    def __init__(self, release, home):
        self.release = release
        self.assay = install_assay(home) / "bin/assay"
        self.project = Project(home / "ledger", {path.name: path.read_text() for path in release.glob("project/*")})
        self.project.make(f"-DCMAKE_PREFIX_PATH={self.assay.parents[1]}")
        self.key = home / "key.pem"
        self.digests = {}
        run("openssl", "genpkey", "-algorithm", "ed25519", "-out", self.key)
        run("openssl", "pkey", "-in", self.key, "-pubout", "-out", release / "key.pub")

    def __call__(self, *arguments, **variables):
        """Any verdict will do."""
        result = run(self.assay, *arguments, cwd=self.project.folder, check=False, **variables)
        assert result.returncode != 2, result.stdout
        return result.stdout

    def store(self, name, evidence, *options):
        bundle = self.release / f"{name}.zip"
        self("pack", evidence, "--all", "--output", bundle, *options)
        self("sign", bundle, "--key", self.key)
        self.digests[bundle.name] = self("verify", bundle).split("Digest: ")[1].split()[0]

    def measure(self, name, *arguments):
        subcommand, *rest = arguments
        self(subcommand, "--out", f"build/{name}", *rest)
        self.store(name, f"build/{name}")

    def ctest(self, name, *selection, **variables):
        evidence = self.project.build / "assay-evidence"
        shutil.rmtree(evidence, ignore_errors=True)
        run("ctest", "-L", "perf", *selection, cwd=self.project.build, check=False, **variables)
        self.store(name, evidence)


def write_evidence(samples):
    project = samples.project
    samples.ctest("profiles", ASSAY_OPTIONS="--pairs 10", LEDGER_TOKEN="hidden")
    samples.store("withheld", project.build / "assay-evidence", "--without-traces")
    source = (project.folder / "digest.cpp").read_text()
    project.commit({"digest.cpp": source.replace("kRounds = 2", "kRounds = 3")})
    project.make()
    samples.ctest("gate", "-R", "digest", ASSAY_BASELINE="HEAD~1", ASSAY_OPTIONS="--time 3s")
    samples("history", samples.release / "gate.zip", "--output", samples.release / "history.json")

    samples.measure("heap-gate", "compare", "--metric", "allocations", "--pairs", 4, *["build/ledger {scratch}"] * 2)
    samples.measure("duet", "compare", "--pairing", "duet", "--pairs", 12, "--filter", "page", "--profile", "none",
                    *["build/digest_calls"] * 2)
    samples.measure("replay", "replay", "--yes", "build/duet")
    samples.measure("failed", "run", "--", "build/ledger")
    for index in 1, 2:
        samples("run", "--out", "build/shards", "--pairs", 1, "--profile", "none", "--", "build/digest_calls",
                ASSAY_SHARD=f"{index}/2")
    samples.measure("merged", "merge", "build/shards")
    project.write({"digest.cpp": source})
    samples.measure("patched", "compare", "--against", "HEAD", "--target", "ledger", "--store-patch", "--pairs", 2,
                    "--metric", "zone:post", "--profile", "none", "--", "{scratch}")


def write_changes_and_rankings(samples):
    project = samples.project
    source = (project.folder / "digest.cpp").read_text()
    project.commit({})
    project.write({"digest.cpp": source.replace("kRounds = 2", "kRounds = 4")})
    project.git("commit", "--all", "-m", "Mix twice as long",
                "-m", "Assay-Accept: digest_* 150% two rounds let patterns through", "-m", "Assay-Accept: x 5% unused")
    project.make()
    samples.ctest("accepted", "-E", "ledger", ASSAY_BASELINE="HEAD~1", ASSAY_ONLY_AFFECTED="1", ASSAY_STORE_SOURCE="1")
    project.commit({"digest.cpp": source})
    project.make()
    samples.measure("faster", "compare", "--against", "HEAD~1", "--target", "digest_bench", "--gbench",
                    "--min-speedup", "20%")
    samples.measure("relay", "compare", "--pairing", "relay", "--concurrent", "--pairs", 12, "--profile", "none",
                    *["build/ledger {scratch}"] * 2)
    samples.measure("sweep", "rank", "--time", "5s", "--parameter", "n=20000,80000,320000", "seq {n}", "seq -w {n}")
    samples.measure("ranked-cases", "rank", "--time", "5s", "--", "build/digest_calls")


def write_plain_files(samples):
    build = samples.project.build
    run(build / "ledger", samples.release)
    (build / "results.json").write_text(json.dumps({"results": [{"command": "ledger", "times": [0.11, 0.12, 0.1]}]}))
    samples.measure("imported", "import", "build/results.json")
    samples("validate", "--quick", "--benchmark", "library-time", "--out", "build/validation")
    (validation,) = build.glob("validation/*/validation.json")
    shutil.copy(validation, samples.release)


def main():
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    release = Path(__file__).resolve().parent / sys.argv[1]
    if (release / "digests.json").exists():
        sys.exit(f"{release} has its samples already")
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(HOME=home, XDG_CACHE_HOME=f"{home}/cache")  # so that no stored path names this machine
        samples = Samples(release, Path(home))
        write_evidence(samples)
        write_changes_and_rankings(samples)
        write_plain_files(samples)
    (release / "names.txt").write_text("".join(f"{name}\n" for name in sorted(public_names())))
    (release / "digests.json").write_text(json.dumps(samples.digests, indent=2) + "\n")


if __name__ == "__main__":
    main()
