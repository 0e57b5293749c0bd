"""A model's first attempt, written with no sight of the solution or the tests."""


def unwrap(raw: str) -> str:
    """Drop a leading think block, then one surrounding Markdown fence."""
    text = raw.strip()
    if text.startswith("<think>") and "</think>" in text:
        text = text.partition("</think>")[2].strip()
    first, _, rest = text.partition("\n")
    if first.rstrip() in ("```", "```json") and rest.endswith("```"):
        return rest[:-3].strip()
    return text


def parse_triage(raw: str | None, categories: Sequence[str]) -> dict[str, Any]:
    """Return the triage that `raw` holds, or raise `ContractError`."""
    if raw is None:
        raise ContractError("the reply has no text; send one JSON object")
    try:
        data = strict_loads(unwrap(raw))
    except ValueError as error:
        raise ContractError(f"the reply must be one JSON object: {error}") from error
    if not isinstance(data, dict):
        raise ContractError("the reply must be one JSON object")
    for name in FIELDS:
        if name not in data:
            raise ContractError(f"the field {name} is missing")
    for name in data:
        if name not in FIELDS:
            raise ContractError(f"the field {name} is not allowed")

    category, priority, summary, needs_human = (data[name] for name in FIELDS)
    if not isinstance(category, str) or category not in categories:
        raise ContractError(f"category must be one of {', '.join(categories)}, got {category!r}")
    if type(priority) is not int or not 1 <= priority <= 4:
        raise ContractError(f"priority must be an integer from 1 to 4, got {priority!r}")
    if not isinstance(summary, str) or not 1 <= len(summary.strip()) <= 120:
        raise ContractError("summary must be a string of 1 to 120 characters")
    if not isinstance(needs_human, bool):
        raise ContractError(f"needs_human must be true or false, got {needs_human!r}")
    return {**data, "summary": summary.strip()}
