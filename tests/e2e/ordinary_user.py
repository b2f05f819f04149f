"""A user without privileges, in a home folder with a space in its name."""
import contextlib
import os
import pwd
import shutil
import tempfile
from pathlib import Path

from cmake_project import execute


class User:
    def __init__(self, home):
        self.home = home
        self.account = pwd.getpwnam("nobody") if os.geteuid() == 0 else None
        self.take(home)

    def take(self, folder):
        """Makes the user the owner of what the test has put into `folder`."""
        if self.account:
            execute("chown", "-R", f"{self.account.pw_uid}:{self.account.pw_gid}", folder)

    def run(self, *command, cwd=None, check=True, **variables):
        environment = {"PATH": os.environ["PATH"], "HOME": str(self.home), "LANG": "C.UTF-8",
                       "ASSAY_LOCK_FILE": str(self.home / "lock"), **variables}
        identity = {}
        if self.account:
            identity = {"user": self.account.pw_uid, "group": self.account.pw_gid, "extra_groups": []}
        return execute(*command, cwd=cwd or self.home, check=check, env=environment, **identity)

    def commit(self, folder):
        git = ["git", "-C", folder, "-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
        self.run(*git, "init", "--quiet", "--initial-branch=main")
        self.run(*git, "add", "--all")
        self.run(*git, "commit", "--quiet", "--message", "A commit")

    def copy(self, source, name, **options):
        folder = Path(shutil.copytree(source, self.home / name, **options))
        self.take(folder)
        return folder


@contextlib.contextmanager
def ordinary_user():
    """Not in pytest's folders, which only their owner may enter."""
    with tempfile.TemporaryDirectory(prefix="assay user ") as home:
        yield User(Path(home))
