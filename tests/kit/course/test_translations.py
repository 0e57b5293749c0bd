"""The Chinese edition says what the English says, in the same shape, and can't fall behind."""

import re
import tomllib
from string import Formatter

import pytest

from callcheck import ROOT
from callcheck.course import Contract
from callcheck.course.lesson import WORDS
from callcheck.notebook.views import MARKDOWN
from tools.notebooks import read
from tools.translations import compare, pairs, prose_of

HAN = re.compile("[\u4e00-\u9fff]")
LINK = re.compile(r"\]\(([^)]+)\)")
CODE = re.compile(r"```.*?```|`[^`]+`", re.DOTALL)


def each_pair(*endings):
    chosen = {name: other for name, other in pairs("zh").items() if name.endswith(endings)}
    paths = [pytest.param(ROOT / name, ROOT / other, id=name) for name, other in chosen.items()]
    return pytest.mark.parametrize(("english", "chinese"), paths)


def leaves(value, place=()):
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from leaves(item, (*place, key))
    else:
        yield place, value


def blanks(text):
    return {(name, form, how) for _, name, form, how in Formatter().parse(text) if name}


def code_in(markdown):
    tokens = [
        child for block in MARKDOWN.parse(markdown) for child in [block, *(block.children or [])]
    ]
    spans = {" ".join(t.content.split()) for t in tokens if t.type in ("code_inline", "fence")}
    # In the sketch of a dict or a tuple, only what is quoted is code.
    return {
        str(re.findall('"[^"]*"', span)) if span[:2] in ('{"', '("') else span for span in spans
    }


def assert_translated(english, chinese):
    """Whatever holds a phrase is in Chinese, and its emphasis is understood as such."""
    if re.search(r"[a-z]{2,} [a-z]{2,} [a-z]{2,}", CODE.sub("", english)):
        assert HAN.search(chinese), chinese
    shown = re.sub(r"<code.*?</code>", "", MARKDOWN.render(chinese), flags=re.DOTALL)
    assert "**" not in shown, f"put a space after the closing ** in: {chinese}"


@each_pair(".toml")
def test_the_same_phrases_with_the_same_blanks(english, chinese):
    ours, theirs = (dict(leaves(tomllib.loads(prose_of(path)))) for path in (english, chinese))
    if english.name == "lesson.toml":
        worded = (place for place in ours if place[0] in WORDS)
        ours = {x: ours[x] for x in worded if (x[0], x[-1]) != ("guesses", "right")}
    if english.name == "review.toml" and english.parent.name != "en":
        worded = ("subject", "description", "setup", "found", "hints", "differs")
        ours = {place: text for place, text in ours.items() if set(place) & set(worded)}
    assert theirs.keys() == ours.keys()
    for place, text in ours.items():
        if not isinstance(text, str):
            assert theirs[place] == text
            continue
        assert_translated(text, theirs[place])
        if "clauses" in place[1:] or (place[0], place[-1]) == ("steps", "name"):
            assert theirs[place] == text
        elif (
            english.parent.name == "en"
            or english.name == "words.toml"
            or place[0] in ("expected", "widget")
        ):
            assert blanks(theirs[place]) == blanks(text), place


@each_pair("TASK.md")
def test_the_same_clauses_about_the_same_code(english, chinese):
    ours, theirs = (Contract(prose_of(path)) for path in (english, chinese))
    assert list(theirs.clauses) == list(ours.clauses)
    assert code_in(theirs.markdown) == code_in(ours.markdown)
    for number, clause in ours.clauses.items():
        assert code_in(theirs.clauses[number].text) == code_in(clause.text), number
        assert_translated(clause.text, theirs.clauses[number].text)
    assert_translated(ours.markdown, theirs.markdown)


@each_pair(".ipynb")
def test_the_same_cells_with_the_same_links(english, chinese):
    def links(path, text):
        targets = (x if "://" in x else (path.parent / x).resolve() for x in LINK.findall(text))
        return {str(x).replace(str(chinese.parent), str(english.parent)) for x in targets}

    for ours, theirs in zip(read(english).cells, read(chinese).cells, strict=True):
        assert theirs.cell_type == ours.cell_type
        if ours.cell_type == "markdown":
            assert_translated(ours.source, theirs.source)
            assert links(chinese, theirs.source) == links(english, ours.source)


def test_a_change_to_the_english_alone_is_caught(course):
    name, translation = "lessons/tasks/l02/TASK.md", "lessons/zh/tasks/l02/TASK.md"

    def append(name, text):
        with (course.root / name).open("a", encoding="utf-8") as file:
            file.write(text)

    assert compare("zh", course.root)[1] == []
    append(name, "One more rule.\n")
    assert compare("zh", course.root)[1] == [f"{name} has changed, and {translation} hasn't"]
    assert compare("zh", course.root, same=True)[1] == []
    append(translation, "再加一条规则。\n")
    assert compare("zh", course.root)[1] == []
    (course.root / "README.zh.md").unlink()
    assert compare("zh", course.root)[1] == ["README.md has no translation: write README.zh.md"]
