"""What JupyterLab is told, in either edition, so that it shows a lesson and not a workshop."""

from typing import Any

from callcheck import ROOT
from callcheck.course import review_of, start_page, with_a_page
from callcheck.page.shipped import shipped_cells
from callcheck.words import LANGUAGES, about, topic

REPLACED = "@jupyterlab/notebook-extension:cell-executor"  # by the one in extension.js


def settings(language: str) -> dict[str, Any]:
    locale = {"locale": code} if (code := about(language)["jupyterlab_locale"]) else {}
    return {
        "@jupyterlab/translation-extension:plugin": locale,
        "@jupyterlab/apputils-extension:notification": {
            "fetchNews": "false",
            "checkForUpdates": False,
        },
        "@jupyterlab/apputils-extension:themes": {"adaptive-theme": True},
        "@jupyterlab/docmanager-extension:plugin": {
            "defaultViewers": {"markdown": "Markdown Preview"},
            "autosaveInterval": 10,
        },
        "@jupyterlab/notebook-extension:tracker": {
            # If cells are deferred, a scroll can come late, and take a button from the pointer.
            "windowingMode": "none",
            "codeCellConfig": {"lineWrap": True},
            "scrollPastEnd": False,
        },
        "@jupyterlab/statusbar-extension:plugin": {"visible": False},
    }


def course() -> dict[str, Any]:
    """What the extension knows of the course before Python has started."""
    pages: dict[str, Any] = {}
    for language in LANGUAGES:
        start = start_page(language).relative_to(ROOT).as_posix()
        pages[start] = {"language": language, "start": start, "title": "", "steps": []}
        for lesson in with_a_page(language):
            steps = [*lesson.steps, *getattr(review_of(lesson), "steps", [])]
            pages[lesson.notebook.relative_to(ROOT).as_posix()] = pages[start] | {
                "title": lesson.label,
                "steps": [{"name": step.name, "title": step.title} for step in steps],
            }
    words = {language: topic("page", language) for language in LANGUAGES}
    return {"pages": pages, "cells": shipped_cells(), "words": words}
