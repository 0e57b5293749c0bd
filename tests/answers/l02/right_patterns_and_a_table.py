"""Unwraps with regular expressions, keeps its rules in a table, and reports every fault at once."""

import re


def no_repeats(pairs):
    if len(dict(pairs)) < len(pairs):
        raise ValueError("a repeated key")
    return dict(pairs)


def unwrap(raw):
    text = re.sub(r"\A\s*<think>.*?</think>", "", raw, count=1, flags=re.DOTALL).strip()
    fenced = re.fullmatch(r"```(?:json)?[ \t\r]*\n(.*)```", text, flags=re.DOTALL)
    return fenced[1].strip() if fenced else text


def parse_triage(raw, categories):
    rules = {
        "needs_human": (bool, lambda _: True, "True/False"),
        "summary": (str, lambda text: 0 < len(text.strip()) < 121, "not blank, 120 at most"),
        "priority": (int, range(1, 5).__contains__, "1, 2, 3, 4"),
        "category": (str, set(categories).__contains__, " | ".join(categories)),
    }
    try:
        found = dict(strict_loads(unwrap(raw)).items())
    except (TypeError, ValueError, AttributeError):
        raise ContractError("Send a JSON object and nothing else.") from None
    faults = [f"Add or remove {name}." for name in found.keys() ^ rules.keys()]
    for name in found.keys() & rules.keys():
        kind, fits, allowed = rules[name]
        if type(found[name]) is not kind or not fits(found[name]):
            came = "That" if name == "summary" else json.dumps(found[name])
            faults.append(f"{came} won't do for {name} ({allowed}).")
    if faults:
        raise ContractError(" ".join(faults))
    found["summary"] = found["summary"].strip()
    return found
