"""Opens the page in Chromium and the graph in Graphviz. Usage: viewers.py TIRCSE SCRATCH_FOLDER"""

import base64
import fcntl
import json
import os
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

ROOT = Path(__file__).resolve().parents[2]
MARKUP = "</script><img src=x onerror=window.ran=1><!--&lt;\\N"
AWKWARD = f"""from tvm.script import tirx as T
@T.prim_func
def f(A: T.Buffer((64,), "int32"), n: T.int32):
    for i in range(8):
        # {MARKUP}
        A[i] = T.call_pure_extern("int32", {json.dumps(MARKUP)}, n)
    T.call_extern("int32", {json.dumps(MARKUP)})
"""


class Browser:
    """Chromium, driven through its DevTools protocol on a pair of pipes."""

    def __init__(self, profile):
        (theirs_in, self.commands), (self.replies, theirs_out) = os.pipe(), os.pipe()

        def connect():
            ends = [fcntl.fcntl(end, fcntl.F_DUPFD, 10) for end in (theirs_in, theirs_out)]
            os.dup2(ends[0], 3)
            os.dup2(ends[1], 4)

        flags = ["--headless", "--no-sandbox", "--disable-gpu", "--disable-dev-shm-usage"]
        offline = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"]
        self.process = subprocess.Popen(
            ["chromium", *flags, *offline, "--remote-debugging-pipe", f"--user-data-dir={profile}"],
            preexec_fn=connect,
            close_fds=False,
            stderr=subprocess.DEVNULL,
        )
        os.close(theirs_in)
        os.close(theirs_out)
        self.unread, self.events, self.session = b"", [], {}
        target = self.send("Target.createTarget", url="about:blank")
        self.session = self.send("Target.attachToTarget", **target, flatten=True)
        for domain in ("Page", "Runtime", "Network"):
            self.send(f"{domain}.enable")

    def receive(self):
        while b"\0" not in self.unread:
            more = os.read(self.replies, 1 << 20)
            assert more, "Chromium has gone"
            self.unread += more
        message, self.unread = self.unread.split(b"\0", 1)
        return json.loads(message)

    def send(self, method, **params):
        command = {"id": 1, "method": method, "params": params, **self.session}
        os.write(self.commands, json.dumps(command).encode() + b"\0")
        while "id" not in (message := self.receive()):
            self.events.append(message)
        assert "error" not in message, message
        return message["result"]

    def seen(self, method):
        return [event["params"] for event in self.events if event["method"] == method]

    def open(self, page, width=1280, height=720):
        size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self.send("Emulation.setDeviceMetricsOverride", **size)
        self.events.clear()
        self.send("Page.navigate", url=page.as_uri())
        while not self.seen("Page.loadEventFired"):
            self.events.append(self.receive())

    def value(self, code):
        reply = self.send("Runtime.evaluate", expression=code, returnByValue=True)
        assert "exceptionDetails" not in reply, reply
        return reply["result"].get("value")

    def each(self, selector, code="e.textContent"):
        return self.value(
            f"[...document.querySelectorAll({json.dumps(selector)})].map(e => {code})"
        )

    def point_at(self, selector, text="", click=False):
        index = [text in row for row in self.each(selector)].index(True)
        x, y = self.value(
            f"e = document.querySelectorAll({json.dumps(selector)})[{index}];"
            "e.scrollIntoView({block: 'nearest'}); "
            "r = e.getBoundingClientRect(); [r.x + 9, r.y + 9]"
        )
        self.send("Input.dispatchMouseEvent", type="mouseMoved", x=x, y=y)
        for kind in ("mousePressed", "mouseReleased") if click else ():
            self.send("Input.dispatchMouseEvent", type=kind, x=x, y=y, button="left", clickCount=1)

    def photograph(self, path):
        path.write_bytes(base64.b64decode(self.send("Page.captureScreenshot")["data"]))

    def close(self):
        self.process.terminate()
        self.process.wait()


def tircse(*arguments, text=None):
    command = [sys.argv[1], *arguments]
    return subprocess.run(command, input=text, capture_output=True, text=True, check=True).stdout


def open_report(browser, source):
    page = Path(sys.argv[2], "page.html").resolve()
    page.write_text(tircse("analyze", "-", "--html", text=source), encoding="utf-8")
    browser.open(page)
    assert [r["request"]["url"] for r in browser.seen("Network.requestWillBeSent")] == [
        page.as_uri()
    ]


def check_listings(browser, source):
    optimized = [line.strip() for line in tircse("opt", "-", text=source).splitlines()]
    rows = browser.each(".after p")
    assert len(rows) > 20
    assert rows == optimized[-len(rows) :]
    left, right = browser.each(".code", "e.getBoundingClientRect().toJSON()")
    assert left["right"] <= right["left"]
    assert left["top"] == right["top"]
    colours = browser.each(
        ".before p[data-line]", "[e.dataset.line, getComputedStyle(e).background]"
    )
    opacity = {int(line): float(colour.split(")")[0].split()[-1]) for line, colour in colours}
    assert opacity[12] > opacity[11] > opacity[9] > opacity[8] == 0


def check_pointing(browser):
    browser.point_at(".after p", "= f * 72")
    assert browser.each(".before .lit", "e.dataset.line") == ["12"]
    assert browser.each(".before mark") == ["f * 72"]
    browser.point_at(".after p", "= f * 784")
    assert browser.each(".before .lit", "e.dataset.line") == ["9", "12"]
    assert browser.each(".before mark") == ["f * 784"] * 3
    browser.point_at("h1")
    assert browser.each(".lit, mark") == []
    browser.point_at(".advice tr", "= y * 28", click=True)
    browser.point_at("h1")
    assert browser.each(".before mark") == ["y * 28"] * 3
    assert browser.each(".after .chosen")[0].endswith("= y * 28")
    assert not browser.seen("Runtime.exceptionThrown")


def check_markup_stays_text(browser):
    open_report(browser, AWKWARD)
    browser.point_at(".after p[data-let]")
    assert browser.value("[window.ran, document.images.length, document.scripts.length]") == [
        None,
        0,
        1,
    ]
    assert f"# {MARKUP}" in browser.each(".before p")
    assert json.dumps(MARKUP) in browser.each(".advice tr")[0]
    assert json.dumps(MARKUP) in browser.each(".before mark")[0]
    assert not browser.seen("Runtime.exceptionThrown")


def check_graph():
    graph = tircse("analyze", "-", "--dot", text=AWKWARD)
    svg = subprocess.run(["dot", "-Tsvg"], input=graph, capture_output=True, text=True, check=True)
    labels = [e.text for e in ElementTree.fromstring(svg.stdout).findall(".//{*}text")]
    assert any('"</script><img src=x' in label for label in labels), labels
    assert "#c92a2a" in svg.stdout
    assert not svg.stderr


def check_json():
    facts = tircse("analyze", "-", "--json", text=AWKWARD)
    [function] = json.loads(facts)["functions"]
    assert "</script" not in facts
    assert json.dumps(MARKUP) in function["recommendations"][0]["expression"]


def main():
    browser = Browser(Path(sys.argv[2], "profile"))
    try:
        source = (ROOT / "examples/conv2d.py").read_text(encoding="utf-8")
        open_report(browser, source)
        check_listings(browser, source)
        check_pointing(browser)
        check_markup_stays_text(browser)
    finally:
        browser.close()
    check_graph()
    check_json()
    print("the page works in Chromium, and the graph in Graphviz")


if __name__ == "__main__":
    main()
