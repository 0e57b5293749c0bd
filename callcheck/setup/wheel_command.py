"""The `callcheck` command: `init` and `update`, or else the verify.py of the copy that it is in."""

import sys
from pathlib import Path

from callcheck import CallcheckError
from callcheck.files import HARMLESS, typed_path
from callcheck.layout import KIT, Changes, lay_out
from callcheck.progress import Progress
from callcheck.setup.process import hand_over, plainly
from callcheck.terminal.arguments import Parser
from callcheck.terminal.json_output import print_json
from callcheck.terminal.language import language_code
from callcheck.words import LANGUAGES, say, speak


def main() -> int:
    return plainly(run, sys.argv[1:])


def is_course(folder: Path) -> bool:
    return (folder / "verify.py").is_file() and (folder / "lessons" / "tasks").is_dir()


def run(arguments: list[str]) -> int:
    if arguments[:1] in (["init"], ["update"]):
        return init_or_update(arguments[0], arguments[1:])
    if course := next(filter(is_course, (Path.cwd(), *Path.cwd().parents)), None):
        return hand_over([sys.executable, str(course / "verify.py"), *arguments])
    if {"-h", "--help"} & set(arguments):
        print(say("install.help"))
        return 0
    raise CallcheckError(f"{say('install.not_here')}\n\n{say('install.help')}")


def init_or_update(command: str, arguments: list[str]) -> int:
    if {"-h", "--help"} & set(arguments):
        print(say("install.help"))
        return 0
    parser = Parser(add_help=False, allow_abbrev=False)
    parser.add_argument("folder", nargs="?")
    parser.add_argument("--lang", type=language_code)
    parser.add_argument("--json", action="store_true")
    args = parser.parse_args(arguments)
    if args.lang not in (None, *LANGUAGES):
        raise CallcheckError(say("cli.unknown_language", languages=", ".join(LANGUAGES)))
    if not args.folder:
        raise CallcheckError(say("install.which", command=command))
    target = typed_path(args.folder)
    progress = Progress(lambda text: print(text, file=sys.stderr), target / ".callcheck")
    if not args.lang and progress.language in LANGUAGES:
        speak(str(progress.language))
    try:
        check_target(command, target)
        changes = lay_out(target)
    except OSError as error:
        raise CallcheckError(say("install.failed", folder=target, cause=error)) from None
    if args.lang:
        progress.choose_language(args.lang)
    if args.json:
        print_json({"folder": str(target), **vars(changes)})
    else:
        print(say("install.ready", folder=target) if command == "init" else summary(changes))
    return 0


def check_target(command: str, target: Path) -> None:
    # `update` mends a damaged copy, so either of these is sign enough of one.
    known = (target / "lessons" / "tasks").is_dir() or (target / "callcheck" / "grading").is_dir()
    if command == "update" and not known:
        raise CallcheckError(say("install.no_course", folder=target))
    if command == "update" and target.resolve() == KIT.parent:
        raise CallcheckError(say("install.itself", folder=target))
    if command == "init" and known:
        raise CallcheckError(say("install.already", folder=target))
    if command == "init" and target.is_file():
        raise CallcheckError(say("install.not_a_folder", folder=target))
    if command == "init" and target.is_dir() and {p.name for p in target.iterdir()} - HARMLESS:
        raise CallcheckError(say("install.not_empty", folder=target))


def summary(changes: Changes) -> str:
    counts = {name: len(files) for name, files in vars(changes).items()}
    lines = [say("install.updated", **counts)]
    lines += [
        say("install.backed_up", file=name, backup=to) for name, to in changes.backups.items()
    ]
    lines += [
        say("install.outdated", file=name, id=Path(name).name[:3]) for name in changes.outdated
    ]
    return "\n".join(lines)
