"""The function that result.jsonl was saved from. The result holds a hash of this file."""

from solution import Run


def answer(text):
    messages = [{"role": "user", "content": text}]
    if not text:
        return Run(messages, "provider_error", detail="no connection")
    return Run(messages, "answered", text.upper(), steps=1, tokens=10)
