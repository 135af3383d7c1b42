"""Play a move, solve a puzzle and use the text box in Firefox and in WebKit.

`make test-browsers` runs this. It needs Debian's firefox-esr, webkit2gtk-driver and xvfb.
"""

import http.client
import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
from contextlib import closing, contextmanager, suppress
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent))

from browsing import SAMPLE_GAMES, WIN_IN_THREE, serving
from support import PATIENCE, wait_until

from tablebase import build

PACKAGES = {"firefox-esr": "firefox-esr", "WebKitWebDriver": "webkit2gtk-driver", "Xvfb": "xvfb"}
CONTROL, SHIFT, ENTER, TAB = "\ue009\ue008\ue007\ue004"  # WebDriver's codes for these keys
# Firefox's automation mode turns off its updates and telemetry. These stop the remaining requests.
FIREFOX_SETTINGS = {
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "network.dns.disabled": True,
    "services.settings.server": "data:,",
}


@contextmanager
def running(command, **options):
    with subprocess.Popen(command, stderr=subprocess.DEVNULL, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


@contextmanager
def virtual_screen():
    """Give the environment for a program that needs a screen."""
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1280x1024x24", "-nolisten", "tcp"]
    with running(command, stdout=subprocess.PIPE, text=True) as xvfb:
        display = f":{xvfb.stdout.readline().strip()}"
        yield os.environ | {"DISPLAY": display, "GDK_BACKEND": "x11", "MOZ_ENABLE_WAYLAND": "0"}


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def connect(port):
    """Connect to a program that we have just started, as soon as it listens."""

    def is_listening():
        with suppress(ConnectionRefusedError), socket.create_connection(("127.0.0.1", port)):
            return True

    wait_until(is_listening)
    return socket.create_connection(("127.0.0.1", port), PATIENCE)


# Each browser gives a function that takes a WebDriver command's name and its parameters.


@contextmanager
def firefox(folder, environment):
    """Debian 12 has no geckodriver, so this speaks Marionette, the protocol that it would use."""
    port = free_port()
    settings = FIREFOX_SETTINGS | {"marionette.port": port}
    lines = [f'user_pref("{name}", {json.dumps(value)});\n' for name, value in settings.items()]
    (folder / "user.js").write_text("".join(lines))
    command = ["firefox-esr", "--marionette", "--no-remote", "--profile", folder]
    with (
        running(command, env=environment, stdout=subprocess.DEVNULL),
        connect(port) as connection,
        connection.makefile("rb") as stream,
    ):

        def receive():
            length = b"".join(iter(lambda: stream.read(1) or b":", b":"))
            return json.loads(stream.read(int(length)))

        def send(name, **parameters):
            message = json.dumps([0, 1, f"WebDriver:{name}", parameters]).encode()
            connection.sendall(b"%d:%s" % (len(message), message))
            *_, error, result = receive()
            assert not error, error
            return result.get("value")

        receive()  # the greeting
        send("NewSession")
        yield send


@contextmanager
def webkit(_, environment):
    routes = {
        "Navigate": "url",
        "ExecuteScript": "execute/sync",
        "PerformActions": "actions",
        "SetWindowRect": "window/rect",
    }
    port = free_port()

    def request(method, path, parameters):
        with closing(http.client.HTTPConnection("127.0.0.1", port, timeout=PATIENCE)) as driver:
            driver.request(method, path, json.dumps(parameters) if method == "POST" else None)
            response = driver.getresponse()
            value = json.load(response)["value"]
        assert response.status == 200, value
        return value

    def send(name, **parameters):
        return request("POST", f"{session}/{routes[name]}", parameters)

    with running(["WebKitWebDriver", f"--port={port}"], env=environment):
        connect(port).close()
        session = "/session/" + request("POST", "/session", {"capabilities": {}})["sessionId"]
        try:
            yield send
        finally:
            request("DELETE", session, None)


class Page:
    """Uses a page with real clicks and key presses."""

    def __init__(self, send, address):
        self.send, self.address = send, address

    def open(self, query):
        self.send("Navigate", url=self.address + query)

    def run(self, script, *arguments):
        return self.send("ExecuteScript", script=script, args=list(arguments))

    def text(self, selector):
        return self.run("return document.querySelector(arguments[0])?.textContent ?? ''", selector)

    def says(self, selector, text):
        try:
            wait_until(lambda: text in self.text(selector))
        except AssertionError:
            sys.exit(f"{selector} should say {text!r}, but says {self.text(selector)!r}")

    def holds(self, text, selected=None):
        """Wait until the text box holds this text, and check what is selected in it."""
        script = """const { value, selectionStart, selectionEnd } = document.querySelector("#text");
            return [value, value.slice(selectionStart, selectionEnd)];"""
        with suppress(AssertionError):
            wait_until(lambda: self.run(script)[0] == text)
        found = self.run(script)
        assert found == [text, found[1] if selected is None else selected], found

    def pointer_to(self, selector, share):
        """Aim at this share of an element's width."""
        script = """const node = document.querySelector(arguments[0]);
            node.scrollIntoView({ block: "nearest" });
            const { x, y, width, height } = node.getBoundingClientRect();
            return { x: Math.round(x + width * arguments[1]), y: Math.round(y + height / 2) };"""
        return {"type": "pointerMove", **self.run(script, selector, share)}

    def drag(self, start, end, share=0.5):
        down, up = ({"type": name, "button": 0} for name in ("pointerDown", "pointerUp"))
        steps = [self.pointer_to(start, share), down, self.pointer_to(end, share), up]
        self.send("PerformActions", actions=[{"type": "pointer", "id": "mouse", "actions": steps}])

    def click(self, selector, share=0.5):
        self.drag(selector, selector, share)

    def press(self, *keys):
        """Press the keys together."""
        steps = [{"type": "keyDown", "value": key} for key in keys]
        steps += [{"type": "keyUp", "value": key} for key in reversed(keys)]
        self.send("PerformActions", actions=[{"type": "key", "id": "keyboard", "actions": steps}])


def square(name):
    return f"#board [data-item={name}]"


def play_a_move(page):
    page.open(f"?fen={WIN_IN_THREE}")
    page.says("#verdict", "White captures the queen on ply 3")
    page.drag(square("c2"), square("d2"))
    page.says("#verdict", "White captures the queen on ply 2")
    page.says("#distribution-title", "QRvQ, Black to move")


def solve_a_puzzle(page):
    page.open("?fen=2p1/1P1q/1Q2/3r_w&mode=puzzle")
    page.says("#verdict", "White to play and win in 3 plies")
    page.click(square("b3"))
    page.click(square("b4"))
    page.says("#promotion[open]", "Promote to")
    page.click("#promotions [aria-label='white knight']")
    page.says("#verdict", "b4=N keeps the fastest win")
    page.says("#played", "Rd2")
    page.drag(square("b4"), square("d3"))
    page.says("#verdict", "Solved")


def paste_a_file(page):
    page.open(f"?fen={WIN_IN_THREE}")
    page.says("#verdict", "on ply 3")
    # Cut the file out of the box first, so that the paste comes from the real clipboard.
    page.run("document.querySelector('#text').value = arguments[0]", SAMPLE_GAMES)
    page.click("#text")
    page.press(CONTROL, "a")
    page.press(CONTROL, "x")
    page.open(f"?fen={WIN_IN_THREE}&m=3")
    page.says("#verdict", "YES for m = 3")
    page.click("#text")
    page.press(CONTROL, "v")
    page.click("#load")
    page.says("#games-count", "6 games: 4 YES, 2 NO")
    page.click("#games [value='4']")
    page.says("#verdict", "NO for m = 86")
    page.run("history.back()")
    page.says("#game", "Game 1 of 6")


def select_and_undo(page):
    """The last step has left the sample games in the clipboard."""
    fen = WIN_IN_THREE.replace("_", " ")
    page.open(f"?fen={WIN_IN_THREE}")
    page.says("#verdict", "on ply 3")
    page.click("#text")
    page.holds(fen, selected=fen)
    page.press(CONTROL, "v")
    page.press(CONTROL, ENTER)
    page.says("#games-count", "6 games")
    page.holds(SAMPLE_GAMES, selected=SAMPLE_GAMES)
    page.click("#games [value='4']")
    page.click("#text")
    page.holds(SAMPLE_GAMES, selected=SAMPLE_GAMES)
    page.click("#text", share=0.8)  # In the same place, it would make a double click.
    page.holds(SAMPLE_GAMES, selected="")
    page.press(TAB)
    page.press(SHIFT, TAB)
    page.holds(SAMPLE_GAMES, selected=SAMPLE_GAMES)
    for key in "abc":
        page.press(key)
    page.click("#clear-text")
    for text in ("", "abc", SAMPLE_GAMES):
        page.holds(text)
        page.press(CONTROL, "z")
    page.holds(fen)
    page.press(CONTROL, SHIFT, "z")
    page.holds(SAMPLE_GAMES)
    page.click("#game-number")
    for number in "53":
        page.press(number)
        page.press(ENTER)
        page.says("#game", f"Game {number} of 6")


def switch_the_theme(page):
    colours = set()
    for _ in range(2):
        page.click("#theme")
        colours.add(page.run("return getComputedStyle(document.body).backgroundColor"))
    assert colours == {"rgb(23, 26, 24)", "rgb(243, 242, 236)"}, colours


def check(browser, address, environment):
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder,
        browser(Path(folder), environment) as send,
    ):
        send("SetWindowRect", width=1200, height=1000)
        for step in (play_a_move, solve_a_puzzle, paste_a_file, select_and_undo, switch_the_theme):
            step(Page(send, address))
            print(f"{browser.__name__}: {step.__name__.replace('_', ' ')}: passed", flush=True)


def main():
    if missing := [package for program, package in PACKAGES.items() if not shutil.which(program)]:
        sys.exit(f"Install these first: sudo apt-get install {' '.join(missing)}")
    with tempfile.TemporaryDirectory() as scratch:
        folder = build(folder=os.environ.get("TB_TEST_TABLES") or scratch).folder
        with serving(folder) as address, virtual_screen() as environment:
            for browser in (firefox, webkit):
                check(browser, address, environment)


if __name__ == "__main__":
    main()
