"""reusing_launcher.py COMPILER ARGUMENT...: a compiler launcher that spares the tests a second build of Assay.

An object file of the embedded `assay` program is copied from objects/ beside this script, if the build under test
made it with the same flags. Anything else is compiled. Each call is noted in calls.jsonl.
"""
import json
import os
import shutil
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent


def shaping_flags(words):
    """The flags that shape the code, less those that hold a path."""
    return [word for word in words if word.startswith(("-O", "-g", "-f", "-D", "-U", "-std")) and "/" not in word]


def value_of(flag, words):
    return words[words.index(flag) + 1]


def main(command):
    output = Path(value_of("-o", command)).resolve()
    with open(HERE / "calls.jsonl", "a") as calls:
        print(json.dumps({"output": str(output), "command": command}), file=calls)
    name = str(output).partition("/assay-build/program/")[2]
    if json.loads((HERE / "flags.json").read_text()).get(name) != shaping_flags(command):
        os.execvp(command[0], command)
    shutil.copyfile(HERE / "objects" / name, output)
    Path(value_of("-MF", command)).write_text(value_of("-MT", command) + ":\n")


if __name__ == "__main__":
    main(sys.argv[1:])
