"""A class list reads the same however it was saved, or the message names the cause."""

import pytest

from callcheck import CallcheckError
from callcheck.classroom.roster import ROSTER_BYTES, Member, read_roster

CLEAN = "id,name\n007,Zoë Ng\n0120,林小明\n0121,林小明\n"
CLASS = [Member("007", "Zoë Ng"), Member("0120", "林小明"), Member("0121", "林小明")]
SAME = {
    "clean": CLEAN,
    "excel": "\ufeffCS 101, autumn;;\r\n;;\r\n" + CLEAN.replace(",", ";").replace("\n", ";\r\n"),
    "unicode text": CLEAN.replace(",", "\t").encode("utf-16"),
    "old mac": CLEAN.replace("\n", "\r"),
    "sep line": f"sep=,\n{CLEAN},\n\n",
    "a quote in the title": f'"Tools 101\n{CLEAN}',
    "chinese": "序号,姓 名,学号\n1,Zoë Ng,００７\n2,林小明,0120\n3,林小明,0121",
    "zeros kept by hand": CLEAN.replace("007", '"=""007"""').replace("0120", "'0120"),
    "pasted": CLEAN.replace("ë ", "e\u0308\u00a0 ").replace("0120,", "\u200b0120 , "),
    "two lists joined": f"{CLEAN}\ufeff{CLEAN}",
    "notes": CLEAN.replace("name", "Full Name,notes").replace("Ng", 'Ng,"a;b,\nc"'),
    "moodle": "First name,Last name,ID number\nZoë,Ng,007\n林小明,,0120\n,林小明,0121\n",
    "half is called name": "ID,Name,Surname\n007,Zoë,Ng\n0120,林小明,\n0121,林小明,\n",
    "canvas": "Student,ID,SIS User ID,Quiz\n,,,Manual Posting\n    Points Possible,,,10\n"
    "Zoë Ng,1,007,3\n林小明,2,0120,\n林小明,3,0121,\n",
    "canvas with its test student": "Student,ID,SIS User ID,SIS Login ID\nZoë Ng,1,007,z\n"
    '林小明,2,0120,\n林小明,3,0121,\n"Student, Test",4,,\n',
    "canvas in french": "Student,ID,SIS User ID,SIS Login ID\nZoë Ng,1,007,z\n"
    f'林小明,2,0120,\n林小明,3,0121,\n"Test, Étudiant",4,,{"0a" * 20}\n',
}
REFUSED = [
    (CLEAN.encode("gbk", "replace"), "CSV UTF-8"),
    (CLEAN.encode("cp1252", "replace").replace(b"\xeb", b"e"), "line 3, the name '???'"),
    (CLEAN.replace("ë", "Ã«"), "line 2, the name"),
    (b"PK\x03\x04", "workbook"),
    (b"", "no row of headings"),
    (CLEAN.removeprefix("id,name\n"), "no row of headings"),
    ("id,name\n,\n", "no learners"),
    ("ID,学号,name\n1,007,Bo", "ID, 学号"),
    (CLEAN + "8,Ng, Bo", "Line 5 has more cells"),
    (CLEAN.replace("Zoë", '"Zoë'), "Line 2 has a quotation mark"),
    (CLEAN.replace("Zoë", '"Zoë') + '8,Bo"', "Line 2 has a line break"),
    (CLEAN + "Total,3 learners", "Line 5 looks like a total"),
    (CLEAN + ",Bo", "Line 5 has no id"),
    (CLEAN + "8", "Line 5 has no name"),
    (CLEAN + "8,#N/A", "Line 5 has no name"),
    (CLEAN + "2.02301E+11,Bo", "line 5, a spreadsheet"),
    (CLEAN + "1001.0,Bo", "line 5, a spreadsheet"),
    (CLEAN + "Printed on Monday,page one", "line 5, 'Printed on Monday' is no id"),
    (CLEAN + "007,Bo", "Lines 2 and 5"),
    (CLEAN + "7,Zoë Ng", "dropped leading zeros"),
    ("Student,ID,SIS User ID\nBo,1,8\nCy,2,", "Line 3 has no id"),
]


def saved(folder, content):
    (path := folder / "r.csv").write_bytes(content.encode() if type(content) is str else content)
    return path


@pytest.mark.parametrize("form", SAME)
def test_it_reads_like_a_clean_one(tmp_path, form):
    assert read_roster(saved(tmp_path, SAME[form])) == CLASS


@pytest.mark.parametrize(("content", "words"), REFUSED)
def test_the_message_names_the_cause(tmp_path, content, words):
    with pytest.raises(CallcheckError) as caught:
        read_roster(saved(tmp_path, content))
    assert words in str(caught.value)


def test_odd_names_are_names(tmp_path):
    names = ["Null", "Nan", "Na", "=1+1 <b>", "O'Neil; Bo", "Ng, Bo"]
    assert read_roster(saved(tmp_path, "id,name\n1,O’Neil")) == [Member("1", "O'Neil")]
    text = "id,name\n" + "".join(f'{n},"{name}"\n' for n, name in enumerate(names))
    assert [member.name for member in read_roster(str(saved(tmp_path, text)))] == names


def test_a_folder_a_missing_file_and_a_huge_one(tmp_path):
    for path in (tmp_path, tmp_path / "none.csv", saved(tmp_path, b"," * (ROSTER_BYTES + 1))):
        with pytest.raises(CallcheckError, match="The roster .* can't be used"):
            read_roster(path)
