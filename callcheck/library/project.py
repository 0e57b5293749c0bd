"""The files of the new project: the package, its tests and documents, and the example."""

import ast
import json
import keyword
import re
import sys
import tomllib
from collections.abc import Iterator
from pathlib import Path

from callcheck import ROOT, CallcheckError
from callcheck.files import decode, files_in
from callcheck.library import source
from callcheck.library.imports import Import
from callcheck.library.package import Package
from callcheck.library.prose import part_of, reworded, without_course
from callcheck.words import say, topic

EXAMPLE = "support_agent"
SHIPPED = {"tests/library": "tests", f"lessons/{EXAMPLE}": EXAMPLE}  # from where, and to where
KINDS = (".py", ".md", ".json", ".jsonl", ".sql")
TESTING = "testing"  # the folder for what those tests import, so that none needs the course
FIXTURE = (
    *("callcheck/__init__.py", "callcheck/clock.py", "callcheck/files.py", "callcheck/replay"),
    "callcheck/words/__init__.py",
)
TOPICS = ("files", "grading", "live", "replay", "rules")
# What else is in the project, and the modules that aren't named as their packages are.
RESERVED = {*SHIPPED.values(), TESTING, "callcheck", "docs", "license", "attr", "py", "rpds"}
LOCKS = ("requirements.txt", "requirements-dev.txt", f"lessons/{EXAMPLE}/requirements.txt")
PYPROJECT = """\
[project]
name = "{name}"
version = "0.1.0"
description = "A small agent library."
readme = "README.md"
license-files = ["LICENSE"]
requires-python = "{python}"
dependencies = [
{dependencies}]

[project.optional-dependencies]
test = {test}
lint = ["mypy", "ruff"]
serve = {serve}  # for the example

[build-system]
requires = ["hatchling>=1.27"]
build-backend = "hatchling.build"

[tool.hatch.build.targets.wheel]
packages = ["{name}"]

[tool.pytest.ini_options]
testpaths = ["tests", "{example}"]
pythonpath = [".", "{testing}"]
addopts = "--strict-markers -p callcheck.replay.fixtures"
markers = ["slow: takes more than a second"]

[tool.ruff]
line-length = 100
src = [".", "{testing}"]

[tool.ruff.lint]
select = {rules}
ignore = ["E501"]  # `ruff format` sees to the length of a line

[tool.mypy]
strict = true
files = ["{name}", "{example}"]
mypy_path = "{testing}"

[[tool.mypy.overrides]]
module = ["jsonschema.*"]
ignore_missing_imports = true
"""
GITIGNORE = ".support/\n.venv/\n__pycache__/\n.*_cache/\n.hypothesis/\n"


def text_of(name: str) -> str:
    return decode((ROOT / name).read_bytes())


def package_name(folder: Path) -> str:
    """`My-Agent` gives `my_agent`. A name that would hide another module is refused."""
    name = re.sub(r"[-. ]", "_", folder.name.lower())
    if not re.fullmatch(r"[a-z]([a-z0-9_]*[a-z0-9])?", name) or keyword.iskeyword(name):
        raise CallcheckError(say("library.bad_name", name=folder.name))
    locked = re.findall(r"(?m)^([\w-]+)==", "".join(map(text_of, LOCKS)))
    taken = {each.replace("-", "_") for each in locked} | sys.stdlib_module_names
    if name in taken | RESERVED:
        raise CallcheckError(say("library.name_taken", name=name))
    return name


def shipped() -> dict[str, str]:
    """The tests and the example as the course has them, by their paths in the project."""
    return {
        file.replace(folder, place, 1): text_of(file)
        for folder, place in SHIPPED.items()
        for file in files_in(ROOT, folder)
        if file.endswith(KINDS) and ".backup-" not in file
    }


def users() -> list[str]:
    return [text for file, text in shipped().items() if file.endswith(".py")]


def moved(package: Package, file: str, text: str) -> str:
    """A test, or a file of the example, with the names and paths that the project has."""

    def renamed(text: str) -> str:
        for folder, place in SHIPPED.items():
            text = re.sub(folder.replace("/", "[./]"), place, text)
        return text

    def move(each: Import) -> Import:
        return package.absolute(each._replace(module=renamed(each.module)))

    if file.endswith(".py"):
        text = source.parse(text).text(move, {package.name, "callcheck", *SHIPPED.values()})
    elif file.endswith(".md"):
        text = text.replace(f"-r {LOCKS[-1]}", '-e ".[serve]"')
        text = text.replace("-p callcheck.replay.fixtures ", "")
    else:
        return text
    return package.renamed(renamed(text))


def pyproject(package: Package) -> str:
    """A dependency has the course's own bounds, if there are any."""
    course = tomllib.loads(text_of("pyproject.toml"))
    extras = course["project"]["optional-dependencies"]
    bounds = {re.split("[<>=]", each)[0]: each for each in extras["course"]}
    needed = (x.replace("_", "-") for x in package.needs_installed() - sys.stdlib_module_names)
    return PYPROJECT.format(
        name=package.name,
        python=course["project"]["requires-python"],
        dependencies="".join(f'    "{bounds.get(each, each)}",\n' for each in sorted(needed)),
        test=json.dumps(["hypothesis", bounds["pytest"]]),
        serve=json.dumps(extras["serve"]),
        rules=json.dumps(course["tool"]["ruff"]["lint"]["select"]),
        example=EXAMPLE,
        testing=TESTING,
    )


def documents(package: Package) -> dict[str, str]:
    """They are made from the course's own pages, so that there is one text to keep true."""

    def job(module: str) -> str:
        docstring = ast.get_docstring(ast.parse(package.modules[module].docstring)) or ""
        return docstring.partition("\n")[0]

    listed = sorted(package.modules, key=lambda x: ("." in package.place(x), package.place(x)))
    usage = part_of(text_of("docs/library.md"), "Using it", "When a framework is the better choice")
    readme = text_of("callcheck/library/README.md").format(
        name=package.name,
        usage=usage.replace("my_agent", package.name).replace("(evals.md)", "(docs/evals.md)"),
        modules="\n".join(f"| `{package.place(each)}` | {job(each)} |" for each in listed),
    )
    command = f"python -m {package.name}.eval_command CASES FILE.py:NAME --threshold 0.8"
    evals = part_of(text_of("docs/evals.md"), "The cases file", "How far to trust the interval")
    evals = f"# The eval command\n\n```sh\n{command}\n```\n\n{evals}"
    pages = {"README.md": readme, "docs/evals.md": evals}
    return {file: reworded(text, package.by_number) for file, text in pages.items()}


def fixture() -> Iterator[tuple[str, str]]:
    """The code that the tests stand on, and those of the kit's sentences that it says."""
    code = {file: text_of(file) for part in FIXTURE for file in files_in(ROOT, part)}
    yield from ((file, without_course(text, None, {})) for file, text in code.items())
    used = set(re.findall(r'[".](\w+)"', "".join(code.values())))  # as "key", or "topic.key"
    for name in TOPICS:
        said = {key: text for key, text in topic(name, "en").items() if key in used}
        lines = (f"{key} = {json.dumps(text, ensure_ascii=False)}\n" for key, text in said.items())
        yield f"callcheck/words/en/{name}.toml", "".join(lines)


def project_files(package: Package) -> dict[str, str]:
    """Each file's text, by its path in the project."""
    return {
        "pyproject.toml": pyproject(package),
        "LICENSE": text_of("LICENSE"),
        ".gitignore": GITIGNORE,
        **documents(package),
        **package.files(),
        **{file: moved(package, file, text) for file, text in shipped().items()},
        **{f"{TESTING}/{file}": text for file, text in fixture()},
    }
