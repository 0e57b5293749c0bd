"""--board and --submit, as far as they go without the board's packages."""

import re

import pytest

from callcheck import ROOT, CallcheckError
from callcheck.commands.board import run_board
from callcheck.commands.submit import Board, Total, export_at
from callcheck.terminal.arguments import parse
from callcheck.words import topic
from tests.support.loopback import serving


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--port 1", "--port goes with --board"),
        ("--board=", "--board needs a value"),
        ("--board class --json", "--board"),
        ("l01 --submit", "takes no lesson"),
        ("--board class --port 65536", "up to 65535"),
        ("--board class --address board.example", "such as https://"),
        ("--board class --address https://example.edu/board", "with no path"),
        ("--board class --serve nowhere", "no index.html"),
        ("--board class --roster nothing.csv", "roster nothing.csv"),
        ("--board site/class --serve site", "anyone could download"),
        ("--board {root}/docs/class", "anyone could download"),
    ],
)
def test_a_wrong_call_starts_nothing(arguments, cause, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "site").mkdir()
    (tmp_path / "site" / "index.html").touch()
    with pytest.raises(CallcheckError, match=cause):
        run_board(parse([word.format(root=ROOT) for word in arguments.split()]), None)
    assert {path.name for path in tmp_path.rglob("*")} == {"site", "index.html"}


@pytest.fixture
def board_at(monkeypatch):
    def use(address, token="cc_token"):
        monkeypatch.setenv("CALLCHECK_BOARD", address)
        monkeypatch.setenv("CALLCHECK_TOKEN", token)
        return Board()

    return use


@pytest.mark.parametrize(
    ("address", "token", "cause"),
    [
        ("", "cc_token", "Set CALLCHECK_BOARD"),
        ("http://127.0.0.1", " ", "Set CALLCHECK_BOARD"),
        ("http://127.0.0.1", "令牌", "Copy the token again"),
        ("127.0.0.1:8000", "cc_token", "must be an address"),
        ("http://127.0.0.1:port", "cc_token", "must be an address"),
    ],
)
def test_wrong_settings_are_named(board_at, address, token, cause):
    with pytest.raises(CallcheckError, match=cause):
        board_at(address, token)


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ({"status": 307, "response": "moved"}, "status 307, and not"),
        ({"response": {"hello": 1}}, "status 200, and not"),
        ({"status": 429, "response": {"error": "wait\x1b[2J"}}, r"429\. wait\\x1b"),
        ({"response": {"points": 10, "more": "x" * 30}, "drop": True}, "didn't answer"),
    ],
)
def test_an_answer_that_is_no_success(board_at, reply, cause):
    with serving(reply) as (address, seen), pytest.raises(CallcheckError, match=cause):
        board_at(address).ask("POST", "/api/claims", Total, json={})
    assert len(seen) == 1


@pytest.mark.parametrize("name", ["README.md", "starter", "l03"])
def test_only_an_export_is_ever_sent(name):
    with pytest.raises(CallcheckError, match="is no export"):
        export_at(str(ROOT / name))


def test_every_word_that_the_board_asks_for_exists():
    files = [
        path for path in (ROOT / "callcheck/board").rglob("*") if path.suffix in (".py", ".html")
    ]
    asking = r'(?:{% t "|say\("board\.|Refusal\(\d+, "|done\(request, ")([\w-]+)"'
    asked = {key for path in files for key in re.findall(asking, path.read_text("utf-8"))}
    assert len(asked) > 100
    assert asked - topic("board", "en").keys() == set()
