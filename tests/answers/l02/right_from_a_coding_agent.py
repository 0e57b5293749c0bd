"""A coding agent's first attempt, made in a clean clone from the README's one sentence."""


def unwrap(raw: str) -> str:
    """Drop a leading think block, then one surrounding Markdown fence."""
    text = raw.strip()
    if text.startswith("<think>") and "</think>" in text:
        text = text.partition("</think>")[2].strip()
    first, _, rest = text.partition("\n")
    if first.rstrip() in ("```", "```json") and rest.endswith("```"):
        return rest.removesuffix("```").strip()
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

    for field in FIELDS:
        if field not in data:
            raise ContractError(f"the field {field!r} is missing")
    for field in data:
        if field not in FIELDS:
            raise ContractError(f"the field {field!r} is not allowed")

    category, priority, summary, needs_human = (data[field] for field in FIELDS)
    if category not in list(categories):
        raise ContractError(f"category must be one of {list(categories)}, not {category!r}")
    if type(priority) is not int or not 1 <= priority <= 4:
        raise ContractError(f"priority must be an integer from 1 to 4, not {priority!r}")
    if not isinstance(summary, str) or not 1 <= len(summary.strip()) <= 120:
        raise ContractError("summary must be a string of 1 to 120 characters, once trimmed")
    if not isinstance(needs_human, bool):
        raise ContractError(f"needs_human must be true or false, not {needs_human!r}")
    return data | {"summary": summary.strip()}
