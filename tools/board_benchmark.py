"""Have made-up classes submit every code to a board on loopback, and check that none is lost.

python -m tools.board_benchmark 500 5000
python -m tools.board_benchmark 500 --processes 2 --database postgresql://127.0.0.1/empty

Each learner sends all their codes in one request, on a new connection, as --submit does. The
board is then killed and started again, and each learner's claims are read back. The made-up
learners stay in a database that you name, so give it one of its own.
"""

import json
import os
import statistics
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from dataclasses import dataclass
from http.client import HTTPConnection
from itertools import cycle, repeat
from pathlib import Path

from tests.support.boards import every_claim, invitations, running
from tools.command import parser_for


@dataclass
class Figures:
    claims: int
    lost: int
    seconds: float
    median_ms: float
    p95_ms: float


def call(address: str, token: str, body: bytes | None) -> tuple[bytes, float]:
    """A plain client, since it shares the machine with the board."""
    method, route = ("POST", "/api/claims") if body else ("GET", "/api/me")
    started = time.perf_counter()
    with closing(HTTPConnection(address.removeprefix("http://"), timeout=120)) as connection:
        connection.request(method, route, body, {"Authorization": f"Bearer {token}"})
        reply = connection.getresponse()
        data = reply.read()
    if reply.status != 200:
        raise RuntimeError(f"{route} gave {reply.status}: {data!r}")
    return data, time.perf_counter() - started


def measure(size: int, clients: int = 50, processes: int = 1, database: str = "") -> Figures:
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(clients) as pool:
        folder, roster, run = Path(scratch, "board"), Path(scratch, "roster.csv"), os.urandom(4)
        rows = (f"x{run.hex()}-{number},Learner {number}\n" for number in range(size))
        roster.write_text("id,name\n" + "".join(rows), "utf-8")
        with ExitStack() as stack:
            addresses = [
                stack.enter_context(running(folder, "--roster", roster, database=database)).address
                for _ in range(processes)
            ]
            people = invitations(folder)
            tokens = [each["token"] for each in people]
            sent = [every_claim(each["name"]) for each in people]
            bodies = [json.dumps({"claims": claims}).encode() for claims in sent]
            started = time.perf_counter()
            times = [took * 1000 for _, took in pool.map(call, cycle(addresses), tokens, bodies)]
            seconds = time.perf_counter() - started
        with running(folder, database=database) as server:
            replies = pool.map(call, repeat(server.address), tokens, repeat(None))
            kept = sum(len(json.loads(data)["claims"]) for data, _ in replies)
    total, p95 = sum(map(len, sent)), statistics.quantiles(times, n=20)[-1]
    return Figures(total, total - kept, seconds, statistics.median(times), p95)


def main() -> int:
    parser = parser_for(__doc__)
    parser.add_argument("sizes", type=int, nargs="+")
    parser.add_argument("--clients", type=int, default=50)
    parser.add_argument("--processes", type=int, default=1)
    parser.add_argument("--database", default="", metavar="URL")
    args = parser.parse_args()
    print("| Learners | Claims | Lost | Time | Median | 95th percentile |\n" + "|---" * 6 + "|")
    lost = 0
    for size in args.sizes:
        x = measure(size, args.clients, args.processes, args.database)
        times = f"{x.seconds:.1f} s | {x.median_ms:.0f} ms | {x.p95_ms:.0f} ms"
        print(f"| {size:,} | {x.claims:,} | {x.lost} | {times} |", flush=True)
        lost += x.lost
    return int(lost != 0)


if __name__ == "__main__":
    sys.exit(main())
