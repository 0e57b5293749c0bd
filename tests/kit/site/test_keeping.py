"""Two kernels on one browser's store: neither loses the other's work."""

import asyncio
import json

import pytest

from callcheck.browser.keeping import BACKUPS, PROGRESS, Keeper

MODULE = "starter/module.py"


class Store(dict):
    """What store.js does."""

    async def read(self, prefixes):
        wanted = [name for name in self if name.startswith(tuple(json.loads(prefixes)))]
        return json.dumps({name: self[name] for name in wanted if not name.startswith(BACKUPS)})

    async def write(self, changes):
        if any(self.get(name) != old for name, old, _ in json.loads(changes)):
            return False
        for name, _, text in json.loads(changes):
            self.pop(name) if text is None else self.update({name: text})
        return True


@pytest.fixture
def kernel(tmp_path):
    store = Store()

    def start(name, blank="blank"):
        (tmp_path / name / "starter").mkdir(parents=True)
        (tmp_path / name / MODULE).write_text(blank)
        asyncio.run((keeper := Keeper(tmp_path / name, store, ["cases.jsonl"])).pull())
        return keeper

    return start


def save(keeper, name, text):
    keeper.put(name, text.encode().decode("latin-1"))
    asyncio.run(keeper.push())


def read(keeper, name):
    asyncio.run(keeper.pull())
    return (keeper.root / name).read_bytes().decode()


@pytest.mark.parametrize("name", [MODULE, PROGRESS, "cases.jsonl"])
def test_what_one_kernel_saves_reaches_the_others_byte_for_byte(kernel, name):
    one, other = kernel("one"), kernel("other")
    save(one, name, text := "\ufeff# 你好\r\n")
    assert read(other, name) == read(kernel("later"), name) == text


def test_a_new_release_keeps_work_and_replaces_a_blank(kernel):
    save(old := kernel("old"), MODULE, "work")
    assert read(kernel("new", "new blank"), MODULE) == "work"
    save(old, MODULE, "blank")
    assert read(kernel("newer", "new blank"), MODULE) == "new blank"


def test_of_two_versions_saved_at_once_the_earlier_is_backed_up(kernel):
    one, other = kernel("one"), kernel("other")
    save(one, MODULE, "earlier")
    save(other, MODULE, "later")
    assert read(one, MODULE) == "later"
    assert [text for name, text in one.store.items() if name.startswith(BACKUPS)] == ["earlier"]


def test_progress_saved_at_once_is_merged(kernel):
    save(one := kernel("one"), PROGRESS, '{"learner": "x", "lessons": {"a": {"drafts": ["d"]}}}')
    other = kernel("other")
    save(one, PROGRESS, '{"learner": "李雷", "lessons": {"a": {"answers": ["d"]}}}')
    save(other, PROGRESS, '{"learner": "x", "lessons": {"a": {"drafts": ["d"]}, "b": {"n": 1}}}')
    both = {"learner": "李雷", "lessons": {"a": {"answers": ["d"]}, "b": {"n": 1}}}
    assert json.loads(read(one, PROGRESS)) == both


def test_a_module_deleted_in_the_file_browser_is_blank_again(kernel):
    save(one := kernel("one"), MODULE, "work")
    del one.store[MODULE]
    assert read(one, MODULE) == "blank"
