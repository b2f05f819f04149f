"""Bundles and signatures, checked against zip, unzip, Python's zipfile and openssl."""
import base64
import hashlib
import json
import os
import shutil
import stat
import struct
import subprocess
import zipfile

import jsonschema
import pytest

from driver import SOURCE
from made_up_evidence import comparison, store
from test_verify import digest_of, edit


def tool(*command, **options):
    return subprocess.run(list(map(str, command)), capture_output=True, check=True, **options).stdout


@pytest.fixture
def bundle(assay):
    store(assay.out, [comparison("slow"), comparison("same", 1.0)], removed=["gone"])
    assay("pack", assay.out, "--output", "e.zip")
    return assay.folder / "e.zip"


def rewritten(bundle, change):
    """A copy of the bundle after `change` has had its way with the files."""
    with zipfile.ZipFile(bundle) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    change(files)
    with zipfile.ZipFile(bundle.with_name("changed.zip"), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return bundle.with_name("changed.zip")


def test_unzip_gives_back_the_same_files(assay, bundle):
    tool("unzip", "-q", bundle, "-d", "unpacked")
    tool("diff", "-r", assay.out / "run-1", "unpacked/run-1")
    assert len({digest_of(assay("verify", path)) for path in (assay.out, bundle, "unpacked")}) == 1


def test_the_same_evidence_gives_the_same_bytes(assay, bundle):
    copy = shutil.copytree(assay.out / "run-1", assay.folder / "elsewhere")
    for path in copy.rglob("*.json"):
        os.utime(path, (0, 0))
        path.chmod(0o600)
    edit(copy / "slow" / "record.json", lambda record: None)
    for source in (copy, bundle):
        assay("pack", source, "--output", "again.zip", env={**os.environ, "TZ": "XYZ-13"})
        assert (assay.folder / "again.zip").read_bytes() == bundle.read_bytes()


@pytest.mark.parametrize(
    "command",
    [
        "zip -qr other.zip assay-evidence",
        "zip -qr - assay-evidence | cat > other.zip",
        "zip -qr -fz other.zip assay-evidence",
    ],
)
def test_an_archive_by_zip_is_read_too(assay, bundle, command):
    tool("sh", "-c", command)
    result = assay("verify", "other.zip")
    assert digest_of(result) == digest_of(assay("verify", bundle))
    assert "not checked: 1 file: assay-evidence/.gitignore" in result.stdout


def test_it_takes_the_newest_unless_asked_for_all(assay, bundle):
    store(assay.out, [comparison("slow", run=2)])
    for options, folders in (
        ([], {"run-2/slow", "run-1/same"}),
        (["--all"], {"run-2/slow", "run-1/same", "run-1/slow"}),
    ):
        assay("pack", assay.out, "--output", bundle, *options)
        assert {
            os.path.dirname(name) for name in zipfile.ZipFile(bundle).namelist() if name.endswith("record.json")
        } == folders
        assay("verify", bundle)


def test_it_lists_what_it_discloses(assay, bundle):
    listing = assay("pack", assay.out, "--list").stdout
    for fact in (
        "LEVEL=3",
        "TOKEN",
        "${SOURCE}/corpus.txt",
        "codec_bench",
        "Example CPU",
        "parse_block",
        "1a2b1a2b",
        "cpu-profile.json",
    ):
        assert fact in listing
    assert list(assay.folder.glob("*.zip")) == [bundle]


@pytest.mark.parametrize("option", [["--without-traces"], ["--max-trace-size", "100"]])
def test_traces_can_be_left_out(assay, bundle, option):
    assert "4 traces" in assay("pack", assay.out, "--output", "small.zip", *option).stdout
    assert not any("profile" in name for name in zipfile.ZipFile("small.zip").namelist())
    assay("verify", "small.zip", "--digest", digest_of(assay("verify", bundle)), expect=4)


def test_faulty_evidence_is_not_packed_and_no_input_is_overwritten(assay, bundle):
    record = assay.out / "run-1" / "slow" / "record.json"
    assert "is an input" in assay("pack", bundle, "--without-traces", "--output", bundle, expect=2).stderr
    assert "is an input" in assay("pack", assay.out, "--output", record, expect=2).stderr
    edit(record, lambda document: document.update(verdict="pass"))
    assert "nothing was packed" in assay("pack", assay.out, "--output", "new.zip", expect=1).stderr
    assert not (assay.folder / "new.zip").exists()


def test_evidence_that_compresses_like_a_bomb_still_packs(assay):
    store(assay.out, [{**comparison(), "source.patch": b"+" * (24 << 20)}])
    assert "your uncommitted changes" in assay("pack", assay.out, "--output", "e.zip").stdout
    assay("verify", "e.zip")


@pytest.mark.parametrize(
    "name, cause",
    [
        ("../escaped", "leave the bundle"),
        ("a/../../escaped", "leave the bundle"),
        ("/absolute", "leave the bundle"),
        ("..\\escaped", "leave the bundle"),
        ("C:escaped", "leave the bundle"),
        ("a/" * 40 + "b", "nested deeper"),
        ("x" * 2000, "longer than"),
        ("a\x1b[2Jb", "control character"),
        ("./run-1/suite.json", "twice"),
    ],
)
def test_a_bad_path_is_refused(assay, bundle, name, cause):
    changed = rewritten(bundle, lambda files: files.update({name: b"x"}))
    for command in (["verify"], ["pack"], ["report", "--format", "csv"]):
        assert cause in assay(*command, changed, expect=2).stderr


def test_a_link_is_refused(assay, bundle):
    link = zipfile.ZipInfo("run-1/link")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    with zipfile.ZipFile(bundle, "a") as archive:
        archive.writestr(link, "../../outside")
    assert "is a link" in assay("verify", bundle, expect=2).stderr


def test_a_bomb_is_refused_from_the_directory(assay, bundle):
    changed = rewritten(bundle, lambda files: files.update({"zeros": bytes(40 << 20)}))
    assert "would unpack to more than" in assay("verify", changed, expect=2).stderr


@pytest.mark.parametrize(
    "claimed, cause", [(10, "is damaged"), (10**6, "is damaged"), (2**31, "larger than the limit")]
)
def test_a_false_size_is_refused(assay, bundle, claimed, cause):
    size = struct.pack("<I", zipfile.ZipFile(bundle).getinfo("run-1/suite.json").file_size)
    name_length = struct.pack("<H", len("run-1/suite.json"))
    assert bundle.read_bytes().count(size + name_length) == 2
    bundle.write_bytes(bundle.read_bytes().replace(size + name_length, struct.pack("<I", claimed) + name_length))
    result = assay("verify", bundle, expect=2)
    assert cause in result.stdout + result.stderr


def test_a_damaged_bundle_is_an_error(assay, bundle):
    content = bundle.read_bytes()
    bundle.write_bytes(content[: len(content) // 2])
    assert "cut short" in assay("verify", bundle, expect=2).stderr
    bundle.write_bytes(content[:200] + bytes(8) + content[208:])
    assert "is damaged" in assay("verify", bundle, expect=2).stdout


def make_key(name):
    tool("openssl", "genpkey", "-algorithm", "ed25519", "-out", f"{name}.pem")
    tool("openssl", "pkey", "-in", f"{name}.pem", "-pubout", "-out", f"{name}.pub")


def pre_authentication_encoding(payload_type, payload):
    return b"DSSEv1 %d %s %d %s" % (len(payload_type), payload_type.encode(), len(payload), payload)


def test_openssl_accepts_the_signature(assay, bundle):
    make_key("me")
    assay("sign", bundle, "--key", "me.pem", "--output", "e.sig")
    envelope = json.loads((assay.folder / "e.sig").read_text())
    payload = base64.b64decode(envelope["payload"], validate=True)
    (assay.folder / "message").write_bytes(pre_authentication_encoding(envelope["payloadType"], payload))
    (assay.folder / "raw.sig").write_bytes(base64.b64decode(envelope["signatures"][0]["sig"], validate=True))
    tool(
        "openssl", "pkeyutl", "-verify", "-pubin", "-inkey", "me.pub", "-rawin", "-in", "message", "-sigfile", "raw.sig"
    )

    statement = json.loads(payload)
    assert (envelope["payloadType"], statement["_type"]) == (
        "application/vnd.in-toto+json",
        "https://in-toto.io/Statement/v1",
    )
    assert len(statement["subject"]) == 3
    for subject in statement["subject"]:
        assert subject["digest"]["sha256"] == hashlib.sha256(zipfile.ZipFile(bundle).read(subject["name"])).hexdigest()
    public = tool("openssl", "pkey", "-in", "me.pem", "-pubout", "-outform", "DER")
    assert envelope["signatures"][0]["keyid"] == hashlib.sha256(public).hexdigest()
    for name, document in (("signature", envelope), ("statement", statement)):
        jsonschema.validate(document, json.loads((SOURCE / "schemas" / f"{name}-1.schema.json").read_text()))


@pytest.mark.parametrize("payload_type, exit_code", [("application/vnd.in-toto+json", 0), ("text/plain", 1)])
def test_it_checks_a_signature_by_openssl(assay, bundle, payload_type, exit_code):
    make_key("me")
    make_key("other")
    assay("sign", bundle, "--key", "me.pem", "--output", "e.sig")
    payload = base64.b64decode(json.loads((assay.folder / "e.sig").read_text())["payload"])
    (assay.folder / "message").write_bytes(pre_authentication_encoding(payload_type, payload))
    signature = tool("openssl", "pkeyutl", "-sign", "-inkey", "other.pem", "-rawin", "-in", "message")
    (assay.folder / "other.sig").write_text(
        json.dumps(
            {
                "payloadType": payload_type,
                "payload": base64.urlsafe_b64encode(payload).decode(),
                "unknown": 1,
                "signatures": [{"sig": base64.urlsafe_b64encode(signature).decode().rstrip("=")}],
            }
        )
    )
    assay("verify", bundle, "--key", "other.pub", "--signature", "other.sig", expect=exit_code)


def test_a_signature_travels_with_the_evidence(assay, bundle):
    for name in ("me", "second", "stranger"):
        make_key(name)
    assert "there is no signature" in assay("verify", bundle, "--key", "me.pub", expect=1).stdout
    assay("sign", assay.out, "--key", "me.pem")
    edit(assay.out / "run-1" / "slow" / "record.json", lambda record: None)
    assay("verify", assay.out, "--key", "me.pub")
    assay("pack", assay.out, "--output", bundle)
    assay("sign", bundle, "--key", "second.pem")
    assay("pack", bundle, "--without-traces", "--output", "small.zip")
    for key in ("me.pub", "second.pub"):
        assert "Signed with the key" in assay("verify", bundle, "--key", key).stdout
        assay("verify", "small.zip", "--key", key, expect=4)
    assert "not made with this key" in assay("verify", bundle, "--key", "stranger.pub", expect=1).stdout
    assert "was not checked" in assay("verify", bundle).stdout


def test_signed_evidence_cannot_gain_lose_or_swap_a_part(assay, bundle):
    make_key("me")
    assay("sign", bundle, "--key", "me.pem")
    forged = store(assay.folder / "forged", [comparison("slow", 1.0)]) / "run-1" / "slow"

    def add(files):
        files.update({f"more/{file.name}": file.read_bytes() for file in forged.iterdir()})

    def drop(files, start=("run-1/slow", "run-1/suite")):
        for name in [name for name in files if name.startswith(start)]:
            del files[name]

    def swap_statement(files):
        (name,) = [name for name in files if name.startswith("signature")]
        envelope = json.loads(files[name])
        payload = base64.b64decode(envelope["payload"]).replace(b"regression", b"pass")
        files[name] = json.dumps({**envelope, "payload": base64.b64encode(payload).decode()})

    for change, cause in (
        (add, "is not signed"),
        (drop, "is not here"),
        (lambda files: drop(files, "run-1/suite"), "is not here"),
        (swap_statement, "changed afterwards"),
    ):
        changed = rewritten(bundle, change)
        assay("verify", changed, expect=0 if change is swap_statement else 4)  # the others leave a run with no suite
        assert cause in assay("verify", changed, "--key", "me.pub", expect=1).stdout


def test_a_wrong_kind_of_key_is_explained(assay, bundle):
    make_key("me")
    tool("openssl", "genpkey", "-algorithm", "x25519", "-out", "x.pem")
    tool("openssl", "pkey", "-in", "me.pem", "-aes128", "-passout", "pass:secret", "-out", "locked.pem")
    before = bundle.read_bytes()
    for key, cause in (
        ("me.pub", "is a public key"),
        ("x.pem", "not an Ed25519 key"),
        ("locked.pem", "passphrase"),
        (assay.out / ".gitignore", "not an Ed25519 key"),
    ):
        assert cause in assay("sign", bundle, "--key", key, expect=2).stderr
    assert "is an input" in assay("sign", bundle, "--key", "me.pem", "--output", "me.pem", expect=2).stderr
    assert bundle.read_bytes() == before

    key = assay.folder / "me.pem"
    key.write_bytes(b"\xef\xbb\xbf" + key.read_bytes().replace(b"\n", b"\r\n"))
    assay("sign", bundle, "--key", key)
