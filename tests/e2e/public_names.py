"""Every name that a user's script may rely on, each as one line of text."""
import json
import re
import subprocess

import yaml

from driver import ASSAY, SOURCE


def help_of(*words):
    return subprocess.run([ASSAY, *words, "--help"], capture_output=True, text=True, check=True).stdout


def options():
    for subcommand in re.findall(r"^  assay (\S+)", help_of(), re.MULTILINE):
        yield f"assay {subcommand}"
        for spellings in re.findall(r"^ {2,10}((?:-\w, *)?--\S+)", help_of(subcommand), re.MULTILINE):
            yield from (f"assay {subcommand} {spelling.strip()}" for spelling in spellings.split(","))


def keywords():
    text = (SOURCE / "cmake/AssayKeywords.cmake").read_text()
    for words in re.findall(r"set\((?:flag|single|list)_keywords ([^)]*)\)", text):
        yield from (f"keyword {word}" for word in words.split() if word.isupper())


def fields(schema, path):
    """With their types, and the words that they may hold."""
    yield from (f"{path} = {word}" for word in schema.get("enum", []))
    if schema.get("type") in ("string", "number", "integer", "boolean"):
        yield f"{path}: {schema['type']}"
    for name, member in schema.get("properties", {}).items():
        yield from fields(member, f"{path}.{name}")
    for key, step in ("items", "[]"), ("additionalProperties", ".*"):
        if isinstance(schema.get(key), dict):
            yield from fields(schema[key], path + step)


def limitation_codes():
    text = (SOURCE / "docs/limitations.md").read_text()
    return (f"limitation {code}" for code in re.findall(r"^\| `([a-z0-9_]+)`", text, re.MULTILINE))


def action_names():
    action = yaml.safe_load((SOURCE / "action.yml").read_text())
    return (f"action {part} {name}" for part in ("inputs", "outputs") for name in action[part])


def public_names():
    names = {*options(), *keywords(), *limitation_codes(), *action_names()}
    for path in SOURCE.glob("schemas/*.schema.json"):
        names.update(fields(json.loads(path.read_text()), path.name.removesuffix(".schema.json")))
    return names
