"""A finished library works when it is copied out of the course."""

import shutil
import subprocess
import sys
from importlib.metadata import distribution, requires

from packaging.requirements import Requirement

from callcheck import ROOT
from callcheck.replay import chat_reply, tool_call
from tests.kit.loopback import serving

PROGRAM = """
import importlib, importlib.util, pkgutil, sys
sys.path[:0] = [".", "packages"]
assert not any(map(importlib.util.find_spec, ["callcheck", "pytest", "rich"]))

import solution
for module in pkgutil.iter_modules(solution.__path__):
    importlib.import_module(f"solution.{module.name}")

from openai import OpenAI
from solution.l03_tool_gate import Tool
from solution.l09_guardrails import run_guarded

schema = {"type": "object", "properties": {"n": {"type": "integer"}}}
double = Tool("double", "Double a number.", schema, lambda n: 2 * n)
client = OpenAI(base_url=sys.argv[1], api_key="no-key")
run = run_guarded(client, "m", [{"role": "user", "content": "Double 21."}], [double])
print(run.stop_reason, run.answer)
"""


def needed_by(name):
    wanted = map(Requirement, requires(name) or [])
    direct = [r.name for r in wanted if not r.marker or r.marker.evaluate({"extra": ""})]
    return {name}.union(*map(needed_by, direct))


def test_the_loop_runs_in_an_empty_folder_with_only_openai(tmp_path):
    shutil.copytree(ROOT / "solution", tmp_path / "solution")
    (packages := tmp_path / "packages").mkdir()
    for package in map(distribution, needed_by("openai")):
        for top in {file.parts[0] for file in package.files} - {"..", "__pycache__"}:
            source = package.locate_file(top)
            if not (packages / top).exists():
                (shutil.copytree if source.is_dir() else shutil.copy)(source, packages / top)

    replies = chat_reply(calls=[tool_call("double", {"n": 21})]), chat_reply("It is 42.")
    with serving(*replies) as (url, seen):
        command = [sys.executable, "-I", "-S", "-c", PROGRAM, url]
        result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert result.stdout == "answered It is 42.\n", result.stderr
    assert seen[1]["body"]["messages"][-1]["content"] == "42"
