"""The results so far, kept as JSON lines. Of two lines about the same thing, the later counts."""
import hashlib
import json
import threading
from dataclasses import asdict
from pathlib import Path
from typing import Any

from answers import Answer
from cases import Case, generate
from oracle import Truth


def fingerprint(case: Case) -> str:
    return hashlib.sha256(repr(case).encode()).hexdigest()[:12]


class Results:
    """Holds the lines of one seed whose cases the generator still makes. Threads may add at the same time."""

    def __init__(self, path: Path, seed: int) -> None:
        self.path = path
        self.seed = seed
        self.truths: dict[str, Truth] = {}  # by case
        self.answers: dict[str, dict[str, Answer]] = {}  # by Assay's name, then case
        self.options: dict[str, list[str]] = {}  # by Assay's name: those that select it
        self._lock = threading.Lock()
        for line in path.read_text().splitlines() if path.exists() else []:
            row = json.loads(line)
            if row["seed"] == seed and row["fingerprint"] == fingerprint(generate(seed, row["id"])):
                self._take(row)

    def add_truth(self, case: Case, truth: Truth) -> None:
        self._append(case, {"truth": asdict(truth)})

    def add_answer(self, case: Case, name: str, options: list[str], answer: Answer) -> None:
        self._append(case, {"assay": name, "options": options, "answer": asdict(answer)})

    def _take(self, row: dict[str, Any]) -> None:
        if "truth" in row:
            self.truths[row["id"]] = Truth(**row["truth"])
        else:
            self.answers.setdefault(row["assay"], {})[row["id"]] = Answer(**row["answer"])
            self.options[row["assay"]] = row["options"]

    def _append(self, case: Case, fields: dict[str, Any]) -> None:
        row = {"seed": self.seed, "id": case.id, "fingerprint": fingerprint(case), "case": str(case)} | fields
        with self._lock, self.path.open("a") as file:
            file.write(json.dumps(row) + "\n")
            self._take(row)
