"""A function to try the eval command on. It uses no model: it looks for a keyword."""

KEYWORDS = {"venue": "t1", "invoice": "t2", "plants": "t3", "dentist": "t4", "passport": "t5"}


def pick_task(request: str) -> str | None:
    """Return the id of the task to mark as done, or None."""
    return next((task_id for word, task_id in KEYWORDS.items() if word in request.lower()), None)
