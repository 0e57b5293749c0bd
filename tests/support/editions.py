"""Either edition of a lesson's page, behind the few things that a test does outside the page."""

import os
import shutil
from contextlib import ExitStack
from importlib.util import find_spec

import pytest

from callcheck.grading.loader import short_path
from tests.support.browser import CHROMIUM, awake, lab_page
from tests.support.site import visitor

NEEDED = os.environ.get("CALLCHECK_NEED_BROWSER")
HAS_BROWSER = CHROMIUM and find_spec("playwright")
HAS_SITE = HAS_BROWSER and shutil.which("npm") and find_spec("jupyterlite_core")
needs_browser = pytest.mark.skipif(
    not (HAS_BROWSER or NEEDED), reason="needs Chromium and requirements-dev.txt"
)
needs_site = pytest.mark.skipif(
    not (HAS_SITE or NEEDED), reason="needs Chromium, npm and --site's packages"
)

READ = """async path => {
    const {contents} = jupyterapp.serviceManager
    const read = async ({path, type}) => {
        if (type != 'directory') {
            const options = {content: true, type: 'file', format: 'text'}
            const {content} = await contents.get(path, options)
            return typeof content == 'string' ? content : JSON.stringify(content)
        }
        const {content} = await contents.get(path, {content: true})
        return (await Promise.all(content.map(read))).join('\\n')
    }
    return contents.get(path, {content: false}).then(read, () => '')
}"""
WRITE = """([path, content]) => jupyterapp.serviceManager.contents
    .save(path, {type: 'file', format: 'text', content}).then(() => null)"""


class Edition(ExitStack):
    def read(self, page, path):
        """A file's text, or that of all the files in a folder."""
        return page.evaluate(READ, path)

    def write(self, page, path, text):
        """As an editor would."""
        page.evaluate(WRITE, [path, text])

    def tab(self, page):
        other = page.context.new_page()
        other.goto(page.url)
        return awake(other)


class Lab(Edition):
    backups = ".callcheck/backups"

    def __init__(self, course):
        super().__init__()
        self.course = course

    def open(self, lesson, width=1280):
        """Each time with a new server, a new kernel and a new browser."""
        self.close()
        arguments = ("--lab", lesson.id, "--lang", lesson.language)
        return self.enter_context(lab_page(self.course.root, *arguments, width=width))


class Site(Edition):
    backups = "backups"

    def __init__(self, server):
        super().__init__()
        self.context = self.enter_context(visitor(server))

    def open(self, lesson, width=1280):
        """Each time in a new tab, with no other open."""
        for earlier in self.context.pages:
            earlier.close()
        page = self.context.new_page()
        page.set_viewport_size({"width": width, "height": 900})
        page.goto(f"lab/index.html?path={short_path(lesson.notebook)}")
        return page
