"""Fixtures that every end-to-end test shares."""
import os

import pytest

from cmake_project import install_assay
from driver import Assay


@pytest.fixture(autouse=True)
def isolated(tmp_path, monkeypatch):
    """Each test has its own folder and its own machine lock, so tests neither wait for nor see each other."""
    for name in list(os.environ):
        if name.startswith("ASSAY_") and name != "ASSAY_TEST_BUILD":
            monkeypatch.delenv(name)
    monkeypatch.setenv("ASSAY_LOCK_FILE", str(tmp_path / "lock"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def assay(tmp_path):
    return Assay(tmp_path)


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    return install_assay(tmp_path_factory.mktemp("install"))
