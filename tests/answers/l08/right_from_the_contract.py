"""A model's first attempt, written with no sight of the solution or the tests."""


def step(
    client: OpenAI, model: str, messages: list[Message], tools: Sequence[Tool], **options: Any
) -> str | None:
    """Ask once, and add the turn to `messages`. Return the answer, or None after calls."""
    message = read_message(send(client, model, messages, tools, **options))
    messages.extend(take_turn(message, tools))
    if message.get("tool_calls"):
        return None
    return message.get("content") or ""


def run_agent(
    client: OpenAI,
    model: str,
    messages: list[Message],
    tools: Sequence[Tool],
    max_steps: int,
    **options: Any,
) -> str:
    """Take steps until the model answers, and return the answer. `messages` grows in place."""
    for _ in range(max_steps):
        answer = step(client, model, messages, tools, **options)
        if answer is not None:
            return answer
    raise ReplyError("still_calling", f"no answer after {max_steps} steps")


def is_project_file(root: Path, path: str) -> bool:
    """Say whether `path`, followed from `root`, ends at a file that is really inside `root`."""
    try:
        real = (root / path).resolve(strict=True)
        return real.is_relative_to(root.resolve()) and real.is_file()
    except BAD_PATH:
        return False


def list_files(root: Path) -> list[str]:
    """Return the sorted paths, from `root`, of the project's files at any depth."""
    paths = (found.relative_to(root).as_posix() for found in root.rglob("*"))
    return sorted(path for path in paths if is_project_file(root, path))


def read_file(root: Path, path: str) -> str:
    """Return the text of one of the project's files, or raise `Refused`."""
    refusal = f"'{path}' is not a text file in the project; call list_files to see them"
    if not is_project_file(root, path):
        raise Refused(refusal)
    try:
        return (root / path).read_text(encoding="utf-8")
    except (OSError, UnicodeDecodeError):
        raise Refused(refusal) from None
