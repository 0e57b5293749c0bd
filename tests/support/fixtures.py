"""The fixtures that the kit's tests and the board's share."""

import os
import subprocess
import sys

import pytest

from callcheck import ROOT
from tests.support.copies import Copy
from tools.copies import fresh_copy


@pytest.fixture
def course(tmp_path):
    return Copy(fresh_copy(tmp_path / "[CS 101] 课程"))


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    """The browser edition. CALLCHECK_SITE names one that is built already."""
    if not (folder := os.environ.get("CALLCHECK_SITE")):
        folder = tmp_path_factory.mktemp("site")
        subprocess.run([sys.executable, ROOT / "verify.py", "--site", folder], check=True)
    return folder
