"""An exercise cell that holds a whole file: a review's tests, or an incident's program."""

import ast
from collections.abc import Iterator

from callcheck.cells.cell import SEEN, Cell, digest
from callcheck.cells.source import Piece, Source
from callcheck.grading.loader import read_source

WHOLE = "the whole file"


class Whole(Source):
    """A file as one piece, which need not even be Python."""

    def read_pieces(self) -> Iterator[Piece]:
        yield Piece(ast.Pass(), WHOLE, self.text.strip(), [], 0, len(self.lines))


class FileCell(Cell):
    def take_apart(self) -> None:
        self.blank = Whole(read_source(self.lesson.blanks[self.path]))
        self.pieces, self.trials = Whole(self.source.text).pieces, []
        self.is_blank = False

    def file(self) -> Source:
        return Whole(read_source(self.path))

    def is_work(self, piece: Piece) -> bool:
        return piece.text != self.blank.pieces[0].text

    def is_untyped(self) -> bool:
        """Someone who undoes their change, in a cell that has seen the file, means it."""
        seen = SEEN.get(self.place, {}).get(WHOLE) == digest(self.file().pieces[0].text)
        return super().is_untyped() and not seen

    def work_in_file(self) -> list[Piece]:
        return [*filter(self.is_work, self.file().pieces)]

    def merged(self, file: Source) -> Source:
        [new], [old] = self.pieces, file.pieces
        return file if new.text == old.text else Whole(f"{new.text}\n")

    def unbound(self) -> list[str]:
        return []
