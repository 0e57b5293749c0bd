"""Small worlds for the lessons to act on: plain data, and functions that make more of it."""
