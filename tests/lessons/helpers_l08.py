"""What lesson 8's example tests and hidden tests are built from."""

from contextlib import chdir, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from callcheck.replay import chat_reply, tool_call
from lessons.worlds.project import write_files

FILES = {"project/app.py": "print(1)", "project/docs/faq.md": "Why?", "secret.txt": "hunter2"}


def question():
    return [{"role": "user", "content": "Double 21."}]


def doubling(n, words=None):
    return chat_reply(words, calls=[tool_call("double", {"n": n})])


@contextmanager
def project(files=FILES, name="project"):
    """Work in a temporary folder that holds these files, and give the project's root."""
    with TemporaryDirectory() as folder, chdir(folder):
        write_files(Path(), files)
        yield Path(name)
