import pytest

from callcheck.grading import Grader
from tests.support.copies import Copy
from tests.support.editions import Lab, Site, needs_browser, needs_site
from tests.support.fixtures import course, site  # noqa: F401
from tests.support.site import serving
from tools.copies import fresh_copy


@pytest.fixture
def solved_course(tmp_path):
    return Copy(fresh_copy(tmp_path / "solved course 课程", solved=True))


@pytest.fixture(scope="session")
def grader():
    with Grader(warm=True) as grader:
        yield grader


@pytest.fixture(scope="session")
def server(site):  # noqa: F811
    with serving(site) as server:
        yield server


@pytest.fixture(
    params=[pytest.param("lab", marks=needs_browser), pytest.param("site", marks=needs_site)]
)
def edition(request):
    kind, needs = (Lab, "course") if request.param == "lab" else (Site, "server")
    with kind(request.getfixturevalue(needs)) as edition:
        yield edition
