"""A real PostgreSQL, in a temporary folder and on loopback."""

import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path


def programs():
    """Debian keeps them off the PATH."""
    found = [shutil.which("initdb"), *sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))]
    return next((Path(each).resolve().parent for each in found if each), None)


@contextmanager
def cluster():
    user = "postgres" if hasattr(os, "geteuid") and os.geteuid() == 0 else None  # it won't be root
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    with tempfile.TemporaryDirectory() as folder:

        def run(program, *arguments):
            subprocess.run([programs() / program, *arguments], check=True, user=user, cwd=folder)

        def new_database():
            name = f"class_{os.urandom(4).hex()}"
            run("createdb", "-h", "127.0.0.1", "-p", str(port), "-U", "board", name)
            return f"postgresql://board@127.0.0.1:{port}/{name}"

        if user:
            shutil.chown(folder, user)
        run("initdb", "-D", "data", "-U", "board", "-A", "trust", "-E", "UTF8", "--no-sync")
        options = f"-p {port} -c listen_addresses=127.0.0.1 -c unix_socket_directories="
        run("pg_ctl", "-D", "data", "-l", "log", "-o", options, "--wait", "start")
        try:
            yield new_database
        finally:
            run("pg_ctl", "-D", "data", "-m", "immediate", "stop")
