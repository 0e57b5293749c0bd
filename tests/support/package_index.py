"""Wheels made on the spot, and a loopback server that is their index or a proxy to it."""

import threading
import zipfile
from base64 import b64encode
from contextlib import contextmanager
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

LOGIN = "ada:s3cret"


def publish(folder, name, version, program=None):
    """A wheel, in an index's layout. `program` is a file for it to put in bin/."""
    (folder / name).mkdir(parents=True, exist_ok=True)
    stem = f"{name}-{version}"
    with zipfile.ZipFile(folder / name / f"{stem}-py3-none-any.whl", "w") as wheel:
        wheel.writestr(f"{name}.py", "")
        if program:
            wheel.write(program, f"{stem}.data/scripts/{program.name}")
        metadata = f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n"
        wheel.writestr(f"{stem}.dist-info/METADATA", metadata)
        tags = "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
        wheel.writestr(f"{stem}.dist-info/WHEEL", tags)
        wheel.writestr(f"{stem}.dist-info/RECORD", "".join(f"{n},,\n" for n in wheel.namelist()))


@contextmanager
def index(folder, tls=None):
    """Yield its host and port, and the paths asked for. It wants LOGIN, and /down/ is broken."""
    seen = []

    class Handler(SimpleHTTPRequestHandler):
        def send_head(self):
            seen.append(self.path)  # a proxy is asked for a whole address
            self.path = urlsplit(self.path).path
            logins = map(self.headers.get, ("Authorization", "Proxy-Authorization"))
            if self.path.startswith("/down/"):
                return self.send_error(503)
            if f"Basic {b64encode(LOGIN.encode()).decode()}" not in logins:
                return self.send_error(401)
            return super().send_head()

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), lambda *a: Handler(*a, directory=folder)) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield f"127.0.0.1:{server.server_port}", seen
        finally:
            server.shutdown()
