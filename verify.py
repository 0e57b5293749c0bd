"""Callcheck's one command. `python verify.py --help` lists what it does."""

import sys

if __name__ == "__main__":
    # Nothing above this check may use syntax that an old Python can't read.
    if sys.version_info[:2] < (3, 11):
        problem = (
            "Callcheck needs Python 3.11 or newer, and this is Python %d.%d. Install a newer one "
            "from https://www.python.org/downloads/ and run the command with that."
        ) % sys.version_info[:2]
        if "--json" in sys.argv:
            print('{"format": 1, "course": "callcheck", "error": "%s"}' % problem)
        sys.stderr.write(problem + "\n")
        sys.exit(2)

    import os

    # This folder is on the path only to find the kit, so that the kit can start, and say what is
    # wrong, even if the learner has put a json.py here.
    here = os.path.dirname(os.path.realpath(__file__))
    sys.path[:] = [entry for entry in sys.path if os.path.realpath(entry) != here]
    __import__("pathlib")
    sys.path.insert(0, here)
    __import__("callcheck")
    del sys.path[0]
    from callcheck.setup.bootstrap import main

    sys.exit(main(sys.argv[1:]))
