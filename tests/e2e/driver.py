"""Drives the built `assay` as a user would, and checks what it writes with an independent validator."""
import json
import os
import subprocess
from pathlib import Path

import jsonschema

SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("ASSAY_TEST_BUILD", SOURCE / "build"))
ASSAY = BUILD / "bin" / "assay"


def read_valid(path):
    """A JSON file of ours: strict, and valid against the schema that it names."""
    def refuse(constant):
        raise ValueError(f"{path} holds {constant}")

    document = json.loads(Path(path).read_text(encoding="utf-8"), parse_constant=refuse)
    name = document["schema"].removeprefix("assay.").replace("/", "-")
    schema = json.loads((SOURCE / "schemas" / f"{name}.schema.json").read_text())
    jsonschema.Draft7Validator(schema).validate(document)
    return document


def records_under(folder):
    return [read_valid(path) for path in sorted(Path(folder).rglob("record.json"))]


def codes(record):
    return {row["code"] for row in record["limitations"]}


class Assay:
    def __init__(self, folder):
        self.folder = folder
        self.out = folder / "assay-evidence"

    def __call__(self, *arguments, expect=0, **options):
        """Runs `assay`; `expect` is an exit code or several."""
        result = subprocess.run([ASSAY, *map(str, arguments)], capture_output=True, text=True, errors="replace",
                                timeout=600, **{"cwd": self.folder, **options})
        allowed = (expect,) if isinstance(expect, int) else expect
        assert result.returncode in allowed, f"exit {result.returncode}\n{result.stdout}\n{result.stderr}"
        return result

    def records(self):
        return records_under(self.out)

    def record(self):
        (only,) = self.records()
        return only

    def record_folder(self):
        (only,) = self.out.rglob("record.json")
        return only.parent
