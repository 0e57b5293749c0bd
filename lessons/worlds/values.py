"""Generated values with the awkward corners that real data has."""

import json
from collections.abc import Iterator
from random import Random
from typing import Any

WORDS = [
    *("pay", "rent", "call", "Ada", "fix", "the", "door", "plan", "trip", "order", "late"),
    *("café", "发票", "заказ", "طلب", "🙂", "`ls`", "```", '"hi"', "it's", "a\\b", "{x}", "<b>"),
]


def sizes(largest: int = 5, each: int = 6) -> Iterator[int]:
    """1, 1, …, 2, 2, …: cases grow, so the first one to fail is a small one."""
    return (size for size in range(1, largest + 1) for _ in range(each))


def afresh(value: Any) -> Any:
    """An equal value made of new objects, strings too, so that `is` can't pass for `==`."""
    return json.loads(json.dumps(value))


def phrase(rng: Random) -> str:
    return " ".join(rng.choices(WORDS, k=rng.randint(1, 2)))


def distinct_ids(rng: Random, count: int) -> list[str]:
    """Ids in no order, where one may be the start of another or differ from it only in case."""
    stem, number = rng.choice(["t", "job-", "k_", "任务a"]), rng.randint(1, 9)
    numbers = [number, *range(number * 10, number * 10 + count)]
    return rng.sample([f"{s}{n}" for s in (stem, stem.upper()) for n in numbers], count)


def json_value(rng: Random, depth: int) -> Any:
    """Any JSON value, nested at most `depth` deep."""
    shape = rng.choice(["plain", "list", "dict"]) if depth else "plain"
    if shape == "list":
        return [json_value(rng, depth - 1) for _ in range(rng.randint(0, 2))]
    if shape == "dict":
        return {key: json_value(rng, depth - 1) for key in rng.sample("abc", rng.randint(0, 2))}
    return rng.choice([None, True, False, 0, 1, 1.0, 2.5, rng.randint(2, 999), "", phrase(rng)])
