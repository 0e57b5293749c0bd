"""The project's tests are offline, whatever the terminal that started them was set up for."""

import os
import sys
from importlib.util import find_spec

os.environ.pop("CALLCHECK_LIVE", None)
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # or each command compiles the kit again
os.environ.pop("LC_ALL", None)
os.environ["LC_MESSAGES"] = "C"  # they expect English, unless they ask for Chinese
os.environ["OPENAI_API_KEY"] = "not-a-real-key"
os.environ["no_proxy"] = "127.0.0.1,localhost"


def refuse_other_hosts(event, args):
    """A test that looks up any host but this one fails."""
    if event == "socket.getaddrinfo" and args[0] not in (None, "127.0.0.1", "localhost", "::1"):
        raise AssertionError(f"a test tried to reach {args[0]}")


sys.addaudithook(refuse_other_hosts)

if not find_spec("hypothesis"):  # a learner's install leaves it out
    collect_ignore = [
        "board/test_properties.py",
        "kit/test_agent_properties.py",
        "kit/test_loops_agree.py",
        "kit/test_run_guarded.py",
    ]
