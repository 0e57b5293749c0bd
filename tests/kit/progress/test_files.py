"""Reading within limits, and writing without loss."""

import io
from pathlib import Path

import pytest

from callcheck.files import KB, OverLimit, decode, parse_json, read_at_most, write_atomically


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32"])
def test_text_reads_the_same_however_it_was_saved(encoding):
    assert decode("1. 状态\r\n2. b\r3. c\n".encode(encoding)) == "1. 状态\n2. b\n3. c\n"


def test_the_size_limit_is_exact_and_no_more_is_read():
    assert len(read_at_most(io.BytesIO(b"x" * KB), KB)) == KB
    with pytest.raises(OverLimit, match="1 KB"):
        read_at_most(source := io.BytesIO(b"x" * 9 * KB), KB)
    assert source.tell() == KB + 1


@pytest.mark.parametrize(("opening", "closing"), [("[", "]"), ('{"a":', "}")])
def test_the_nesting_limit_is_exact(opening, closing):
    assert parse_json(opening * 100 + "1" + closing * 100)
    for depth in (101, 2500, 200_000):
        with pytest.raises(OverLimit, match="100 levels"):
            parse_json(opening * depth + "1" + closing * depth)


def test_a_file_that_is_open_elsewhere_is_named_and_kept(tmp_path, monkeypatch):
    def refuse(draft, target):
        assert draft.parent == target.parent  # so that it has the folder's permissions
        raise PermissionError(13, "Access is denied")

    (path := tmp_path / "marks.csv").write_text("old")
    monkeypatch.setattr(Path, "replace", refuse)
    with pytest.raises(PermissionError, match="marks.csv is open in another program"):
        write_atomically(path, b"new")
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "old")
