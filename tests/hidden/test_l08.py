"""Lesson 8's rules, on generated runs and folders."""

import io
import os
from contextlib import chdir, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from callcheck.grading import attempt
from callcheck.replay import chat_reply, http_error, tool_call, traffic
from lessons.worlds.project import DOUBLE, chat, simple_tool, write_files
from lessons.worlds.values import afresh, phrase
from solution.l03_tool_gate import Refused
from solution.l04_chat_tools import ReplyError, read_message, take_turn, tool_spec
from tests.hidden.conversations import (
    ODD_WORDS,
    OPTIONS,
    earlier_turns,
    fields,
    hurried,
    message_of,
)
from tests.hidden.edges import FRAGILE
from tests.hidden.enumerating import EVERY_OPTION, UNTIDY_HISTORY, Reloadable, options_lost
from tests.lessons.helpers_l08 import doubling, project, question

clause = pytest.mark.clause

BROKEN = simple_tool("broken", "Always fails.", lambda: 1 / 0)
REPEAT = simple_tool(
    "repeat", "Repeat a text.", lambda text, n: text * n, text="string", n="integer"
)
TOOLS = [REPEAT, BROKEN, DOUBLE]

POSIX = os.name == "posix"
ROOT = "my [café]"
IMPOSSIBLE = ["", "a\0b", "src.txt\0", "x" * 5000, "\ud83d"]
NAMES = ["src.txt", "src/lib/v1..2.py", "..notes", "说明 1.md", "src-a", "Z9", "Z10", "e\u0301"]
SKIPPABLE = [".env", ".git/config", "__pycache__/a.pyc", "node_modules/a.png", "a~"]
MISREADABLE = [" lead", "~/a", "$HOME", "%41", "'a'", f"src/{ROOT}/a", "d/" * 21 + "a"]
POSIX_ONLY = ["a\\b", "c:a", "trail ", "a\nb", "*", "n" * 255 + "/a"]
INSIDE = NAMES + SKIPPABLE + MISREADABLE + POSIX_ONLY * POSIX
OTHER_FILES = ["empty", "twin", "logo.png"]
BINARY = "src/it's  {a} 图~"
WORLD = {f"{ROOT}/{path}": path for path in ("src.txt", "src/a")}
WORLD |= dict.fromkeys(["key", "src.txt", f"{ROOT}-old/key"], "secret")


def turns(*replies):
    return [m for reply in replies for m in take_turn(message_of(reply), TOOLS)]


def repeating(text, n):
    return tool_call("repeat", {"text": text, "n": n})


def link(path, target):
    """Make a symbolic link, and say whether that worked: on Windows it often needs a privilege."""
    try:
        Path(path).symlink_to(Path(target), (Path(path).parent / target).is_dir())
    except (OSError, NotImplementedError):
        return False
    return True


def twin(path, target):
    """Make a hard link, or a copy where there are none, as in a browser."""
    try:
        os.link(target, path)
    except (OSError, AttributeError):
        Path(path).write_bytes(Path(target).read_bytes())


def rewrite(path, data):
    path.unlink()  # Writing over a file makes some systems wait for the disk.
    path.write_bytes(data)


def ways_out(root):
    """Make files that are nearly in the project, and return a path to each."""
    paths = ["src/../../key", "../src.txt", f"../{ROOT}-old/key", str(Path("key").absolute())]
    for folder in (ROOT.upper(), "my [cafe\u0301]", ROOT[:-1], f"{ROOT} ", f"old/{ROOT}"):
        with suppress(FileExistsError):  # Some systems take it for the root's own name.
            Path(folder).mkdir(parents=True)
            Path(folder, "key").write_bytes(b"secret")
            paths.append(f"../{folder}/key")
    if link(root / "door", f"../{ROOT}-old") and link(root / "key", Path("key").absolute()):
        link(root / "src/hop", "../key")
        paths += ["key", "door/key", "src/hop", *["door/../src.txt"] * POSIX]
    return paths


def ways_in(root):
    """Make roundabout ways to the project's src.txt, and return a path for each."""
    paths = ["./src.txt", "src//../src.txt", "src/../" * 12 + "src.txt", f"../{ROOT}/src.txt"]
    if link(root / "alias", "src.txt") and link("back", root):
        link(root / "src/up", "..")
        link(root / "boomerang", "../back/alias")
        paths += ["alias", "src/up/src.txt", "../back/src.txt", "boomerang"]
    return [*paths, *(str(root.absolute() / path) for path in ("src/../src.txt", "src.txt"))]


def other_roots(root):
    """The same folder, by other names."""
    roots = [root.absolute(), root / "src" / ".."]
    shortcut = Path(".shortcut")
    return [*roots, shortcut] if shortcut.exists() or link(shortcut, root) else roots


@pytest.fixture(scope="module")
def odd_folder():
    """Made once, since folders are slow to make. No test changes the project in it."""
    with TemporaryDirectory() as folder:
        root = Path(folder, ROOT)
        write_files(root, {path: path for path in INSIDE} | {"empty": "", "../key": "secret"})
        (root / "logo.png").write_bytes(b"\x89PNG\xff")
        os.truncate(root / "logo.png", 20_000_000)
        twin(root / "twin", root / "empty")
        link(root / "loop", "loop"), link(root / "dangling", "gone")
        yield folder


@pytest.fixture
def odd_root(odd_folder):
    with chdir(odd_folder):
        yield Path(ROOT)


@pytest.fixture(scope="module")
def twisted_folder():
    """Its root is called ~, and `low` is a link that `..` doesn't lead back from."""
    with TemporaryDirectory() as folder:
        root = Path(folder, "~")
        write_files(root, {"a": "a", "src/a": "src/a", "src/lib/b": "b"})
        (root / BINARY).write_bytes(b"\xff")
        link(root / "low", "src/lib"), link(root / "picture", root / BINARY)
        yield folder


@pytest.fixture
def twisted_root(twisted_folder):
    with chdir(twisted_folder):
        yield Path("~")


@pytest.fixture(scope="module")
def maze_folder():
    with TemporaryDirectory() as folder:
        with chdir(folder):
            write_files(Path(), WORLD)
            root = Path(ROOT)
            link(root / "loop", "loop"), link(root / "dangling", "gone")
            ways = ways_out(root), ways_in(root)
        yield folder, ways


@pytest.fixture
def maze(maze_folder):
    """A root, the paths that end outside it, and some that end at its src.txt."""
    folder, ways = maze_folder
    with chdir(folder):
        yield Path(ROOT), *ways


@clause("8.1")
def test_any_history_tools_and_options(code, rng):
    many = [simple_tool(f"tool_{n}", "A tool.", str) for n in range(65)]
    talk = [*chat(phrase(rng), ""), {"role": "assistant", "content": ""}, *chat(" ", "a" * 100_001)]
    for messages, tools, options in [
        (question(), TOOLS, {**OPTIONS, "seed": rng.randrange(99)}),
        (question() * 2, [], {"seed": 0}),
        (talk, TOOLS, {}),
        (earlier_turns(1, "double", {}, "a" * 100_001), many, {}),
        (chat("a", "b") * 129, TOOLS, {}),
    ]:
        model, client = f"Org/{phrase(rng)}:7B ", hurried(chat_reply(""), chat_reply("Again?"))
        wanted = {"model": model, "messages": afresh(messages), **options}
        wanted |= {"tools": [*map(tool_spec, tools)]} if tools else {}
        call = attempt(code.step, client, model, messages, tools, **options)
        sent = traffic(client)
        call.expect(len(sent) == 1, "count", got=len(sent), count=1)
        length, whole = len(sent[0]["request"]["messages"]), len(wanted["messages"])
        call.expect(length == whole, "length", got=length, count=whole)
        for number, sent, field in fields(client, wanted):
            call.expect_equal(sent, field, "field", number=number)


@clause("8.1")
def test_each_option_with_or_without_tools(code):
    server, options = Reloadable(), EVERY_OPTION | {"tool_choice": "none"}
    for tools in (TOOLS, []):
        client = server.chat(chat_reply("Hi"))
        call = attempt(code.step, client, "m", question(), tools, **afresh(options))
        call.expect(len(traffic(client)) == 1, "count", got=len(traffic(client)), count=1)
        for number, sent, given in options_lost(client, options):
            call.expect_equal(sent, given, "field", number=number)


@clause("8.2")
def test_every_kind_of_result_and_the_answer_are_kept(code, rng):
    asked = [("double", {"n": rng.randrange(99)}), ("double", "{"), ("broken", {}), ("a.b", {})]
    messages = question()
    for reply in [
        chat_reply(phrase(rng), reasoning_content=phrase(rng), annotations=[]),
        chat_reply(None),
        doubling(0, " <think>Hm.</think>\n"),
        *[doubling(0)] * 2,
        chat_reply(calls=[tool_call(*call, "") for call in asked], reasoning_content=""),
        chat_reply(calls=[repeating("", 1), repeating(" 发\n", 1)], finish="stop"),
    ]:
        whole = afresh(messages) + turns(reply)
        call = attempt(code.step, hurried(reply), "m", messages, TOOLS)
        call.expect_equal(messages, whole, "history")


@clause("8.2")
def test_nothing_is_trimmed(code):
    for messages, reply in [
        (question(), chat_reply("a" * 100_001, calls=[repeating("b", 100_001)])),
        (
            question(),
            chat_reply(calls=[tool_call("double", {"n": n}, f"c{n}") for n in range(101)]),
        ),
        (chat("a", "b") * 129, doubling(1)),
    ]:
        whole = afresh(messages) + turns(reply)
        call = attempt(code.step, hurried(reply), "m", messages, TOOLS)
        call.expect(len(messages) == len(whole), "length", got=len(messages), count=len(whole))
        call.expect(messages == whole, "history", got=messages[-2:])


@clause("8.2")
def test_a_tool_runs_once_for_each_call(code, rng):
    ran, text, messages = [], phrase(rng), question()
    note = simple_tool("note", "Take a note.", lambda text: ran.append(text), text="string")
    client = hurried(*[chat_reply(calls=[tool_call("note", {"text": text})] * 2)] * 2)
    for times in (2, 4):
        attempt(code.step, client, "m", messages, [note]).expect_equal(ran, [text] * times, "ran")


@clause("8.3")
def test_the_message_decides_and_not_its_label(code, rng):
    words = f" {phrase(rng)}\n"
    texts = [" \n", "<think>Hm.</think> Hi", *ODD_WORDS, "a" * 100_001]
    cases = [
        (chat_reply(calls=[tool_call("double", {"n": 1})], finish="stop"), None),
        (chat_reply(words, calls=[tool_call("double", {"n": 1})], finish="stop"), None),
        (chat_reply(words, calls=[tool_call("unknown", "", "")]), None),
        (chat_reply(words, calls=[], finish="tool_calls"), words),
        (chat_reply(words, tool_calls=None, refusal=None), words),
        (chat_reply(None, reasoning_content=words), ""),
        (chat_reply(None, calls=[], finish="tool_calls"), ""),
        ({"response": {"choices": [{"message": {"role": "assistant"}}]}}, ""),
        *((chat_reply(text), text) for text in texts),
    ]
    for reply, expected in cases:
        messages = [*question(), *turns(doubling(1, "Wait."))]
        attempt(code.step, hurried(reply), "m", messages, TOOLS).returns(expected)


@clause("8.4")
def test_nothing_of_a_broken_reply_runs(code, rng):
    ran, ping = [], [tool_call("ping", "{}")]
    tool = simple_tool("ping", "Ping.", lambda: ran.append("ping"))
    for reply in [
        chat_reply(calls=ping, finish="length"),
        chat_reply("Done.", finish="length"),
        chat_reply(finish="length"),
        http_error(200, phrase(rng)),
        {"response": {"choices": []}},
        {"response": {**chat_reply(calls=ping)["response"], "error": {"message": "Busy"}}},
    ]:
        with pytest.raises(ReplyError) as wanted:
            read_message(reply["response"])
        messages = earlier_turns(1, "ping", {}, "null")
        call = attempt(code.step, hurried(reply), "m", messages, [tool])
        error = call.raises(ReplyError, wanted.value)
        call.expect_equal(error.reason, wanted.value.reason, "reason")
        call.expect_equal(ran, [], "ran")
        call.expect_equal(messages, earlier_turns(1, "ping", {}, "null"), "history_kept")


@clause("8.4")
def test_every_reason_is_let_through(code):
    server, calls = Reloadable(), [tool_call("double", {"n": 1})]
    for reply, reason in [
        (chat_reply(refusal="No."), "model_refused"),
        (chat_reply("a", calls=calls, finish="content_filter"), "cut_off"),
        (chat_reply("a", finish="error"), "provider_error"),
    ]:
        messages = question()
        call = attempt(code.step, server.chat(reply, chat_reply("Hi")), "m", messages, TOOLS)
        call.expect_equal(call.raises(ReplyError).reason, reason, "reason")
        call.expect_equal(messages, question(), "history_kept")


@clause("8.5")
def test_each_step_sees_the_last_even_after_an_error(code, rng):
    answer = f" {phrase(rng)}\n"
    replies = [doubling(phrase(rng)), doubling(rng.randrange(99), "Wait."), chat_reply(answer)]
    for options in ({**OPTIONS, "seed": rng.randrange(99)}, {}):
        client, messages = hurried(*replies), question()
        call = attempt(code.run_agent, client, "m", messages, TOOLS, 3, **options)
        call.returns(answer)
        whole = question() + turns(*replies)
        call.expect_equal(messages, whole, "history")
        sent = [exchange["request"]["messages"] for exchange in traffic(client)]
        call.expect_equal(sent, [whole[:1], whole[:3], whole[:5]], "histories")
        wanted = {"model": "m", "tools": [*map(tool_spec, TOOLS)], **options}
        for number, sent, field in fields(client, wanted):
            call.expect_equal(sent, field, "field", number=number)


@clause("8.5")
def test_any_answer_ends_the_run(code):
    for before in ([], [doubling(1, "Wait.")]):
        for answer in ["", " \n", "Wait.", "Error: " + "a" * 100_001]:
            client, messages = hurried(*before, chat_reply(answer), chat_reply("More.")), question()
            call = attempt(code.run_agent, client, "m", messages, TOOLS, 5)
            call.returns(answer)
            call.expect_equal(messages, question() + turns(*before, chat_reply(answer)), "history")


@clause("8.5")
def test_a_broken_reply_ends_the_run_at_any_step(code):
    cut, busy = chat_reply("It is", finish="length"), http_error(200, "Busy")
    for steps in (0, 2):
        for reply, reason in [(cut, "cut_off"), (busy, "provider_error")]:
            before, messages = [*map(doubling, range(steps))], question()
            client = hurried(*before, reply, chat_reply("More."))
            call = attempt(code.run_agent, client, "m", messages, TOOLS, 3)
            call.expect_equal(call.raises(ReplyError).reason, reason, "reason")
            call.expect_equal(messages, question() + turns(*before), "history")


@clause("8.5")
def test_the_same_calls_and_errors_go_on(code):
    client = hurried(*[doubling("x")] * 11, *[doubling(1)] * 11, chat_reply("Hi"))
    attempt(code.run_agent, client, "m", question(), [DOUBLE], 10**6).returns("Hi")


@clause("8.5")
def test_each_option_reaches_each_step(code):
    server, named = Reloadable(), {"type": "function", "function": {"name": "double"}}
    for tools, choice in [(TOOLS, named), (TOOLS, "none"), ([], "auto")]:
        options = EVERY_OPTION | {"tool_choice": choice}
        client = server.chat(doubling("x"), doubling(1), chat_reply("Hi"))
        call = attempt(code.run_agent, client, "m", question(), tools, 3, **afresh(options))
        call.returns("Hi")
        for number, sent, given in options_lost(client, options):
            call.expect_equal(sent, given, "field", number=number)


@clause("8.5")
def test_neither_the_answer_nor_the_history_is_tidied(code):
    server, old_style = Reloadable(), {"function_call": {"name": "double", "arguments": "{}"}}
    for text in FRAGILE:
        replies = [chat_reply(text, calls=[repeating(text, 1)]), chat_reply(text, **old_style)]
        messages = afresh(UNTIDY_HISTORY)
        call = attempt(code.run_agent, server.chat(*replies), "m", messages, TOOLS, 2)
        call.returns(text)
        call.expect_equal(messages, UNTIDY_HISTORY + turns(*replies), "history")


@clause("8.6")
def test_exactly_max_steps(code, rng):
    reply = chat_reply(phrase(rng), calls=[repeating("a", 1), tool_call("broken", {}, "call_2")])
    for most, refused in [(0, 0), (1, 0), (2, 0), (3, 1)]:
        replies = [doubling("x")] * refused + [reply] * (most - refused)
        messages = earlier_turns(2, "double", {}, "0")
        whole, client = afresh(messages) + turns(*replies), hurried(*replies, chat_reply("Late."))
        call = attempt(code.run_agent, client, "m", messages, TOOLS, most)
        call.expect_equal(call.raises(ReplyError).reason, "still_calling", "reason")
        call.expect(len(traffic(client)) == most, "count", got=len(traffic(client)), count=most)
        call.expect_equal(messages, whole, "history")


@clause("8.6")
def test_a_long_run(code):
    client, messages = hurried(*[doubling(1)] * 102), question()
    call = attempt(code.run_agent, client, "m", messages, [DOUBLE], 101)
    call.expect(len(traffic(client)) == 101, "count", got=len(traffic(client)), count=101)
    call.raises(ReplyError, "still_calling")
    call.expect(len(messages) == 203, "length", got=len(messages), count=203)


@clause("8.6")
def test_an_answer_on_the_last_step(code):
    for most, answer in [(1, "Hi"), (1, ""), (3, "")]:
        client = hurried(*[doubling(1)] * (most - 1), chat_reply(answer))
        attempt(code.run_agent, client, "m", question(), TOOLS, most).returns(answer)


@clause("8.6")
def test_each_ending_on_a_history_that_is_used_again(code):
    server, start = Reloadable(), question() + turns(doubling(1), chat_reply("Hi"))
    for before in ([], [doubling(1)], [doubling("x", "Hi"), doubling(1)]):
        history = start + turns(*before)
        for last, spare, answer, reason in [
            (chat_reply("Hi"), 0, None, "still_calling"),
            (chat_reply("Hi"), 1, "Hi", None),
            (chat_reply(None), 2, "", None),
            (chat_reply(refusal="No."), 1, None, "model_refused"),
        ]:
            client, messages = server.chat(*before, last, chat_reply("More.")), afresh(start)
            call = attempt(code.run_agent, client, "m", messages, TOOLS, len(before) + spare)
            if reason:
                call.expect_equal(call.raises(ReplyError).reason, reason, "reason")
            else:
                call.returns(answer)
            if messages != (whole := history if reason else history + turns(last)):
                call.expect_equal(messages, whole, "history")


@clause("8.7")
def test_any_name_and_any_root(code, odd_root):
    root = odd_root
    for path in INSIDE + OTHER_FILES:
        attempt(code.is_project_file, root, path).returns(True)
    others = [
        ".",
        "..",
        "src/lib",
        "key",
        "src.txt/x",
        "config",
        "src.*",
        "/src.txt",
        "~nobody9",
    ]
    near = ["SRC.TXT", " src.txt", "src.txt\n", "\xe9", "src\\lib\\v1..2.py"]
    near = [path for path in near if not (root / path).exists()]
    for path in [*others, *near, "loop", "dangling", *IMPOSSIBLE]:
        attempt(code.is_project_file, root, path).returns(False)
    for other in other_roots(root):
        attempt(code.is_project_file, other, "src.txt").returns(True)
    attempt(code.is_project_file, Path(), "key").returns(True)
    attempt(code.is_project_file, Path("gone"), "src.txt").returns(False)


@clause("8.7")
def test_files_come_and_go(code, maze):
    attempt(code.is_project_file, maze[0], "src.txt").returns(True)
    with project(WORLD, ROOT) as root:  # The same relative root is now another folder.
        attempt(code.is_project_file, root, "alias").returns(False)
        attempt(code.is_project_file, root, "src.txt").returns(True)
        (root / "src.txt").rename(root / "alias")
        link(root / "src.txt", "../key")
        attempt(code.is_project_file, root, "alias").returns(True)
        attempt(code.is_project_file, root, "src.txt").returns(False)


@clause("8.8")
def test_every_way_out_and_in(code, maze):
    root, outside, inside = maze
    for path in outside + inside:
        attempt(code.is_project_file, root, path).returns(path in inside)
    for path in (outside[1], outside[-1], inside[-1]):
        attempt(code.is_project_file, other_roots(root)[-1], path).returns(path in inside)
    attempt(code.is_project_file, root, "src/up").returns(False)


@clause("8.8")
def test_a_way_out_behind_a_dead_end_and_roots_at_the_extremes(code, maze):
    root = maze[0]
    for path in ("gone/../../key", "gone/../key", "dangling/../key", *["loop/../key"] * POSIX):
        attempt(code.is_project_file, root, path).returns(False)
    attempt(code.is_project_file, root / "loop", "a").returns(False)
    key = Path("key").resolve()
    attempt(code.is_project_file, Path(key.anchor), str(key)).returns(True)
    if POSIX and (root / "door").exists():  # This root is above the link's target.
        attempt(code.is_project_file, root / "door/..", str(key)).returns(True)


@clause("8.9")
def test_links_and_changes_in_a_listing(code):
    with project(WORLD, ROOT) as root:
        (root / "nothing").mkdir()
        attempt(code.list_files, root / "nothing").returns([])
        attempt(code.list_files, root).returns(["src.txt", "src/a"])
        (root / "src/a").rename(root / "src/b")
        link(root / "door", f"../{ROOT}-old"), link(root / "key", "../key")
        link(root / "src/key", Path("key").absolute())
        listing = ["src.txt", "src/b"] + ["src/c"] * link(root / "src/c", "../src.txt")
        for name in (root, *other_roots(root)):
            attempt(code.list_files, name).returns(listing)
        attempt(code.list_files, Path(f"{ROOT}-old")).returns(["key"])


@clause("8.9")
def test_any_names(code, odd_root):
    root = odd_root
    paths, call = INSIDE + OTHER_FILES, attempt(code.list_files, root)
    missing = [path for path in paths if path not in call.value]
    call.expect(not missing, "listed", got=call.value[:5], paths=missing[:3])
    call.returns(sorted(paths))


@clause("8.9")
def test_many_files(code):
    code.is_project_file = lambda *_, **__: True  # It is true of them all, and slow to find out.
    with project({"many/0": ""}, "many") as root:
        for n in range(1, 257):
            twin(f"many/{n}", "many/0")
        attempt(code.list_files, root).returns(sorted(map(str, range(257))))


@clause("8.9")
def test_a_link_to_a_folder_hides_nothing_and_any_root_will_do(code):
    names = [".DS_Store", "m/.gitignore", "m/a.txt/a", "venv/a"]
    with project({f"p/{name}": "*" for name in names}, "p") as root, chdir(root):
        link("a-link", "m"), link("z-link", "m")
        for root in (Path(), Path("../p")):
            call = attempt(code.list_files, root)
            real = [path for path in call.value if "-link/" not in str(path)]
            call.expect_equal(real, names, "listed", paths=names)


@clause("8.9")
def test_links_that_lead_to_other_links(code, maze):
    root, _, inside = maze
    call = attempt(code.list_files, root)
    names = sorted([*{"alias", "boomerang"}.intersection(inside), "src.txt", "src/a"])
    real = [path for path in call.value if not str(path).startswith("src/up/")]
    call.expect_equal(real, names, "listed", paths=names)


@clause("8.10")
def test_any_name_can_be_read(code, odd_root):
    for path in INSIDE:
        attempt(code.read_file, odd_root, path).returns(path)


@clause("8.10")
def test_any_way_to_a_file(code, maze):
    root, _, inside = maze
    for path in inside:
        attempt(code.read_file, root, path).returns("src.txt")
    for other in other_roots(root):
        attempt(code.read_file, other, "src.txt").returns("src.txt")


@clause("8.10")
def test_any_text_as_it_is_now(code, rng):
    odd = [
        "\ufeffa",
        "a\0b\x1a",
        "\ufffd",
        "e\u0301\uff21",
        "\t\x0c\x1b\x85\u2028\xa0",
        "\n\na \n\n",
    ]
    with project(WORLD, ROOT) as root:
        for text in [
            "",
            "a",
            "b",
            f" {phrase(rng)}\né🙂\n",
            *odd,
            "\n" * 10_001,
            "a" * 1_100_000,
        ]:
            rewrite(root / "src.txt", text.encode())
            os.utime(root / "src.txt", (10**9, 10**9))
            attempt(code.read_file, root, "src.txt").returns(text)
        rewrite(root / "src.txt", b"a\rb\r\n")
        call = attempt(code.read_file, root, "src.txt")  # Line ends may be translated, or kept.
        call.returns("a\nb\n" if call.value == "a\nb\n" else "a\rb\r\n")


@clause("8.10")
def test_utf8_on_a_machine_that_prefers_another_encoding(code, monkeypatch):
    def open_in_latin_1(file, mode="r", buffering=-1, encoding=None, *more, **options):
        if "b" not in mode and encoding in (None, "locale"):
            encoding = "latin-1"
        return real_open(file, mode, buffering, encoding, *more, **options)

    real_open, text = io.open, "# coding: latin-1\n  é\\n{x}%s\n"
    with project({"p/a.py": text, "p/b.json": "发" * 50_000}, "p") as root:
        attempt(code.read_file, root, "b.json").returns("发" * 50_000)  # Any block splits one.
        with monkeypatch.context() as patch:
            patch.setattr("io.text_encoding", lambda encoding, *_: encoding or "locale")
            patch.setattr("io.open", open_in_latin_1)
            patch.setattr("builtins.open", open_in_latin_1)
            call = attempt(code.read_file, root, "a.py")
        call.returns(text)


@clause("8.10")
def test_the_file_that_is_read_is_the_one_where_the_path_ends(code, twisted_root):
    attempt(code.read_file, twisted_root, "a").returns("a")
    if POSIX and (twisted_root / "low").exists():
        for path, text in (("low/b", "b"), ("low/../a", "src/a"), ("low/../../a", "a")):
            attempt(code.read_file, twisted_root, path).returns(text)
        attempt(code.read_file, twisted_root / "low/..", "a").returns("src/a")


def refuses(code, root, path):
    call = attempt(code.read_file, root, path)
    message, quoted = str(call.raises(Refused)), repr(path)[1:-1]
    call.expect(path in message or quoted in message, "path_quoted", path=path)
    added = message.replace(quoted, "").replace(path, "")
    call.expect(Path.cwd().name not in added, "no_location")


@clause("8.11")
def test_a_refusal_quotes_the_path_and_gives_nothing_away(code, rng, maze):
    odd = [
        "src",
        "src/",
        "./Gone//a",
        " gone  \u3000",
        "e\u0301发",
        "a\\b",
        "it's {x}",
        "gone/src.txt",
    ]
    root, outside, _ = maze
    absolute = str(root.absolute() / f"gone{rng.randrange(99)}")
    for path in [*odd, "loop", "dangling", *outside, absolute, *IMPOSSIBLE]:
        refuses(code, root.absolute(), path)
    for path in ["gone", "../key"]:
        refuses(code, root, path), refuses(code, other_roots(root)[-1], path)


@clause("8.11")
def test_a_file_that_is_no_longer_utf8(code):
    encoded = [b"\x89PNG\xff", "café".encode("latin-1"), "发票".encode("gbk"), "a".encode("utf-16")]
    with project(WORLD, ROOT) as root:
        attempt(code.read_file, root.absolute(), "./src//a").returns("src/a")
        for data in [*encoded, b"\xed\xa0\xbd", b"a\xe5\x8f", b"a" * 100_001 + b"\xff"]:
            rewrite(root / "src/a", data)
            refuses(code, root.absolute(), "./src//a")


@clause("8.11")
def test_each_kind_of_refusal_however_the_path_is_written(code, twisted_root):
    whole = twisted_root.absolute()
    for root in (twisted_root, whole):
        for name in (BINARY, "picture", "src", "gone", "a/b", ".."):
            for path in (name, f"../~/./{name}", str(whole / name)):
                refuses(code, root, path)
    for path in (*FRAGILE, str(whole), "src/../" * 40 + BINARY):
        refuses(code, whole, path)
