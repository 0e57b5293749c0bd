"""Keeps a notebook's exercise cells and the learner's file in step. The file is the only truth."""

from callcheck.cells.cell import Cell, Standing, stub_of
from callcheck.cells.file_cell import FileCell

__all__ = ["Cell", "FileCell", "Standing", "stub_of"]
