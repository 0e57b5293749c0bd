"""The board's words, for its templates. Django escapes what these return."""

from django import template
from django.utils.safestring import mark_safe
from markdown_it import MarkdownIt

from callcheck.words import LANGUAGES, about, say, spoken

MARKDOWN = MarkdownIt("zero").enable("backticks")  # it escapes all else
register = template.Library()


@register.simple_tag
def other_languages() -> list[dict[str, object]]:
    return [about(language) for language in LANGUAGES if language != spoken()]


@register.simple_tag
def t(key: str, **values: object) -> str:
    return say(f"board.{key}", **values)


@register.filter
def short(mark: float) -> str:
    """As the gradebook writes it, in any language."""
    return f"{mark:g}"


@register.filter
def with_code(text: str) -> object:
    return mark_safe(MARKDOWN.renderInline(text))
