"""A coding agent's first attempt, made in a clean clone from the README's one sentence."""


def step(
    client: OpenAI, model: str, messages: list[Message], tools: Sequence[Tool], **options: Any
) -> str | None:
    """Ask once, and add the turn to `messages`. Return the answer, or None after calls."""
    turn = take_turn(read_message(send(client, model, messages, tools, **options)), tools)
    messages.extend(turn)
    return None if turn[0].get("tool_calls") else turn[0]["content"]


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
    raise ReplyError("still_calling")


def is_project_file(root: Path, path: str) -> bool:
    """Say whether `path`, followed from `root`, ends at a file that is really inside `root`."""
    try:
        target = (root / path).resolve(strict=True)
        return target.is_relative_to(root.resolve(strict=True)) and target.is_file()
    except BAD_PATH:
        return False


def list_files(root: Path) -> list[str]:
    """Return the sorted paths, from `root`, of the project's files at any depth."""
    paths = (entry.relative_to(root).as_posix() for entry in root.rglob("*"))
    return sorted(path for path in paths if is_project_file(root, path))


def read_file(root: Path, path: str) -> str:
    """Return the text of one of the project's files, or raise `Refused`."""
    if not is_project_file(root, path):
        raise Refused(f"{path} is not a file in the project")
    try:
        return (root / path).read_text(encoding="utf-8")
    except (OSError, UnicodeDecodeError):
        raise Refused(f"{path} can't be read as UTF-8 text") from None
