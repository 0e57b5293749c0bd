"""Small worlds for the lessons to act on: plain data, and functions that make more of it."""

import logging

# Their tools fail on purpose, and the agent's tracebacks would bury the lesson.
logging.getLogger("solution").addHandler(logging.NullHandler())
