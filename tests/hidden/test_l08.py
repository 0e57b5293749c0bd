"""Lesson 8's rules, on generated runs and folders."""

from pathlib import Path

import pytest

from callcheck.grading import attempt
from callcheck.replay import chat_reply, http_error, scripted, tool_call, traffic
from callcheck.worlds.project import DOUBLE, chat, simple_tool
from callcheck.worlds.values import phrase
from solution.l03_tool_gate import Refused
from solution.l04_chat_tools import ReplyError, take_turn, tool_spec
from tests.lessons.test_l08 import doubling, outline, project, question

clause = pytest.mark.clause

BROKEN = simple_tool("broken", "Always fails.", lambda: 1 / 0)
IMPOSSIBLE = ["", "a\0b", "x" * 5000, "\ud83d"]


def message_of(reply):
    return reply["response"]["choices"][0]["message"]


def link(path, target):
    """Make a symbolic link, and say whether that worked: on Windows it often needs a privilege."""
    try:
        Path(path).symlink_to(Path(target).absolute(), Path(target).is_dir())
    except (OSError, NotImplementedError):
        return False
    return True


def world(rng):
    """A root's name, the files inside it by path, and all the files to write."""
    name, n = rng.choice(["shop", "my app", "项目"]), rng.randint(10, 99)
    paths = [f"z{n}.txt", "src/lib/v1..2.py", "src.txt", "..notes", "说明 1.md"]
    inside = {path: f" {phrase(rng)}\né🙂\n" for path in paths} | {"src/empty": ""}
    files = {f"{name}/{path}": text for path, text in inside.items()}
    return name, inside, files | {f"{name}-old/key": "secret", "key": "secret"}


@clause("8.1")
def test_any_history_tools_and_options(code, rng):
    messages = chat(phrase(rng), phrase(rng)) + take_turn(message_of(doubling(3)), [DOUBLE])
    options = {"temperature": rng.random(), "seed": rng.randrange(99)}
    tools, model, client = [BROKEN, DOUBLE], phrase(rng), scripted(doubling(6))
    wanted = {"model": model, "messages": messages[:], "tools": [*map(tool_spec, tools)], **options}
    call = attempt(code.step, client, model, messages, tools, **options)
    sent = [{key: e["request"].get(key) for key in wanted} for e in traffic(client)]
    call.expect_equal(sent, [wanted], "requests")


@clause("8.2")
def test_every_kind_of_result_and_the_answer_are_kept(code, rng):
    asked = [("double", {"n": rng.randrange(99)}), ("double", "{"), ("broken", {}), ("a.b", {})]
    calls = [tool_call(*call, "") for call in rng.sample(asked, 4)]
    replies = chat_reply(calls=calls, reasoning_content=phrase(rng)), chat_reply(phrase(rng))
    client, tools = scripted(*replies), [DOUBLE, BROKEN]
    for reply in replies:
        messages = question()
        call = attempt(code.step, client, "m", messages, tools)
        call.expect_equal(messages, question() + take_turn(message_of(reply), tools), "history")


@clause("8.2")
def test_a_tool_runs_once(code, rng):
    ran, text = [], phrase(rng)
    note = simple_tool("note", "Take a note.", lambda text: ran.append(text), text="string")
    client = scripted(chat_reply(calls=[tool_call("note", {"text": text})]))
    attempt(code.step, client, "m", question(), [note]).expect_equal(ran, [text], "ran")


@clause("8.3")
def test_the_message_decides_and_not_its_label(code, rng):
    words = f" {phrase(rng)}\n"
    for reply, expected in [
        (chat_reply(calls=[tool_call("double", {"n": 1})], finish="stop"), None),
        (chat_reply(words, calls=[], finish="tool_calls"), words),
        (chat_reply(None), ""),
    ]:
        attempt(code.step, scripted(reply), "m", question(), [DOUBLE]).returns(expected)


@clause("8.4")
def test_nothing_of_a_broken_reply_runs(code, rng):
    ran, messages = [], question()
    tool = simple_tool("ping", "Ping.", lambda: ran.append("ping"))
    for reply, reason in [
        (chat_reply(calls=[tool_call("ping", "")], finish="length"), "cut_off"),
        (http_error(200, phrase(rng)), "provider_error"),
    ]:
        call = attempt(code.step, scripted(reply), "m", messages, [tool])
        call.raises(ReplyError, reason)
        call.expect_equal(ran, [], "ran")
        call.expect_equal(messages, question(), "history_kept")


@clause("8.5")
def test_each_step_sees_the_last_even_after_an_error(code, rng):
    replies = [
        doubling(phrase(rng)),
        doubling(rng.randrange(99)),
        chat_reply(answer := phrase(rng)),
    ]
    client, messages, seed = scripted(*replies), question(), rng.randrange(99)
    call = attempt(code.run_agent, client, "m", messages, [DOUBLE], 9, seed=seed)
    call.returns(answer)
    whole = question() + [m for reply in replies for m in take_turn(message_of(reply), [DOUBLE])]
    call.expect_equal(messages, whole, "history")
    sent = [exchange["request"] for exchange in traffic(client)]
    call.expect_equal([r["messages"] for r in sent], [whole[:1], whole[:3], whole[:5]], "histories")
    call.expect_equal([r.get("seed") for r in sent], [seed] * 3, "options")


@clause("8.5")
def test_an_empty_answer_or_a_broken_reply_ends_the_run(code):
    attempt(code.run_agent, scripted(chat_reply("")), "m", question(), [], 3).returns("")
    client = scripted(chat_reply("It is", finish="length"))
    attempt(code.run_agent, client, "m", question(), [], 3).raises(ReplyError, "cut_off")


@clause("8.6")
def test_exactly_max_steps(code, rng):
    for most in (0, 1, 3):
        numbers, messages = rng.sample(range(99), most), question()
        call = attempt(
            code.run_agent, scripted(*map(doubling, numbers)), "m", messages, [DOUBLE], most
        )
        call.expect_equal(call.raises(ReplyError).reason, "still_calling", "reason")
        turns = [m for n in numbers for m in (("assistant", None), ("tool", str(2 * n)))]
        call.expect_equal(outline(messages[1:]), turns, "added")
    attempt(code.run_agent, scripted(chat_reply("Hi")), "m", question(), [], 1).returns("Hi")


@clause("8.7")
def test_any_name_and_any_root(code, rng):
    name, inside, files = world(rng)
    with project(files, name) as root:
        for path in inside:
            attempt(code.is_project_file, root, path).returns(True)
        for path in [".", "src/lib", "key", "src.txt/x", *IMPOSSIBLE]:
            attempt(code.is_project_file, root, path).returns(False)
        attempt(code.is_project_file, root.absolute(), "src.txt").returns(True)
        if link("shortcut", root) and link(root / "loop", root / "loop"):
            attempt(code.is_project_file, Path("shortcut"), "src.txt").returns(True)
            attempt(code.is_project_file, root, "loop").returns(False)


@clause("8.8")
def test_every_way_out(code, rng):
    name, _, files = world(rng)
    with project(files, name) as root:
        outside = ["src/../../key", f"../{name}-old/key", str(Path("key").absolute())]
        inside = [f"../{name}/src.txt", str(root.absolute() / "src.txt")]
        if link(root / "door", f"{name}-old") and link(root / "key", "key"):
            link(root / "alias", root / "src.txt")
            outside, inside = [*outside, "key", "door/key"], [*inside, "alias"]
        for path in outside + inside:
            attempt(code.is_project_file, root, path).returns(path in inside)


@clause("8.9")
def test_any_listing(code, rng):
    name, inside, files = world(rng)
    with project(files, name) as root:
        (root / "nothing").mkdir()
        link(root / "door", f"{name}-old")
        link(root / "key", "key")
        link(root / "dangling", "missing")
        attempt(code.list_files, root / "nothing").returns([])
        attempt(code.list_files, root).returns(sorted(inside))
        attempt(code.list_files, root.absolute()).returns(sorted(inside))


@clause("8.10")
def test_any_text(code, rng):
    name, inside, files = world(rng)
    long = phrase(rng) * 20_000
    with project(files | {f"{name}/long": long}, name) as root:
        for path, text in (inside | {"long": long}).items():
            attempt(code.read_file, root, path).returns(text)


@clause("8.11")
def test_a_refusal_gives_nothing_away(code, rng):
    name, _, files = world(rng)
    with project(files, name) as root:
        (root / "logo.png").write_bytes(b"\x89PNG\xff")
        link(root / "key", "key")
        for path in ["src", "logo.png", f"gone{rng.randrange(99)}", f"../{name}-old/key", "key"]:
            call = attempt(code.read_file, root.absolute(), path)
            call.expect(Path.cwd().name not in str(call.raises(Refused, path)), "no_location")
        for path in [str(Path("key").absolute()), *IMPOSSIBLE]:
            attempt(code.read_file, root, path).raises(Refused)
