"""The clauses that judge a learner's own tests, in every review and every incident.

Under plain `pytest` they judge the worked tests, in solution/tests/.
"""

import re
from dataclasses import replace

import pytest

from callcheck.cells.source import Source, as_cell
from callcheck.course import assignments
from callcheck.course.syllabus import by_id
from callcheck.grading import Failure
from callcheck.grading.attempts import Failed, explain, line_of
from callcheck.grading.grader import untouched
from callcheck.grading.loader import LoadError, read_source
from callcheck.grading.short_text import clip, show_error
from callcheck.words import say
from tests.answers import right_answers, source_of, wrong_answers
from tests.hidden.trials import Trial
from tests.hidden.versions import Version

# What pytest adds to a failed `assert`: where each value came from, and how to see more.
NOISE = re.compile(r"(?m)\n( *\+ +(where|and) .*|.*Use -v.*| *)$")


def pytest_generate_tests(metafunc):
    id = metafunc.config.getoption("--lesson")
    cases = [
        pytest.param(each, place, marks=pytest.mark.clause(clause), id=f"{each.module}-{clause}")
        for each in ([by_id(id)] if id else assignments())
        for place, clause in enumerate(filter(each.is_about_tests, each.contract.clauses))
    ]
    metafunc.parametrize(("assignment", "place"), cases)


def test_the_learners_tests(assignment, place, request, tmp_path):
    source = request.config.getoption("--source") or assignment.solution
    lesson = getattr(assignment, "of", assignment)
    if assignment.kind == "incident":
        [source] = assignment.beside(source).values()
    allowed = [*assignment.packages, "pytest", assignment.cases]
    trial = Trial(lesson, source, allowed, tmp_path)
    if assignment.kind == "survey":
        survey(trial, assignment, place)
    elif place == 0:
        accept_right_code(trial, [*right_versions(assignment)])
    else:
        catch(trial, next(right_versions(assignment)), *faulty_version(assignment, place))


def right_versions(assignment):
    """An incident's own solution may not be read during a check, so its two other mends serve."""
    lesson = getattr(assignment, "of", assignment)
    if assignment.kind != "incident":
        yield Version((lesson.solution.read_text("utf-8"),))
        yield from (Version((source_of(lesson, x),), liberty=x) for x in assignment.liberties)
    yield from (Version((source,)) for source in right_answers(lesson).values())


def faulty_version(assignment, place):
    """The version, and what to say if no test fails on it."""
    if assignment.kind == "incident":
        original = (assignment.blank_starter.read_text("utf-8"),)
        return Version(original, say("review.on_original")), Failure(problem=say("review.unshown"))
    fault = assignment.faults[place - 1]
    sources = (assignment.of.solution.read_text("utf-8"), fault.code)
    missed = Failure(problem=say("review.missed"))
    return Version(sources, say("review.on_proposed", function=fault.label)), missed


def accept_right_code(trial, versions):
    results = trial.on(versions)
    if not results[0]:
        raise Failed(Failure(problem=say("review.no_tests")))
    for version, endings in zip(versions, results, strict=True):
        for test, ending in endings.items():
            if ending.error:
                why = allowance(trial.lesson, version, ending, first=version is versions[0])
                raise Failed(failure_of(ending.error, f"{say('review.rejects', test=test)} {why}"))


def allowance(lesson, version, ending, first):
    """Which clause allows what the right code did."""
    clauses = lesson.contract.clauses
    if liberty := version.liberty:
        clause = clauses[liberty["clause"]]
        rule = re.sub(r"\n+(?! *- ) *", " ", clause.text.replace("`", ""))
        return say("review.liberty", differs=liberty["differs"], id=clause.id, rule=rule)
    if lesson.kind == "incident":
        return say("review.mended" if first else "review.mended_otherwise")
    written = [name for name in ending.called if lesson.steps_of(name)]
    if not written:
        return say("review.before_any_call")
    own = lesson.clauses_about(written[0])
    listed = "\n".join(f"{id} {clauses[id].title}" for id in own)
    return say("review.reference" if first else "review.unlike", function=written[0], list=listed)


def failure_of(error, problem):
    if isinstance(error, pytest.FixtureLookupError):
        return Failure(problem=say("review.no_fixture", name=error.argname))
    if unusual := explain(error):
        return Failure(problem=unusual[0], line=line_of(error), unwritten=unusual[1])
    said = str(error) if type(error) is AssertionError else show_error(error)
    return Failure(problem=problem, got=clip(NOISE.sub("", said), 600), line=line_of(error))


def catch(trial, right, faulty, missed):
    """A test that fails on right code too has shown nothing."""
    good, bad = trial.on([right, faulty])
    if not any(bad[test].error and not good[test].error for test in good.keys() & bad.keys()):
        raise Failed(missed)


def survey(trial, review, place):
    """The review has passed, so every test is known to pass on right code."""
    lesson = review.of
    if place < len(review.natural):
        source = source_of(lesson, wrong_answers(lesson)[review.natural[place]])
        if any(ending.error for ending in trial.on([Version((source,))])[0].values()):
            return
        raise Failed(Failure(got=changed(lesson.solution.read_text("utf-8"), source, lesson)))
    if untouched(lesson, lesson.starter):
        raise Failed(Failure(unwritten=True))
    try:
        [endings] = trial.on([Version((read_source(lesson.starter),))])
    except LoadError as error:
        raise Failed(Failure(problem=str(error))) from None
    for test, ending in endings.items():
        if ending.error:
            failure = failure_of(ending.error, say("review.fails_on_own", test=test))
            raise Failed(replace(failure, unwritten=isinstance(ending.error, NotImplementedError)))


def changed(before, after, lesson):
    """The functions that differ. For a helper, the exercise's function that uses it comes too."""
    old, new = Source(before), Source(after)
    pieces = [
        x for name, x in new.named.items() if x.text != getattr(old.named.get(name), "text", "")
    ]
    written = [new.named[name] for name in lesson.recipe.blanks]
    if not any(piece in written for piece in pieces):
        pieces += [x for x in written if any(y in new.needed_by([x]) for y in pieces)][:1]
    return as_cell(pieces)
