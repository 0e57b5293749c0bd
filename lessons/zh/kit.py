"""A translated notebook's first import. Its cells are the English ones, and run in lessons/."""

import os
import sys
from pathlib import Path

EDITION = Path(__file__).resolve().parent  # named after its language
LESSONS = EDITION.parent
os.chdir(LESSONS)
sys.path.insert(0, str(LESSONS.parent))
sys.path.append(str(LESSONS))

from callcheck.shadows import refuse_shadows
from callcheck.words import speak

speak(EDITION.name)
refuse_shadows(LESSONS.parent, LESSONS, EDITION)

from callcheck.notebook import open_lesson, show_progress

__all__ = ["open_lesson", "show_progress"]
