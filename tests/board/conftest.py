"""The board's tests use it over HTTP: two processes, on SQLite and then on PostgreSQL."""

import os
from contextlib import ExitStack

import pytest

from tests.support.boards import running, write_roster
from tests.support.fixtures import course, site  # noqa: F401
from tests.support.people import BusyClass
from tests.support.postgresql import cluster, programs


@pytest.fixture(scope="session")
def postgresql():
    if not programs() and not os.environ.get("CALLCHECK_NEED_BOARD"):
        pytest.skip("PostgreSQL isn't installed")
    with cluster() as new_database:
        yield new_database


@pytest.fixture(scope="session", params=["sqlite", "postgresql"])
def new_database(request):
    """Each call gives the URL of an empty database. For SQLite there is none."""
    return request.getfixturevalue("postgresql") if request.param == "postgresql" else str


@pytest.fixture(scope="session")
def board(new_database, tmp_path_factory):
    """One class for most tests. Each takes learners that no other has used."""
    place, database = tmp_path_factory.mktemp("class"), new_database()
    roster = write_roster(place / "roster.csv", 120)
    with roster.open("a", encoding="utf-8") as file:
        file.write("twin1,Wei Wang\ntwin2,Wei Wang\nmarkup,=<b>李</b>\n")
    with ExitStack() as stack:
        servers = [
            stack.enter_context(running(place / "board", "--roster", roster, database=database))
            for _ in range(2)
        ]
        yield BusyClass(place / "board", *(server.address for server in servers), database=database)
        assert [x for x in servers if "Traceback" in x.log.read_text("utf-8")] == []
