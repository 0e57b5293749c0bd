"""Measure the library's search: its recall, and its time on some documents and ten times as many.

Recall is the share of a question's right pages that are among its first 1 or 5 passages, averaged
over the held-out questions of lessons/worlds/handbook_questions.toml. Each is searched for as it
is written. The baselines are FTS5 on the same chunks, with any word of the query, and the
tokenizer that is named; `trigram` is asked for each three characters of a Chinese run, and the last
baseline for each single one.

Times are this process's CPU seconds, at the best of the rounds, on a file. A document is six
sentences drawn from the shop's pages, in English or Chinese by turns, so a query matches a large
share of them. The baseline is one bare FTS5 table with the same chunks, words and queries: it is
handed them ready cut, knows nothing of readers, and ranks over its whole index, where the library
ranks each reader's matches afresh. It exits 1 if ten times the documents take
over 15 times as long to index, or to replace.
"""

import sqlite3
import time
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from pathlib import Path
from random import Random

from lessons.worlds.handbook import ADA, PAGES, QUESTIONS
from solution.documents import Document, Documents
from solution.l25_search import CHUNK, chunks_of, match_for, publish, search
from solution.prose import for_the_index, is_chinese, paragraphs_in, sentences_in, words_in
from solution.recall_rate import recall
from tools.benchmark.figures import (
    at_least,
    best_of,
    print_growth,
    print_heading,
    print_row,
    stopwatch,
)

HELD_OUT = QUESTIONS["held_out"]
INDEX, REPLACE = "Index them all", "Replace them all"
BEST = "SELECT source FROM bare WHERE bare MATCH ? ORDER BY rank LIMIT ?"


def bare_table(path: str | Path, tokenizer: str, rows: list[tuple[str, str]]) -> sqlite3.Connection:
    db = sqlite3.connect(path)
    db.execute(f"CREATE VIRTUAL TABLE bare USING fts5(source UNINDEXED, x, tokenize='{tokenizer}')")
    with db:
        db.executemany("INSERT INTO bare VALUES (?, ?)", rows)
    return db


def bare_find(db: sqlite3.Connection, width: int, most: int, question: str) -> list[str]:
    terms = []
    for word in words_in(question):
        starts = range(len(word) - width + 1) if width and is_chinese(word) else []
        terms += [word[n : n + width] for n in starts] or [word]
    expression = " OR ".join(f'"{term}"' for term in dict.fromkeys(terms))
    return [source for (source,) in db.execute(BEST, [expression, most])]


def our_find(documents: Documents, most: int, question: str) -> list[str]:
    return [each["source"] for each in search(documents, ADA, question, 1, most)["passages"]]


def print_recall() -> None:
    def row(name: str, find: Callable[[int, str], list[str]]) -> None:
        rates = (recall(x, partial(find, most)) for x in HELD_OUT.values() for most in (1, 5))
        print_row(name, *(f"{rate:.2f}" for rate in rates))

    sets = [f"{language}, {len(labels)} questions" for language, labels in HELD_OUT.items()]
    print_heading("Recall", *(f"{name}, first {most}" for name in sets for most in (1, 5)))
    chunks = [x for page in PAGES.values() if not page.team for x in chunks_of(page, CHUNK)]
    rows = [(each.source, f"{each.title} {each.text}") for each in chunks]
    for tokenizer, width in {"unicode61": 0, "porter": 0, "trigram": 3}.items():
        with closing(bare_table(":memory:", tokenizer, rows)) as db:
            row(f"Baseline: `{tokenizer}`", partial(bare_find, db, width))
    spaced = [(source, for_the_index(text)) for source, text in rows]
    with closing(bare_table(":memory:", "porter", spaced)) as db:
        row("Baseline: `porter`, by single characters", partial(bare_find, db, 1))
    with Documents(":memory:") as documents:
        publish(documents, PAGES.values())
        row("The library", partial(our_find, documents))


def made_up(count: int) -> Iterator[Document]:
    pools: list[list[str]] = [[], []]
    for source, page in PAGES.items():
        for paragraph in paragraphs_in(page.text):
            pools[source.startswith("zh/")] += map(str.strip, sentences_in(paragraph, CHUNK))
    rng = Random(0)
    for n in range(count):
        text = "\n\n".join(" ".join(rng.sample(pools[n % 2], 3)) for _ in range(2))
        yield Document(f"page/{n}", f"Page {n}", text, team=None if n % 5 else "staff")


def timed(job: Callable[[], object]) -> float:
    elapsed = stopwatch(time.process_time)
    job()
    return elapsed()


def one_round(count: int, folder: Path) -> Iterator[tuple[str, float]]:
    pages = list(made_up(count))
    questions = [question for labels in QUESTIONS["working"].values() for question in labels]
    chunks = [chunk for page in pages for chunk in chunks_of(page, CHUNK)]
    rows = [(each.source, for_the_index(f"{each.title} {each.text}")) for each in chunks]

    def each_search(find: Callable[[str], list[str]]) -> float:
        if sum(len(find(question)) == 5 for question in questions) < len(questions) / 2:
            raise RuntimeError("the search didn't do its work")
        return timed(lambda: [*map(find, questions)]) / len(questions)

    yield (
        "Baseline: index them all",
        timed(lambda: bare_table(folder / "b", "porter", rows).close()),
    )
    with closing(sqlite3.connect(folder / "b")) as db:
        yield "Baseline: one search", each_search(lambda x: [*db.execute(BEST, [match_for(x), 5])])
    with Documents(folder / "documents.db") as documents:
        yield INDEX, timed(lambda: publish(documents, pages))
        yield "One search", each_search(partial(our_find, documents, 5))
        yield REPLACE, timed(lambda: publish(documents, pages))
        elapsed = stopwatch(time.process_time)
        for page in pages[:100]:
            publish(documents, [page])
        yield "Replace one, and commit", elapsed() / 100


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("--documents", type=at_least(100), default=1000, help="in the smaller set")
    parser.add_argument("--rounds", type=at_least(1), default=3)


def run(args: Namespace) -> str | None:
    print_recall()
    counts = args.documents, 10 * args.documents
    few, many = (best_of(args.rounds, partial(one_round, count)) for count in counts)
    print()
    print_heading("Time", *(f"{count:,} documents" for count in counts), "Times as long")
    return print_growth(few, many, lambda x: f"{1000 * x:,.1f} ms", held=[INDEX, REPLACE])
