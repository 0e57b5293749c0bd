"""One run of an exercise cell: whether it may write to the learner's file, and the writing.

A cell replaces only a blank, or code that it has itself seen. Anything else is the learner's
choice, and whatever is replaced is backed up first.
"""

import ast
import builtins
import codecs
import re
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

from callcheck import ROOT, CallcheckError
from callcheck.cells.source import Function, Piece, Source, as_cell
from callcheck.clock import awaits, compiled
from callcheck.course import Lesson, Step
from callcheck.files import MB, back_up, digest_of, unused_name, write_atomically
from callcheck.grading.imports import Forbid, named_by
from callcheck.grading.loader import MODULE_BYTES, read_source, short_path, syntax_fault
from callcheck.progress import Progress
from callcheck.words import say

# How a cell stands to the file. "draft": it has changes, and may save them. "vacant": it holds
# nothing of the learner's own, and may take the file's code. "behind": it is as it was, and the
# file has moved on. "conflict": both have changed.
Standing = Literal["same", "draft", "vacant", "behind", "conflict"]

BACKUPS = Path("cells")
HEADER = re.compile(r"(?m)^[ \t]*%%exercise\b(.*)")
# What each open copy of a cell has seen of the file. Progress has only what the latest one saw.
SEEN: dict[tuple[object, str], dict[str, str]] = {}
COPIED: set[str] = set()  # the cells' texts that this kernel has backed up


def stub_of(lesson: Lesson, step: Step) -> str:
    """The step's cell, as the course ships it."""
    if step.is_file:
        return f"%%exercise {step.name}\n{read_source(lesson.blanks[lesson.file_of(step)]).strip()}"
    blank = Source(read_source(lesson.blank_starter)).named[step.function]
    return f"%%exercise {step.name}\n{blank.text.rpartition('  # ')[0]}"


def copy_of(lesson: Lesson, text: str) -> None:
    """Back up a cell as it is on the screen, whether or not Python can read it."""
    if text not in COPIED and text not in (stub_of(lesson, step) for step in lesson.steps):
        path = ROOT / ".callcheck" / "backups" / BACKUPS / lesson.starter.name
        try:
            write_atomically(unused_name(path, "cell"), text.encode("utf-8", "backslashreplace"))
        except OSError as error:
            raise CallcheckError(say("steps.unsaved", cause=error.strerror)) from None
        COPIED.add(text)


def digest(text: str) -> str:
    return digest_of(text.encode())


def for_the_file(piece: Piece) -> Piece:
    """A notebook imports earlier lessons from `solution`. A module finds them beside itself."""
    text = re.sub(r"^from +solution\b\.?", "from .", piece.text)
    return piece if text == piece.text else replace(Source(text).pieces[0], comments=piece.comments)


def waits(piece: Piece) -> bool:
    return awaits(compiled(piece.node))


class Cell:
    def __init__(
        self, lesson: Lesson, step: Step, text: str, progress: Progress, page: object = None
    ) -> None:
        """`page` tells one open copy of the cell from another, such as the same one reloaded."""
        self.lesson, self.step, self.progress = lesson, step, progress
        self.key = f"{lesson.language}/{step.name}"
        self.place = (page, lesson.id + self.key)
        self.text = text.replace("\r\n", "\n").replace("\r", "\n")
        self.path = lesson.file_of(step)
        self.source = parsed(HEADER.sub("", self.text, count=1))
        self.take_apart()

    def take_apart(self) -> None:
        """Into the pieces that go to the file, and the trial lines that don't."""
        if not isinstance(getattr(self.function(self.source), "node", None), Function):
            raise CallcheckError(say("steps.no_function", name=self.step.function))
        self.blank = Source(read_source(self.lesson.blank_starter))
        kept = self.to_keep()
        if waiting := next(filter(waits, kept), None):
            raise CallcheckError(say("steps.awaits", line=waiting.text.partition("\n")[0][:200]))
        self.pieces = [for_the_file(piece) for piece in kept if not piece.is_blank]
        self.trials = [piece.node for piece in self.source.pieces if piece not in kept]
        self.is_blank = self.source.named[self.step.function].is_blank

    def function(self, source: Source) -> Piece | None:
        return source.named.get(self.step.function)

    def is_work(self, piece: Piece) -> bool:
        return not piece.is_blank

    def is_untyped(self) -> bool:
        return self.text == stub_of(self.lesson, self.step)

    def to_keep(self) -> list[Piece]:
        """Other statements only try the function out, unless the saved code uses their names."""
        kept = [piece for piece in self.source.pieces if self.always_kept(piece)]
        file = self.file()
        around = [*kept, *file.pieces]
        known = {name for piece in around for name in piece.binds} | vars(builtins).keys()
        functions = {piece.name for piece in around if isinstance(piece.node, Function)}
        for piece in self.source.pieces:
            stands_alone = piece.uses - piece.binds <= known and not piece.calls & functions
            is_constant = piece.name.isupper() and stands_alone and not waits(piece)
            if is_constant or (piece.name.isupper() and piece.name in file.named):
                kept.append(piece)
                known |= piece.binds
        return self.source.needed_by(kept)

    def always_kept(self, piece: Piece) -> bool:
        if isinstance(piece.node, ast.Import | ast.ImportFrom):
            rules, relative = (
                Forbid(self.lesson.module, self.lesson.imports),
                "from ." in piece.name,
            )
            return bool(piece.name) and all(rules.allows(x, relative) for x in named_by(piece.node))
        return isinstance(piece.node, Function | ast.ClassDef)

    def unbound(self) -> list[str]:
        """The names that the saved code uses, and that neither it nor the file defines."""
        bound = {name for piece in [*self.pieces, *self.file().pieces] for name in piece.binds}
        used = {name for piece in self.pieces for name in piece.uses}
        return sorted(used - bound - vars(builtins).keys())

    @property
    def memory(self) -> dict[str, Any]:
        memory = self.progress.cell(self.lesson, self.key)
        return memory | {"saw": SEEN.get(self.place, memory["saw"])}

    def remember(self, **changes: object) -> None:
        memory = self.progress.cell(self.lesson, self.key)
        self.progress.note_cell(self.lesson, self.key, memory | changes)

    def file(self) -> Source:
        text = read_source(self.path)
        try:
            return Source(text)
        except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
            place = {"file": short_path(self.path), "line": getattr(error, "lineno", 1)}
            raise CallcheckError(say("steps.file_broken", cause=error, **place)) from None

    def work_in_file(self) -> list[Piece]:
        """The step's function as the file has it, with the learner's own helpers and imports."""
        file = self.file()
        if not (function := self.function(file)) or function.is_blank:
            return []
        held = {piece.name for piece in self.pieces} & file.named.keys()
        roots = [function, *(file.named[name] for name in sorted(held - {function.name}))]
        return file.needed_by(roots, but=self.blank.named)

    def from_the_file(self) -> str:
        """The cell's text, if it took the file's version."""
        work, stub = self.work_in_file(), stub_of(self.lesson, self.step)
        return f"%%exercise {self.step.name}\n{as_cell(work)}" if work else stub

    def lend(self) -> str:
        """That text, noted as none of the learner's typing, so that it can follow the file."""
        self.remember(lent=digest(text := self.from_the_file()))
        return text

    def standing(self) -> Standing:
        """It writes no code. From now on, this copy of the cell knows what it has seen."""
        file, memory = self.file(), self.memory
        offered = self.from_the_file()
        if (self.is_untyped() or digest(self.text) == memory.get("lent")) and self.text != offered:
            return "vacant"
        if self.is_blank and self.work_in_file():
            SEEN[self.place] = {}
            return "behind"
        if self.text == offered or self.merged(file).text == file.text:
            self.has_seen()
            return "same"
        replaced = [
            old
            for new in self.pieces
            if (old := file.named.get(new.name)) and old.text != new.text and self.is_work(old)
        ]
        unseen = any(digest(old.text) != memory["saw"].get(old.name) for old in replaced)
        held_before = digest(as_cell(self.pieces)) in memory["held"]
        # Earlier text is an undo if this very page sends it. A reopened page may just be stale.
        stale = bool(replaced) and held_before and self.place not in SEEN
        SEEN[self.place] = {} if stale else memory["saw"]
        if unseen or stale:
            return "behind" if held_before else "conflict"
        return "draft"

    def merged(self, file: Source) -> Source:
        memory, before = self.memory, True
        after: list[Piece] = []
        for piece in self.pieces:
            before = before and piece.name != self.step.function
            if piece.imports:
                if not piece.imports <= {x for old in file.pieces for x in old.imports}:
                    file = file.adding(piece, "", before)
            elif piece.name in file.named:
                file = file.replacing(piece, memory["comments"])
            else:
                beside = after[-1].name if after else self.step.function
                file = file.adding(piece, beside, before)
            after += [piece] * (not before and not piece.imports)
        if self.is_blank:
            return file
        # What the learner has deleted from the cell goes from the file too, if nothing needs it.
        names = {piece.name for piece in self.pieces} | self.blank.named.keys()
        for name in reversed([name for name in memory["saw"] if name not in names]):
            if (old := file.named.get(name)) and digest(old.text) == memory["saw"][name]:
                others = [piece for piece in file.pieces if piece is not old]
                elsewhere = {x for piece in others for x in piece.binds}
                if not any((old.binds - elsewhere) & piece.uses for piece in others):
                    file = file.without(name, memory["comments"])
        return file

    def save(self) -> Path | None:
        """Write the cell into the file, whatever that holds. Return the backup, if one was due."""
        file, path = self.file(), self.path
        old, text = path.read_bytes(), self.merged(file).text
        data = (text.replace("\n", "\r\n") if b"\r\n" in old else text).encode()
        data = codecs.BOM_UTF8 * old.startswith(codecs.BOM_UTF8) + data
        if len(data) > MODULE_BYTES:
            raise CallcheckError(say("steps.too_large", limit=MODULE_BYTES // MB))
        backup = self.write(data, keep_old=file.text != self.blank.text)
        self.before = old, self.memory
        self.has_seen()
        return backup

    def take_back(self) -> None:
        """Undo `save`."""
        data, memory = self.before
        self.write(data, keep_old=False)
        SEEN[self.place] = memory["saw"]
        self.remember(**memory)

    def write(self, data: bytes, keep_old: bool) -> Path | None:
        try:
            backup = back_up(self.path, ROOT, BACKUPS) if keep_old else None
            write_atomically(self.path, data)
        except OSError as error:
            raise CallcheckError(say("steps.unsaved", cause=error.strerror)) from None
        return backup

    def has_seen(self) -> None:
        SEEN[self.place] = {piece.name: digest(piece.text) for piece in self.pieces}
        if self.pieces:
            self.remember(
                saw=SEEN[self.place],
                comments=[line for piece in self.pieces for line in piece.comments],
                held=sorted({*self.memory["held"], digest(as_cell(self.pieces))}),
            )


def parsed(text: str) -> Source:
    try:
        compile(text, "cell", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT, dont_inherit=True)
        return Source(text)
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        number = getattr(error, "lineno", None) or 1
        line = "".join(text.split("\n")[number - 1 : number]).strip()[:200]
        place = {"number": number, "line": line}
        raise CallcheckError(say("steps.syntax", cause=syntax_fault(error), **place)) from None
