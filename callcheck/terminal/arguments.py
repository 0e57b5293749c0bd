"""The command line."""

import argparse
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import takewhile
from typing import Any, NoReturn

from callcheck import CallcheckError
from callcheck.terminal.language import language_code
from callcheck.words import LANGUAGES, say

# Each takes a lesson id, after the flag or as the plain argument. All but --reset can do without.
LESSON_ACTIONS = ("lab", "watch", "hint", "review", "attest", "reveal", "reset", "brief")
BARE_ACTIONS = ("start", "self_test", "try_live", "train")
PATH_ACTIONS = {"export": "FILE", "import": "FILE", "library": "DIR", "site": "DIR", "board": "DIR"}
ACTIONS = (*LESSON_ACTIONS, *BARE_ACTIONS, "run", *PATH_ACTIONS, "submit", "audit")
AUDIT_OPTIONS = {"lessons": "IDS", "private": "DIR", "seed": "SEED", "csv": "FILE", "junit": "FILE"}
AUDIT_OPTIONS |= {"roster": "FILE", "gradebook": "FILE"}
BOARD_OPTIONS = {"port": "N", "host": "HOST", "address": "URL", "serve": "DIR"}
# For each option, the actions that take it, and what is said to any other.
TAKERS = {
    **dict.fromkeys(AUDIT_OPTIONS, (["audit"], "cli.audit_alone")),
    **dict.fromkeys(BOARD_OPTIONS, (["board"], "cli.board_alone")),
    "seed": (["audit", "train"], "cli.audit_alone"),
    "roster": (["audit", "board"], "cli.audit_alone"),
    "answers": (["attest"], "cli.answers_alone"),
    "reward": (["train"], "cli.reward_alone"),
    "id": (["export"], "gradebook.id_alone"),
}


class Parser(argparse.ArgumentParser):
    """Says what is wrong in the user's language, from which argument it is. Each flag takes any
    text or none, so a value can only be missing or unwanted."""

    def parse_args(self, args: Any = None, namespace: Any = None) -> Any:
        self.exit_on_error = False
        try:
            parsed, unknown = self.parse_known_args(args, namespace)
        except argparse.ArgumentError as error:
            if not (flag := (error.argument_name or "").split("/")[-1]):
                self.error(error.message)
            key = "cli.needs_value" if self.takes_value(flag) else "cli.takes_no_value"
            self.error(say(key, flag=flag))
        if getattr(parsed, "name", None) and (more := rest_of_name(args, parsed.name)):
            self.error(say("cli.quote_name", name=" ".join([parsed.name, *more])))
        if unknown:
            self.error(say("cli.unknown_argument", typed=" ".join(unknown)))
        return parsed

    def takes_value(self, flag: str) -> bool:
        with suppress(argparse.ArgumentError):
            self.parse_known_args([f"{flag}=value"])
            return True
        return False

    def error(self, message: str) -> NoReturn:
        raise CallcheckError(say("cli.wrong_call", cause=message))

    def format_help(self) -> str:
        return f"{say('cli.usage')} python verify.py [ID] [--…]\n\n{super().format_help()}"


def rest_of_name(arguments: list[str], name: str) -> list[str]:
    """The words after `--name Ada` that can be no flag and no lesson, since they have no digit."""
    after = arguments[arguments.index(name) + 1 :] if name in arguments else []
    return list(takewhile(lambda word: re.fullmatch(r"[^-\d]\D*", word), after))


def make_parser() -> Parser:
    parser = Parser(
        usage=argparse.SUPPRESS,
        description=say("cli.about"),
        allow_abbrev=False,
        add_help=False,
    )
    commands = parser.add_argument_group(say("cli.commands"))
    commands.add_argument("lesson", nargs="?", metavar="ID", help=say("cli.help_lesson"))
    for name in LESSON_ACTIONS:
        help_text = say(f"cli.help_{name}")
        commands.add_argument(f"--{name}", nargs="?", const="", metavar="ID", help=help_text)
    for name in BARE_ACTIONS:
        flag, help_text = f"--{name.replace('_', '-')}", say(f"cli.help_{name}")
        commands.add_argument(flag, action="store_const", const=True, help=help_text)
    commands.add_argument("--run", metavar="CODE", help=say("cli.help_run"))
    for name, metavar in PATH_ACTIONS.items():
        commands.add_argument(f"--{name}", metavar=metavar, help=say(f"cli.help_{name}"))
    commands.add_argument(
        "--submit", nargs="?", const="", metavar="FILE", help=say("cli.help_submit")
    )
    commands.add_argument(
        "--audit", action="extend", nargs="+", metavar="PATH", help=say("cli.help_audit")
    )

    options = parser.add_argument_group(say("cli.options"))
    options.add_argument("--answers", metavar="FILE", help=say("cli.help_answers"))
    options.add_argument("--reward", help=say("cli.help_reward"))
    options.add_argument("--name", help=say("cli.help_name"))
    options.add_argument("--id", metavar="STUDENT_ID", help=say("cli.help_id"))
    languages = "|".join(LANGUAGES)
    options.add_argument("--lang", type=language_code, metavar=languages, help=say("cli.help_lang"))
    options.add_argument("--json", action="store_true", help=say("cli.help_json"))
    options.add_argument("-h", "--help", action="help", help=say("cli.help_help"))

    auditing = parser.add_argument_group(say("cli.audit_options"))
    for name, metavar in AUDIT_OPTIONS.items():
        auditing.add_argument(f"--{name}", metavar=metavar, help=say(f"cli.help_{name}"))
    board = parser.add_argument_group(say("cli.board_options"))
    for name, metavar in BOARD_OPTIONS.items():
        board.add_argument(f"--{name}", metavar=metavar, help=say(f"cli.help_{name}"))
    return parser


def parse(arguments: list[str]) -> argparse.Namespace:
    """The result has `action`, which names a command, and `lesson`, as it was typed or None."""
    parser = make_parser()
    args: argparse.Namespace = parser.parse_args(arguments)
    given = [name for name in ACTIONS if getattr(args, name) is not None]
    if len(given) > 1:
        first, second = (f"--{name.replace('_', '-')}" for name in given[:2])
        parser.error(say("cli.two_commands", first=first, second=second))
    args.action = given[0] if given else None
    if args.action in LESSON_ACTIONS and (typed := getattr(args, args.action)):
        if args.lesson:
            parser.error(say("cli.two_lessons"))
        args.lesson = typed
    if args.action is None and args.lesson is not None:
        args.action = "check"
    elif args.action is None:
        args.action = "overview" if args.name is None else "name"
    if problem := next(problems(args), None):
        parser.error(problem)
    return args


def problems(args: argparse.Namespace) -> Iterator[str]:
    """What doesn't go with the action, or is missing from it."""
    flag = args.action.replace("_", "-")
    given = {name for name, value in vars(args).items() if value is not None}
    if args.lang not in (None, *LANGUAGES):
        yield say("cli.unknown_language", languages=", ".join(LANGUAGES))
    for name, (takers, complaint) in TAKERS.items():
        if name in given and args.action not in takers:
            yield say(complaint, flag=name)
    if args.lesson and args.action not in (*LESSON_ACTIONS, "check", "self_test", "run"):
        yield say("cli.no_lesson", flag=flag)
    if "gradebook" in given and "roster" not in given:
        yield say("gradebook.needs_roster")
    if args.action in PATH_ACTIONS and not getattr(args, args.action):
        yield say("cli.needs_value", flag=f"--{flag}")
    if args.action == "reset" and not args.lesson:
        yield say("cli.reset_which")
    if args.json and args.action in ("lab", "start", "watch", "self_test", "run", "board"):
        yield say("cli.no_json", flag=flag)
