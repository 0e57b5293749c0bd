"""From verify.py's arguments to the module that is named after the flag."""

from importlib import import_module
from keyword import iskeyword

from callcheck import ROOT
from callcheck.commands.context import Context
from callcheck.grading import Grader
from callcheck.shadows import refuse_shadows
from callcheck.terminal.arguments import parse


def run(arguments: list[str]) -> int:
    args = parse(arguments)
    refuse_shadows(ROOT)
    with Grader() as grader:
        context = Context(args, grader)
        if args.name is not None:
            context.progress.rename(args.name)
        if args.lang is not None:
            context.progress.choose_language(args.lang)
        command = import_module(f"callcheck.commands.{args.action}" + "_" * iskeyword(args.action))
        return int(command.main(context))
