"""Run by Pyodide itself, during a build, since bytecode is for one version of Python."""

import marshal
import sys
import warnings
import zipfile
from collections.abc import Iterable, Iterator
from importlib import import_module
from importlib.util import MAGIC_NUMBER, cache_from_source
from pathlib import Path

Files = Iterable[tuple[str, bytes]]
UNCHECKED = (1).to_bytes(4, "little") + bytes(8)  # the header that says not to look at the source
READ_THEIR_SOURCE = ("anyio/__init__.py", "anyio/abc/__init__.py")  # to import lazily
COMPILED = ("callcheck/", "lessons/worlds/", "solution/", "tests/")  # whose sources stay too


def bytecode(source: bytes, path: str) -> bytes:
    code = compile(source, path, "exec", dont_inherit=True)
    return MAGIC_NUMBER + UNCHECKED + marshal.dumps(code)


def files_under(folder: Path) -> Iterator[tuple[str, bytes]]:
    for path in sorted(folder.rglob("*")):
        if path.is_file():
            yield path.relative_to(folder).as_posix(), path.read_bytes()


def without_sources(files: Files) -> Iterator[tuple[str, bytes]]:
    for name, data in files:
        if name in READ_THEIR_SOURCE or not name.endswith(".py"):
            yield name, data
        else:
            yield f"{name}c", bytecode(data, name)


def with_caches(files: Files) -> Iterator[tuple[str, bytes]]:
    for name, data in files:
        yield name, data
        if name.endswith(".py") and name.startswith(COMPILED):
            yield cache_from_source(name), bytecode(data, name)


def write_zip(path: Path, files: Files) -> None:
    """Undated, so that the same files give the same bytes, and browsers keep what they have."""
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in files:
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)


def write_pack(path: Path, files: Files) -> None:
    """Compressed as one, which takes half the space of a zip. python.js unpacks it."""
    zstd = import_module("compression.zstd")  # from Python 3.14
    setting = zstd.CompressionParameter
    options = {setting.compression_level: 16, setting.window_log: 25}
    path.write_bytes(zstd.compress(marshal.dumps(dict(files)), options=options))


def main() -> None:
    warnings.simplefilter("ignore")
    target = Path("/target")
    with zipfile.ZipFile(next(entry for entry in sys.path if entry.endswith(".zip"))) as standard:
        names = (name for name in standard.namelist() if not name.endswith("/"))
        write_zip(target / "stdlib.zip", without_sources((x, standard.read(x)) for x in names))
    write_pack(target / "packages.bin", without_sources(files_under(Path("/packages"))))
    write_pack(target / "course.bin", with_caches(files_under(Path("/course"))))


if __name__ == "__main__":
    main()
