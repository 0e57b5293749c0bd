"""--import, and what --site refuses before it downloads anything."""

import json
import zipfile

import pytest

from callcheck import ROOT, CallcheckError
from callcheck.classroom.imports import Imported, merged, take_progress
from callcheck.classroom.submission import read_submission
from callcheck.progress import Progress
from callcheck.site.folder import put_in_place, site_folder
from callcheck.site.front import front_page

CLAIMS = {"l01": {"status": "passed", "answers": ["a", "b", "c"], "claim_code": "FORGED00"}}


def export(path, course, modules, learner="Ada", claims=CLAIMS, **more):
    index = {"format": 1, "course": "callcheck", "learner": learner, "lessons": claims}
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("export.json", json.dumps(index | {"a_later_field": 1} | more))
        for lesson_id, data in modules.items():
            archive.writestr(f"starter/{course.starter(lesson_id).name}", data)
    return str(path)


def progress_of(course):
    return json.loads((course.root / ".callcheck/progress.json").read_bytes())


@pytest.mark.slow
def test_an_import_backs_up_what_it_replaces_and_a_blank_replaces_nothing(course, tmp_path):
    solved, blank = course.solution("l01").read_bytes(), course.starter("l02").read_bytes()
    file = export(tmp_path / "work.zip", course, {"l01": solved, "l02": blank})
    course.starter("l01").write_text("# mine\n")
    course.starter("l02").write_text("# mine too\n")
    refused = course.verify("--name", "Bo", "--import", file)
    assert (refused.returncode, "work of Ada, and you are Bo" in refused.stderr) == (2, True)
    assert (progress_of(course)["learner"], course.starter("l01").read_text()) == ("Bo", "# mine\n")
    done = course.json("--name", "Ada", "--import", file)

    module, other = (f"starter/{course.starter(x).name}" for x in ("l01", "l02"))
    assert (done["learner"], done["written"], done["kept"]) == ("Ada", [module], [other])
    backups = {name: (course.root / x).read_text("utf-8") for name, x in done["backups"].items()}
    assert backups.pop(module) == "# mine\n"
    assert [json.loads(text)["learner"] for text in backups.values()] == ["Ada"]
    assert course.starter("l01").read_bytes() == solved
    assert course.starter("l02").read_text() == "# mine too\n"
    assert progress_of(course)["lessons"] == {"l01": {"answers": ["a", "b", "c"]}}
    again = course.json("--import", file)
    assert (again["written"], again["backups"]) == ([], {})


@pytest.mark.slow
def test_the_first_releases_export_is_taken_in_and_a_damaged_one_changes_nothing(course, tmp_path):
    (damaged := tmp_path / "work.zip").write_bytes(b"PK not a zip")
    for file, cause in ((damaged, "nothing was changed"), (tmp_path / "gone.zip", "no file")):
        result = course.verify("--import", str(file))
        assert (result.returncode, cause in result.stderr) == (2, True)
    assert not (course.root / ".callcheck/backups").exists()
    assert course.json("--import", str(ROOT / "tests/released/export.zip"))["written"]


def test_what_was_seen_on_either_side_stays_seen():
    here = {"hints": {"1.1": 3, "1.2": 1}, "revealed": True, "answers": ["mine"]}
    there = {"hints": {"1.1": 1, "1.2": 2}, "revealed": False, "answers": []}
    assert merged(dict(here), there) == here | {"hints": {"1.1": 3, "1.2": 2}}


def test_a_site_goes_over_an_earlier_build_and_over_nothing_else(tmp_path):
    for build in ("old", "new"):
        (tmp_path / build).mkdir()
        (tmp_path / build / f"{build}.js").write_text("")
        put_in_place(tmp_path / build, site_folder(str(tmp_path / "site")))
        (tmp_path / "site/CNAME").write_text("")
    assert {path.name for path in (tmp_path / "site").glob("[!.]*")} == {"CNAME", "new.js"}
    for taken in ("old", "old/old.js"):
        with pytest.raises(CallcheckError, match="Name a new folder"):
            site_folder(str(tmp_path / taken))


@pytest.mark.parametrize(("language", "folder"), [("en", "lessons"), ("zh", "lessons/zh")])
def test_the_front_page_opens_its_own_edition_and_names_no_other_host(language, folder):
    page = front_page(language, "front.js")
    assert f'class="start" href="lab/index.html?path={folder}/01_' in page
    assert "//" not in page


@pytest.mark.parametrize(
    ("here", "theirs", "after"),
    [("Ada", None, "007"), ("Ada", "042", "042"), ("Bo", None, None), ("Bo", "042", "042")],
)
def test_an_id_goes_with_its_name(here, theirs, after, course, tmp_path):
    progress = Progress(print, tmp_path)
    progress.rename(here)
    progress.set_id("007")
    export(file := tmp_path / "work.zip", course, {"l01": b""}, learner_id=theirs)
    take_progress(read_submission(file), progress, Imported())
    assert (progress.learner, progress.learner_id) == ("Ada", after)
