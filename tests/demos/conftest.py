"""A private X server for the window tests, and a player who clicks in it with xdotool."""

import os
import shutil
import subprocess
import sys
import time

import numpy as np
import pytest

BUTTONS = {"left": 1, "middle": 2, "right": 3, "wheel up": 4}


def _do_without(reason):
    (pytest.fail if os.environ.get("FRINGE_REQUIRE_WINDOW") == "1" else pytest.skip)(f"no window tests: {reason}")


@pytest.fixture(scope="session")
def display():
    """Points DISPLAY at a new Xvfb, so that no click ever lands on a real desktop.

    It lasts for the whole run, because a process dies with an X server that pyglet has connected it to.
    """
    from demos.common.runner import why_no_window

    if sys.platform != "linux" or not (shutil.which("Xvfb") and shutil.which("xdotool")):
        _do_without("they need Linux with Xvfb and xdotool")
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1400x900x24", "-nolisten", "tcp", "-noreset"]
    with (
        subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server,
        pytest.MonkeyPatch.context() as patch,
    ):
        try:
            number = server.stdout.readline().strip()
            patch.setenv("DISPLAY", f":{number}")
            if reason := (why_no_window() if number else "Xvfb did not start"):
                _do_without(reason)
            yield
        finally:
            server.terminate()


class Player:
    """Sends real X events to a window. The game moves on only in `wait`, so tests do not depend on the clock."""

    def __init__(self, window):
        self.window = window
        self._synced = False
        window.push_handlers(on_key_release=self._note_release)
        self.point((5, 5))

    def point(self, pixel):
        self._send("mousemove", *self._on_screen(pixel))

    def hover(self, cell):
        self.point(self.pixel_of(cell))

    def click(self, cell, button="left", holding=None):
        click = ["click", BUTTONS[button]]
        if holding:
            click = ["keydown", holding, *click, "keyup", holding]
        self._send("mousemove", *self._on_screen(self.pixel_of(cell)), *click)

    def drag(self, start, end, button="left"):
        start, end, number = self._on_screen(self.pixel_of(start)), self._on_screen(self.pixel_of(end)), BUTTONS[button]
        self._send("mousemove", *start, "mousedown", number, "mousemove", *end, "mouseup", number)

    def press(self, key):
        self._send("key", key)

    def wait(self, seconds):
        for _ in range(round(seconds * 20)):
            self.window.simulation.update(0.05)
        self.window.advance(0.0)

    def pixel_of(self, cell):
        return self.window.camera.to_pixels(
            self.window.layout.centres(cell) if hasattr(self.window, "layout") else cell
        )

    def colour_at(self, cell):
        """What the window shows in the middle of a cell, as RGB."""
        import pyglet

        self.window.on_draw()
        x, y = (self.pixel_of(cell) * self.window.scale).astype(int).tolist()
        picture = pyglet.image.get_buffer_manager().get_color_buffer()
        region = picture.get_region(x, picture.height - 1 - y, 1, 1)
        return tuple(region.get_image_data().get_bytes("RGBA", 4)[:3])

    def _on_screen(self, pixel):
        return np.add(np.multiply(pixel, self.window.scale), self.window.get_location()).round().astype(int).tolist()

    def _send(self, *command):
        """Events arrive in order, so once a closing F12 is in, so is everything before it."""
        self._synced = False
        subprocess.run(["xdotool", *map(str, command), "key", "F12"], check=True, timeout=60)
        deadline = time.monotonic() + 60
        while not self._synced:
            assert time.monotonic() < deadline, f"the window never got {command}"
            time.sleep(0.005)
            self.window.dispatch_events()
        self.window.advance(0.0)

    def _note_release(self, symbol, modifiers):
        from pyglet.window import key

        self._synced |= symbol == key.F12


@pytest.fixture
def sit_at(display):
    """Call it with a new window to get a Player. The window is closed after the test."""
    windows = []

    def seat(window):
        windows.append(window)
        return Player(window)

    yield seat
    for window in windows:
        window.close()
