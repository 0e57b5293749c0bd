"""One module for each flag of verify.py. With no flag it is `overview`, or `check` for one lesson.

Each has `main(context)`, which returns the exit status: 0 for passed, 1 for not yet.
"""
