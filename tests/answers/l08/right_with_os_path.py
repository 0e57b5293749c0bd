"""Recursion for the loop, and `os` in place of `pathlib`."""

import os
import os.path as paths


def step(client, model, messages, tools, **options):
    turn = take_turn(read_message(send(client, model, list(messages), tools, **options)), tools)
    for message in turn:
        messages.append(message)
    return turn[0]["content"] if len(turn) == 1 else None


def run_agent(client, model, messages, tools, max_steps, **options):
    if max_steps < 1:
        raise ReplyError("still_calling")
    answer = step(client, model, messages, tools, **options)
    if isinstance(answer, str):
        return answer
    return run_agent(client, model, messages, tools, max_steps - 1, **options)


def is_project_file(root, path):
    try:
        home, real = paths.realpath(root), paths.realpath(root / path, strict=True)
        return paths.commonpath([home, real]) == home and (root / path).is_file()
    except Exception:
        return False


def list_files(root):
    found = []
    for folder, _, names in os.walk(root):
        found += [paths.relpath(f"{folder}/{name}", root).replace(os.sep, "/") for name in names]
    return [path for path in sorted(found) if is_project_file(root, path)]


def read_file(root, path):
    if not is_project_file(root, path):
        raise Refused("No such file: " + path)
    try:
        return (root / path).read_bytes().decode()
    except (OSError, ValueError):
        raise Refused("Not text: " + path) from None
