"""The built site, on a plain file server under a sub-path, in a Chromium that reaches no other."""

import shutil
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from tests.support.browser import CHROMIUM, PATIENCE, QUIET, awake

PREFIX = "/school/course/"
# A name of its own makes it an insecure origin, as a classroom's server is. No other name resolves.
HOST = "classroom.test"
ONLY_OURS = f"--host-resolver-rules=MAP {HOST} 127.0.0.1, MAP * ~NOTFOUND"


class Handler(SimpleHTTPRequestHandler):
    def translate_path(self, path):
        inside = path.startswith(PREFIX)
        return super().translate_path(path.removeprefix(PREFIX) if inside else "/not-ours")

    def copyfile(self, source, output):
        shutil.copyfileobj(source, output)
        self.server.sent.append((self.path, source.tell()))

    def log_message(self, *_):
        pass


@contextmanager
def serving(folder: Path):
    """The server's `sent` lists each file that it sent, with its size."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=folder)) as server:
        server.sent, server.address = [], f"http://{HOST}:{server.server_port}{PREFIX}"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


@contextmanager
def visitor(server):
    """A new browser profile. Whatever it asks of another host is an error."""
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=PATIENCE)
    with sync_playwright() as playwright:
        options = [*QUIET, ONLY_OURS, "--no-proxy-server"]
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=options)
        context = browser.new_context(
            base_url=server.address, viewport={"width": 1280, "height": 900}
        )
        context.set_default_timeout(PATIENCE)
        asked = []
        context.on("request", lambda request: asked.append(request.url))
        yield context
        browser.close()
    assert [x for x in asked if not x.startswith((server.address, "blob:", "data:"))] == []


def open_notebook(context, path):
    page = context.new_page()
    page.goto(f"lab/index.html?path={path}")
    return awake(page)


def python(page, code, seconds=300):
    """Run `code` in the notebook's kernel, and return what it printed."""
    return page.evaluate(
        """async ([code, seconds]) => {
            const kernel = jupyterapp.shell.currentWidget.sessionContext.session.kernel
            const future = kernel.requestExecute({code, store_history: false})
            let printed = ''
            future.onIOPub = ({content}) => { printed += content.text ?? '' }
            const {content} = await Promise.race([future.done, new Promise(
                (_, reject) => setTimeout(() => reject(new Error(printed)), seconds * 1000))])
            if (content.status != 'ok') throw new Error(printed + content.traceback.join('\\n'))
            return printed
        }""",
        [code, seconds],
    )
