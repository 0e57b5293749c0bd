"""The command line."""

import argparse
from typing import NoReturn

from callcheck import CallcheckError
from callcheck.words import say

# Each takes a lesson id, after the flag or as the plain argument. All but --reset can do without.
LESSON_ACTIONS = ("lab", "watch", "hint", "attest", "reveal", "reset")


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise CallcheckError(say("cli.wrong_call", cause=message))


def parse(arguments: list[str]) -> argparse.Namespace:
    """The result has `action`, which names a command, and `lesson`, as it was typed or None."""
    parser = Parser(prog="python verify.py", description=say("cli.about"), allow_abbrev=False)
    parser.add_argument("lesson", nargs="?", metavar="ID", help=say("cli.help_lesson"))
    actions = parser.add_mutually_exclusive_group()
    for name in LESSON_ACTIONS:
        help_text = say(f"cli.help_{name}")
        actions.add_argument(f"--{name}", nargs="?", const="", metavar="ID", help=help_text)
    actions.add_argument("--self-test", action="store_true", help=say("cli.help_self_test"))
    parser.add_argument("--answers", metavar="FILE", help=say("cli.help_answers"))
    parser.add_argument("--name", help=say("cli.help_name"))
    parser.add_argument("--json", action="store_true", help=say("cli.help_json"))
    args = parser.parse_args(arguments)

    args.action = next((name for name in LESSON_ACTIONS if getattr(args, name) is not None), None)
    if args.action and (typed := getattr(args, args.action)):
        if args.lesson:
            parser.error(say("cli.two_lessons"))
        args.lesson = typed
    if args.self_test:
        args.action = "self_test"
    elif args.action is None and args.lesson is not None:
        args.action = "check"
    elif args.action is None:
        args.action = "overview" if args.name is None else "renamed"

    if args.answers is not None and args.action != "attest":
        parser.error(say("cli.answers_alone"))
    if args.action == "reset" and not args.lesson:
        parser.error(say("cli.reset_which"))
    if args.json and args.action in ("lab", "watch", "self_test"):
        parser.error(say("cli.no_json", flag=args.action.replace("_", "-")))
    return args
