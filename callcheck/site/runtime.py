"""The browser's Python: Pyodide, the packages and the course, compiled ahead of time.

Compiling the SDK in the browser would take longer than all the rest of a start.
"""

import gzip
import json
import shutil
import sys
import zipfile
from importlib.metadata import distribution
from pathlib import Path

from jupyterlite_pyodide_kernel.constants import PYODIDE_VERSION

from callcheck.setup.environment import pins
from callcheck.site import STATIC
from callcheck.site.programs import from_node, run

PLATFORM = ("--python-version=3.14", "--platform=pyemscripten_2026_0_wasm32")
# Taken from this Python, which has them at their locked versions. MarkupSafe can do without its C.
PURE = (
    *("openai", "annotated-types", "anyio", "httpx2", "idna", "pydantic", "sniffio"),
    *("typing-extensions", "typing-inspection"),
    *("pytest", "iniconfig", "packaging", "pluggy", "pygments"),
    *("ipython", "asttokens", "executing", "ipython-pygments-lexers", "prompt-toolkit"),
    *("pure-eval", "stack-data", "traitlets", "wcwidth", "ipywidgets", "comm"),
    *("jsonschema", "attrs", "jsonschema-specifications", "referencing"),
    *("filelock", "markdown-it-py", "markupsafe", "mdurl"),
)
LOCKED_FOR_BROWSERS = ("httpx2-jsfetch", "jiter", "pydantic-core")
# The lock has no micropip, which the kernel imports, and its rpds-py has no build for browsers.
BEYOND_THE_LOCK = ("micropip==0.11.1", "rpds-py==2026.12.2")
KERNEL = ("ipykernel", "piplite", "pyodide_kernel")
ENGINE = ("pyodide.mjs", "pyodide.asm.mjs")


def write_runtime(course: Path, target: Path, scratch: Path) -> None:
    """`course` is a working copy, to be unpacked in each kernel."""
    packages, pyodide = scratch / "packages", scratch / "node_modules" / "pyodide"
    fetch_pyodide(scratch)
    for name in PURE:
        copy_installed(name, packages)
    for wheel in [*fetch_wheels(scratch), *kernel_wheels()]:
        with zipfile.ZipFile(wheel) as archive:
            archive.extractall(packages)
    target.mkdir(parents=True)
    for name in ENGINE:
        shutil.copyfile(pyodide / name, target / name)
    # A plain file server compresses nothing, and one that sees ".gz" may unpack it.
    wasm = (pyodide / "pyodide.asm.wasm").read_bytes()
    (target / "engine.bin").write_bytes(gzip.compress(wasm, mtime=0))
    lock = json.loads((pyodide / "pyodide-lock.json").read_bytes()) | {"packages": {}}
    (target / "pyodide-lock.json").write_text(json.dumps(lock), "utf-8")
    script = Path(__file__).with_name("compiling.py")
    command = [STATIC / "compile.mjs", pyodide, script, packages, course, target]
    run("Pyodide", [from_node("node"), *command], scratch)


def fetch_pyodide(scratch: Path) -> None:
    quietly = ("--loglevel=error", "--no-audit", "--no-fund", "--ignore-scripts")
    command = ["install", *quietly, f"--prefix={scratch}", f"pyodide@{PYODIDE_VERSION}"]
    run("npm", [from_node("npm"), *command], scratch)


def fetch_wheels(scratch: Path) -> list[Path]:
    wanted = [*(f"{name}=={pins()[name]}" for name in LOCKED_FOR_BROWSERS), *BEYOND_THE_LOCK]
    options = ("--no-deps", "--only-binary=:all:", "--no-input", "--dest=wheels", *PLATFORM)
    run("pip", [sys.executable, "-m", "pip", "download", *options, *wanted], scratch)
    return sorted(scratch.glob("wheels/*.whl"))


def kernel_wheels() -> list[Path]:
    files = distribution("jupyterlite-pyodide-kernel").files or []
    wheels = (file for file in files if file.suffix == ".whl")
    return [Path(file.locate()) for file in wheels if file.name.partition("-")[0] in KERNEL]


def copy_installed(name: str, packages: Path) -> None:
    for file in distribution(name).files or []:
        native = file.suffix in (".pyc", ".so", ".pyd", ".c", ".pyi")
        if not native and not {"..", "tests"} & set(file.parts) and file.name != "RECORD":
            (packages / file).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(Path(file.locate()), packages / file)
