"""Given. Loads the functions that an eval is asked to run, and notes which code they came from."""

import hashlib
import sys
import sysconfig
from collections.abc import Callable
from itertools import takewhile
from pathlib import Path
from types import ModuleType
from typing import Any


def load_function(where: str, loaded: dict[Path, ModuleType] | None = None) -> Callable[..., Any]:
    """Return the function that "path/to/file.py:name" names. No file in `loaded` is run again."""
    file, _, name = where.rpartition(":")
    if not Path(file).is_file():
        raise ValueError(f"name the function as FILE.py:NAME, in a file that exists; got {where}")
    path, loaded = Path(file).resolve(), {} if loaded is None else loaded
    if path not in loaded:
        try:
            loaded[path] = run_file(path, f"evaluated{len(loaded) or ''}")
        except (Exception, SystemExit) as error:
            raise ValueError(f"{file} failed to load: {error!r}") from error
    function: Callable[..., Any] | None = getattr(loaded[path], name, None)
    if not callable(function):
        raise ValueError(f"{file} has no function called {name!r}")
    return function


def run_file(path: Path, name: str) -> ModuleType:
    """It may import its neighbours: by name or, if it is in a package, with a dot."""
    module = sys.modules[name] = ModuleType(name)
    module.__file__ = str(path)
    sys.path.insert(0, str(path.parent))
    if packages := [*takewhile(lambda folder: (folder / "__init__.py").is_file(), path.parents)]:
        module.__package__ = ".".join(folder.name for folder in reversed(packages))
        sys.path.append(str(packages[-1].parent))
    exec(compile(path.read_bytes(), path, "exec"), vars(module))
    return module


def code_behind(path: Path) -> dict[str, str]:
    """Hash this file, and every imported one that isn't Python's own or an installed package's."""
    standard, hashes = sysconfig.get_path("stdlib"), {}
    for name, module in [*sys.modules.items()]:
        where = getattr(module, "__dict__", {}).get("__file__")
        is_own = where and "site-packages" not in where and not where.startswith(standard)
        if is_own and (file := Path(str(where)).resolve()).is_file():
            near = file.is_relative_to(path.parent)
            hashes[file.relative_to(path.parent).as_posix() if near else name] = hash_of(file)
    return hashes | {path.name: hash_of(path)}


def hash_of(file: Path) -> str:
    return digest(file.read_bytes().replace(b"\r\n", b"\n"))


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]
