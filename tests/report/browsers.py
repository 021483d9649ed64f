"""Opens a report, alone in a folder, in Chromium or Firefox."""

import json
import shutil
import subprocess
from contextlib import contextmanager

import pytest
from playwright.sync_api import sync_playwright


@contextmanager
def chromium():
    if not (program := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("needs Chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@contextmanager
def opened(browser, report, folder, width=1280):
    """The page must stay silent and ask for nothing."""
    address = shutil.copy(report, folder / "report.html").as_uri()
    page = browser.new_page(viewport={"width": width, "height": 800}, has_touch=width < 500)
    complaints, requests = [], []
    page.on("console", complaints.append)
    page.on("pageerror", complaints.append)
    page.on("request", lambda each: requests.append(each.url))
    page.goto(address)
    page.wait_for_selector("#nodes[aria-busy=false]")
    yield page
    page.close()
    assert complaints == []
    assert {url for url in requests if not url.startswith(("data:", "blob:"))} == {address}


class Firefox:
    """Speaks WebDriver BiDi, since Playwright needs commands that Debian's Firefox lacks."""

    def __init__(self, socket):
        self.socket, self.logged = socket, []
        self.call("session.new", capabilities={})
        self.context = self.call("browsingContext.create", type="tab")["context"]
        self.call("session.subscribe", events=["log.entryAdded"], contexts=[self.context])

    def call(self, method, **parameters):
        self.socket.send(json.dumps({"id": 1, "method": method, "params": parameters}))
        while (message := json.loads(self.socket.recv(120)))["type"] == "event":
            self.logged.append(message["params"]["text"])
        assert message["type"] == "success", message
        return message["result"]

    def open(self, report):
        self.call("browsingContext.navigate", context=self.context, url=report.as_uri(), wait="complete")
        self.evaluate("while (byId('nodes').ariaBusy !== 'false') await new Promise(requestAnimationFrame); return 0")

    def evaluate(self, statements):
        expression, target = f"(async () => {{ {statements} }})().then(JSON.stringify)", {"context": self.context}
        found = self.call("script.evaluate", expression=expression, target=target, awaitPromise=True)
        assert found["type"] == "success", found
        return json.loads(found["result"].get("value", "null"))

    def type(self, text):
        keys = [{"type": kind, "value": key} for key in text.replace("\n", "\ue007") for kind in ("keyDown", "keyUp")]
        self.call("input.performActions", context=self.context, actions=[{"type": "key", "id": "k", "actions": keys}])


@contextmanager
def firefox(profile):
    if not (program := shutil.which("firefox-esr")):
        pytest.skip("needs Debian's Firefox")
    connect = pytest.importorskip("websockets.sync.client").connect
    profile.mkdir(exist_ok=True)
    command = [program, "--headless", "--no-remote", "--profile", profile, "--remote-debugging-port", "0"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as process:
        try:
            address = next(line.split()[-1] for line in process.stderr if "BiDi listening on" in line)
            with connect(f"{address}/session", max_size=None, proxy=None) as socket:
                yield Firefox(socket)
        finally:
            process.terminate()
