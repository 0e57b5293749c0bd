"""The site's front page, in each language. Its script adds the learner's progress."""

from pathlib import Path

from markupsafe import Markup

from callcheck import ROOT
from callcheck.course import Lesson, start_page, with_a_page
from callcheck.grading import cache
from callcheck.grading.loader import short_path
from callcheck.site import STATIC
from callcheck.words import LANGUAGES, about, topic

TEMPLATE = STATIC / "front.html"
LINK = Markup(
    '<a href="{}" data-file="{}" data-verdict="{}" data-carry-on="{}"><span>{}</span>{}<i></i></a>'
)


def page_name(language: str) -> str:
    return "index.html" if language == "en" else f"index.{language}.html"


def address(notebook: Path) -> str:
    return f"lab/index.html?path={notebook.relative_to(ROOT).as_posix()}"


def lesson_link(lesson: Lesson) -> Markup:
    words = topic("site", lesson.language)[f"carry_on_{lesson.kind}"]
    number, title = (lesson.number, lesson.title) if lesson.review_id else ("", lesson.label)
    files = (short_path(lesson.starter), short_path(cache.path_of(lesson)))
    return LINK.format(
        address(lesson.notebook), *files, words.format(number=lesson.number), number, title
    )


def front_page(language: str, script: str) -> str:
    course, items = with_a_page(language), []
    for lesson in course:
        if lesson.part:
            items.append(Markup("<h2>{}</h2>").format(lesson.part))
        items.append(lesson_link(lesson))
    link = Markup('<a href="{}" lang="{}">{}</a>')
    others = (x for x in LANGUAGES if x != language)
    return Markup(TEMPLATE.read_text("utf-8")).format(
        words=topic("site", language),
        language=language,
        script=script,
        others=Markup(" ").join(link.format(page_name(x), x, about(x)["name"]) for x in others),
        first=address(course[0].notebook),
        progress=address(start_page(language)),
        lessons=Markup("\n").join(items),
    )
