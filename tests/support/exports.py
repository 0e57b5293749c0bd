"""Exports made by hand, as a learner's copy would write them."""

import zipfile

from callcheck.course import find
from tests.answers import right_answers

MODULE = "starter/l01_mutate_and_check.py"
INDEX = {
    "format": 1,
    "course": "callcheck",
    "learner": "林",
    "lessons": {"l01": {"revealed": True}},
}


def zipped(path, parts, method=zipfile.ZIP_DEFLATED):
    path.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(path, "w", method) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return path


L01 = find("l01")
RIGHT = right_answers(L01)["right_canonical_json"]
