"""A small CMake project in a git repository of its own.

Its program prints how much work it does. A gate on that count gives the same verdict however busy the machine is.
"""
import hashlib
import os
import subprocess

WORK = ("--metric", "output:work ([0-9]+)", "--profile", "none")

LISTS = """cmake_minimum_required(VERSION 3.22)
project(demo C)
option(FAST "Skip half of the work" OFF)
add_library(codec codec.c)
if(FAST)
  target_compile_definitions(codec PRIVATE FAST)
endif()
add_executable(bench bench.c)
target_link_libraries(bench PRIVATE codec)
"""

BENCH = """#include <stdio.h>
int work(void);
int main(void) { printf("work %d\\n", work()); }
"""

IDENTITY = {f"GIT_{role}_{field}": value for role in ("AUTHOR", "COMMITTER")
            for field, value in (("NAME", "test"), ("EMAIL", "test@example.org"))}


def codec(work):
    return f"int work(void) {{\n#ifdef FAST\n  return {work} / 2;\n#endif\n  return {work};\n}}\n"


def digest(content):
    return hashlib.sha256(content.encode() if isinstance(content, str) else content).hexdigest()


def run(*command, cwd=None, check=True, **variables):
    environment = {**os.environ, **IDENTITY, "GIT_CONFIG_GLOBAL": os.devnull, **variables}
    result = subprocess.run(list(map(str, command)), cwd=cwd, env=environment, text=True, errors="replace",
                            stdout=subprocess.PIPE, stderr=subprocess.STDOUT, timeout=600)
    assert result.returncode == 0 or not check, result.stdout
    return result


class Project:
    def __init__(self, folder, files=None):
        """Starts a repository with `files` as its first commit, or takes the one that is in `folder`."""
        self.folder = folder
        self.build = folder / "build"
        if not folder.exists():
            folder.mkdir(parents=True)
            self.git("init", "--quiet", "--initial-branch=main")
            standard = {"CMakeLists.txt": LISTS, "bench.c": BENCH, "codec.c": codec(100)}
            self.first = self.commit({".gitignore": "/build*\n", **(files or standard)})

    def git(self, *arguments):
        return run("git", "-c", "protocol.file.allow=always", *arguments, cwd=self.folder).stdout.strip()

    def write(self, files):
        for name, content in files.items():
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / name).write_text(content)

    def commit(self, files, message="change"):
        self.write(files)
        self.git("add", "--all")
        self.git("commit", "--quiet", "--allow-empty", "--message", message)
        return self.git("rev-parse", "HEAD")

    def configure(self, *options, build=None, generator="Ninja"):
        run("cmake", "-S", self.folder, "-B", build or self.build, "-G", generator, "-DCMAKE_BUILD_TYPE=Release",
            *options)
        return build or self.build

    def make(self, *options, **keywords):
        build = self.configure(*options, **keywords)
        run("cmake", "--build", build)
        return build

    def against(self, baseline, target="bench"):
        return "compare", "--against", baseline, "-B", self.build, "--target", target

    def snapshot(self):
        """Every file of the tree and the repository, the index and the stash included."""
        files = (path for path in self.folder.rglob("*") if path.is_file() and self.build not in path.parents)
        return {path: (path.stat().st_mtime_ns, digest(path.read_bytes())) for path in files}
