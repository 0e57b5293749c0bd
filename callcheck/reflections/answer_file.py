"""Reads reflection answers: a JSON list of strings, or a numbered list as people type one."""

import re
import sys

from callcheck import CallcheckError
from callcheck.files import MB, OverLimit, decode, parse_json, read_at_most, typed_path
from callcheck.words import say

ANSWERS_BYTES = MB
# A title may start with a bracket too, but no quotation mark follows that one.
JSON = re.compile(r"""\s*[\[{][\[{\s]*["'“]""")


def read_answers(name: str) -> list[str]:
    try:
        source = sys.stdin and sys.stdin.buffer if name == "-" else typed_path(name)
        return parse_answers(decode(read_at_most(source, ANSWERS_BYTES)) if source else "")
    except OSError as error:
        raise CallcheckError(
            say("cli.answers_unreadable", file=name, cause=error.strerror)
        ) from None
    except OverLimit as error:
        raise CallcheckError(say("cli.answers_over_limit", file=name, cause=error)) from None
    except UnicodeError:
        raise CallcheckError(say("cli.answers_encoding", file=name)) from None


def parse_answers(text: str) -> list[str]:
    from callcheck.reflections.numbering import fences_in, numbered_answers  # slow to import

    if not JSON.match(text) and (answers := numbered_answers(text)):
        return answers
    lines = text.split("\n")
    if not JSON.match(text) and len(fences := fences_in(lines)) == 1:
        # All of it is in a code fence. The lines keep their numbers, for a message.
        text = "\n".join(line if n in fences[0][1:-1] else "" for n, line in enumerate(lines))
        if not JSON.match(text) and (answers := numbered_answers(text)):
            return answers
    if not text.lstrip().startswith(("[", "{")):
        raise CallcheckError(say("cli.answers_form"))
    return json_answers(text)


def json_answers(text: str) -> list[str]:
    try:
        answers = parse_json(text)
    except OverLimit:
        raise
    except ValueError as error:
        raise CallcheckError(say("cli.answers_bad_json", cause=error)) from None
    if not isinstance(answers, list) or not all(isinstance(answer, str) for answer in answers):
        raise CallcheckError(say("cli.answers_form"))
    return answers
