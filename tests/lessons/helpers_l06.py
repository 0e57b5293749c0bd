"""What lesson 6's example tests and hidden tests are built from."""

from callcheck.grading import attempt
from callcheck.grading.short_text import show
from lessons.worlds.streams import fragment

CALL = fragment("{}", index=0, id="a", name="add")


class Arriving:
    """Like a real stream, it can be read once. It notes how far it had got when text was shown."""

    def __init__(self, parts):
        self.parts, self.read, self.shown = parts, 0, []

    def __iter__(self):
        return self

    def __next__(self):
        if self.read == len(self.parts):
            raise StopIteration
        self.read += 1
        return self.parts[self.read - 1]

    def __repr__(self):
        return f"iter({show(self.parts)})"

    def on_text(self, piece):
        self.shown.append((self.read, piece))


def said(content=None, **more):
    return {"role": "assistant", "content": content, **more}


def event(kind, **fields):
    return {"type": f"response.{kind}", **fields}


def done(item, index=0):
    return event("output_item.done", output_index=index, item=item)


def completed(*output):
    return event("completed", response={"status": "completed", "output": list(output)})


def expect_shown(function, parts, result, expected):
    """`expected` pairs each piece of text with the number of the chunk or event that holds it."""
    source = Arriving(parts)
    call = attempt(function, source, source.on_text)
    call.returns(result)
    call.expect_equal([text for _, text in source.shown], [text for _, text in expected], "shown")
    call.expect_equal(source.shown, expected, "in_time")


def expect_error(code, function, parts, reason, partial=None):
    call = attempt(function, Arriving(parts))
    error = call.raises(code.StreamError)
    call.expect_equal(error.reason, reason, "reason")
    if partial:
        call.expect_equal(error.partial, partial, "partial")
