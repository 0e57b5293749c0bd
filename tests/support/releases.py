"""Past releases: their code, read from git, and the files that they wrote."""

import io
import os
import subprocess
import zipfile

import pytest

from callcheck import ROOT

STORED = ROOT / "tests" / "released"  # written by those releases
LEARNER = "林 Ada"


def git(*arguments):
    return subprocess.run(["git", *arguments], cwd=ROOT, capture_output=True)


def unpacked(commit, folder):
    archive = git("archive", "--format=zip", commit)
    if archive.returncode:
        whole = git("rev-parse", "--is-shallow-repository").stdout.strip() == b"false"
        assert not (whole and os.environ.get("CALLCHECK_NEED_HISTORY")), archive.stderr
        pytest.skip(f"this copy's git history doesn't reach {commit}")
    zipfile.ZipFile(io.BytesIO(archive.stdout)).extractall(folder)
    return folder
