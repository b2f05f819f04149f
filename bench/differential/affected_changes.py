"""Changes to the project in reached/, each with the tests that it affects by construction."""
import re
import shutil
from dataclasses import dataclass, field
from pathlib import Path

PROJECT = Path(__file__).resolve().parent / "reached"
LISTS = (PROJECT / "CMakeLists.txt").read_text()
TESTS = frozenset(" ".join(re.findall(r"IN ITEMS ([^)]*)", LISTS) + re.findall(r"\(NAME (\w+)", LISTS)).split())
OF_HELPER = frozenset({"child", "script", "prepare", "prepared"})
OF_TOOL = TESTS - {"script", "prepare"}
LINK = "data/current.txt"


@dataclass(frozen=True)
class Change:
    """Replaces the one `old` in `file`. An empty `old` appends, or makes the file."""
    name: str
    file: str
    old: str
    new: str
    affected: frozenset[str] = frozenset()
    unrun: frozenset[str] = field(default_factory=frozenset)  # the edited functions that no test runs

    def apply(self, source: Path) -> None:
        path = source / self.file
        if path.is_symlink():
            path.unlink()
            path.symlink_to(self.new)
            return
        text = path.read_text() if path.exists() else ""
        if self.old and text.count(self.old) != 1:
            raise ValueError(f"{self.file} must hold {self.old!r} once")
        path.write_text(text.replace(self.old, self.new) if self.old else text + self.new)


def copy_project(source: Path) -> None:
    shutil.copytree(PROJECT, source, dirs_exist_ok=True)
    (source / LINK).unlink(missing_ok=True)
    (source / LINK).symlink_to("old.txt")


def only(*names: str) -> frozenset[str]:
    return frozenset(names)


# Each affects tests of its own, so any of them can be made together.
NARROW = [
    Change("constant", "parts.cpp", "121", "123", only("constant")),
    Change("table", "parts.cpp", "131", "132", only("table")),
    Change("data behind two pointers", "parts.cpp", "141", "142", only("chain")),
    Change("string", "parts.cpp", "a text of", "a test of", only("text")),
    Change("floating-point constant", "parts.cpp", "151.5", "152.5", only("fraction")),
    Change("jump table", "parts.cpp", "case 1:", "case 6:", only("jump")),
    Change("virtual function", "parts.cpp", "return 4;", "return 5;", only("square")),
    Change("vtable", "parts.cpp", "~Circle() override;",
           "~Circle() override; int corners() const override { return 9; }", only("circle")),
    Change("function behind a pointer", "parts.cpp", "161", "162", only("pointer")),
    Change("other thread", "parts.cpp", "171", "172", only("thread")),
    Change("forked child", "parts.cpp", "181", "182", only("fork")),
    Change("path of later runs", "parts.cpp", "381", "382", only("warm")),
    Change("rare path", "parts.cpp", "191", "193", only("rare")),
    Change("cold part", "parts.cpp", "201", "202", only("cold")),
    Change("exception table", "parts.cpp", "catch (long)", "catch (int)", only("catch")),
    Change("thread-local value", "parts.cpp", "211", "212", only("local")),
    Change("size of zeroed data", "parts.cpp", "221", "2221", only("zeroes")),
    Change("static variable", "parts.cpp", "231", "232", only("counter")),
    Change("inlined function", "parts.hpp", "101", "103", only("inline")),
    Change("override of a weak symbol removed", "override.cpp", "int tuning(int x) { return x + 281; }", "",
           only("weak")),
    Change("namesake in an archive", "two/util.cpp", "261", "263", only("second")),
    Change("shared library", "shared.cpp", "311", "312", only("shared")),
    Change("table of a shared library", "shared.cpp", "301", "302", only("shared_table")),
    Change("plug-in", "plugin.cpp", "321", "322", only("plugin")),
    Change("child program", "helper.cpp", "331", "332", only("child")),
    Change("program behind a script", "helper.cpp", "341", "342", only("script")),
    Change("set-up code", "helper.cpp", "351", "352", only("prepare", "prepared")),
    Change("input", "data/input.txt", "61", "62", only("input")),
    Change("undeclared input", "data/hidden.txt", "71", "72", only("hidden")),
    Change("listed folder", "data/folder/b.txt", "", "2\n", only("listing")),
    Change("file that was missing", "data/optional.txt", "", "3\n", only("optional")),
    Change("link to an input", LINK, "", "new.txt", only("link")),
    Change("generated input", "CMakeLists.txt", '"21"', '"22"', only("generated")),
    Change("version string", "CMakeLists.txt", '"1.0"', '"1.1"', only("version")),
    Change("argument", "CMakeLists.txt", "echo 31", "echo 32", only("argument")),
    Change("variable", "CMakeLists.txt", "LEVEL=41", "LEVEL=42", only("variable")),
]

HARMLESS = [
    Change("comment", "parts.cpp", '#include "parts.hpp"\n', '// A comment.\n#include "parts.hpp"\n'),
    Change("prose", "README.md", "", "More words.\n"),
    Change("unread data", "data/unread.txt", "", "4\n"),
    Change("function that nothing calls", "parts.cpp", "111", "112", unrun=only("never_called")),
    Change("added function", "parts.cpp", "#include <cstring>\n",
           '#include <cstring>\nint added() { static int count = 7; return std::puts("new") + ++count; }\n',
           unrun=only("added")),
    Change("added export", "shared.cpp", "", "int added_export(int x) { return x * 7; }\n", unrun=only("added_export")),
    Change("object that is not linked", "unlinked.cpp", "271", "272", unrun=only("in_unlinked_object")),
    Change("warning flag", "CMakeLists.txt", "", "target_compile_options(parts PRIVATE -Wall)\n"),
]

WIDE = [
    Change("script", "script.sh", "51", "52", only("script")),
    Change("target of a pointer", "parts.cpp", "= pointed_at;", "= by_constant;", only("pointer")),
    Change("main of a child", "helper.cpp", '"%d\\n"', '"%d \\n"', OF_HELPER),
    Change("static initialiser", "tool.cpp", "371", "372", OF_TOOL),
    Change("added initialiser", "parts.cpp", "", 'static const int kSaid = std::puts("hello");\n', OF_TOOL),
    Change("initialiser of a plug-in", "plugin.cpp", "",
           'extern "C" int puts(const char*);\nstatic const int kSaid = puts("hello");\n', only("plugin")),
    Change("interposed function", "shared.cpp", "", 'extern "C" int getpid() { return 0; }\n', OF_TOOL),
    Change("section found by its name", "tool.cpp", "361", "362", only("registry")),
    Change("exported table", "shared.cpp", "291", "292", only("shared_table")),
    Change("thread-local size", "parts.cpp", "", "thread_local char room[1 << 20];\n", OF_TOOL),
    Change("compiler flag", "CMakeLists.txt", "", "target_compile_options(helper PRIVATE -O1)\n", OF_HELPER),
    Change("linker flag", "CMakeLists.txt", "", "target_link_options(helper PRIVATE LINKER:-z,now)\n", OF_HELPER),
    Change("loaded library", "CMakeLists.txt", "", "target_link_libraries(helper PRIVATE -Wl,--no-as-needed shared)\n",
           OF_HELPER),
]

CHANGES = NARROW + HARMLESS + WIDE
