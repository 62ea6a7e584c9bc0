"""The window that every demo extends: a map between two bars of text, with pan and zoom."""

import time
from pathlib import Path

import numpy as np
import pyglet
from pyglet import gl
from pyglet.window import key, mouse

from . import palette
from .camera import Camera
from .pen import Pen
from .runner import FRAME, Simulation

TOP_BAR, BOTTOM_BAR = 32, 46
PAN_KEYS = {key.LEFT: (1, 0), key.RIGHT: (-1, 0), key.UP: (0, 1), key.DOWN: (0, -1)}
PAN_SPEED = 700  # Pixels a second.
LONGEST_FRAME = 0.1  # After a stall the game slows down, rather than stalling again to catch up.

# On a dense screen, sizes and mouse positions then keep their meaning, and only the drawing gets finer.
pyglet.options.dpi_scaling = "stretch"


class DemoWindow(pyglet.window.Window):
    """The base of every demo's window, which runs a simulation and draws it on each frame.

    Subclasses fill in `controls`, `draw_scene` and the input handlers that they need.
    """

    side_panel = 0  # Pixels kept free to the right of the map.
    camera_controls = "Wheel: zoom   ·   Middle-drag or arrows: pan   ·   Home: whole map   ·   Esc: quit"

    def __init__(self, simulation: Simulation, title: str, extent: np.ndarray) -> None:
        self.simulation = simulation
        self._extent = extent
        self.camera = Camera()
        self._labels: dict[object, pyglet.text.Label] = {}
        # Opening the window may call `on_resize`, which needs all of the above.
        super().__init__(1280, 760, f"fringe-engine: {title}", resizable=True)
        self.pen = Pen()
        self.pointer = np.array([-1.0, -1.0])
        self.frame_ms = 0.0
        self.held_keys = key.KeyStateHandler()
        self.push_handlers(self.held_keys)
        self.show_whole_map()

    def draw_ground(self) -> None:
        """Draw the map."""

    def draw_scene(self) -> None:
        """Draw what stands on the map, with `pen`."""

    def draw_panels(self) -> None:
        """Draw what lies over the map, with `panel` and `write`."""

    def controls(self) -> str:
        """The demo's own line of the bottom bar."""
        return ""

    def status(self) -> str:
        """The text of the top bar."""
        return self.simulation.summary()

    def on_click(self, button: int) -> None:
        """Handle a press of the left or right button, at `pointer`."""

    @property
    def is_on_map(self) -> bool:
        """Is the mouse clear of the bars and panels?"""
        x, y = self.pointer
        return bool(0 <= x < self.width - self.side_panel and TOP_BAR <= y < self.height - BOTTOM_BAR)

    def show_whole_map(self) -> None:
        self.camera.fit(self._extent, (0, TOP_BAR), (self.width - self.side_panel, self.height - BOTTOM_BAR))

    def panel(self, left: int, top: int, width: int, height: int) -> None:
        pyglet.shapes.Rectangle(left, self.height - top - height, width, height, palette.PANEL).draw()

    def write(self, text: str, left: int, middle: int, colour: palette.Colour = palette.TEXT, size: int = 10) -> None:
        """Draw a line of text. Laying text out is slow, so each place keeps its label from frame to frame."""
        place = (left, middle, colour, size)
        if place not in self._labels:
            self._labels[place] = pyglet.text.Label(
                text, left, self.height - middle, anchor_y="center", font_size=size, color=colour
            )
        label = self._labels[place]
        if label.text != text:
            label.text = text
        label.draw()

    def blend(self) -> None:
        """Turn on transparency, which pyglet's own shapes and labels turn off after drawing."""
        gl.glEnable(gl.GL_BLEND)
        gl.glBlendFuncSeparate(gl.GL_SRC_ALPHA, gl.GL_ONE_MINUS_SRC_ALPHA, gl.GL_ONE, gl.GL_ONE_MINUS_SRC_ALPHA)

    def play(self, frames: int | None = None, screenshot: Path | None = None) -> None:
        """Run until the window is closed, or for a number of frames of fixed length, which makes a run repeatable."""
        shown = 0

        def frame(elapsed: float) -> None:
            nonlocal shown
            if shown != frames:
                self.advance(min(elapsed, LONGEST_FRAME) if frames is None else FRAME)
                shown += 1
            else:
                pyglet.app.exit()

        pyglet.clock.schedule_interval(frame, FRAME)
        pyglet.app.run(None)
        pyglet.clock.unschedule(frame)
        if screenshot:
            self.on_draw()
            pyglet.image.get_buffer_manager().get_color_buffer().save(str(screenshot))
        self.close()

    def advance(self, seconds: float) -> None:
        """Simulate and show one frame."""
        began = time.perf_counter()
        for symbol, direction in PAN_KEYS.items():
            if self.held_keys[symbol]:
                self.camera.pan(np.multiply(direction, PAN_SPEED * seconds))
        self.simulation.update(seconds)
        self.switch_to()
        self.on_draw()
        self.frame_ms += ((time.perf_counter() - began) * 1000 - self.frame_ms) / 10
        self.flip()

    def on_draw(self) -> None:
        gl.glClearColor(*np.divide(palette.BACKGROUND, 255))
        self.clear()
        self.blend()
        self.draw_ground()
        self.draw_scene()
        self.pen.flush(self.camera, self.size)
        self.draw_panels()
        self.panel(0, 0, self.width, TOP_BAR)
        self.panel(0, self.height - BOTTOM_BAR, self.width, BOTTOM_BAR)
        self.write(self.status(), 12, TOP_BAR // 2)
        self.write(self.controls(), 12, self.height - 32, size=9)
        self.write(self.camera_controls, 12, self.height - 14, palette.MUTED, size=9)

    def on_resize(self, width: int, height: int) -> None:
        for label in self._labels.values():
            label.delete()
        self._labels.clear()
        self.show_whole_map()

    def on_close(self) -> None:
        pyglet.app.exit()  # `play` closes the window, after the screenshot.

    def on_key_press(self, symbol: int, modifiers: int) -> None:
        if symbol == key.ESCAPE:
            self.on_close()
        elif symbol == key.HOME:
            self.show_whole_map()

    def on_mouse_motion(self, x: int, y: int, dx: int, dy: int) -> None:
        self.pointer = np.array([x, self.height - y], float)

    def on_mouse_press(self, x: int, y: int, button: int, modifiers: int) -> None:
        self.on_mouse_motion(x, y, 0, 0)
        if button in (mouse.LEFT, mouse.RIGHT):
            self.on_click(button)

    def on_mouse_drag(self, x: int, y: int, dx: int, dy: int, buttons: int, modifiers: int) -> None:
        self.on_mouse_motion(x, y, dx, dy)
        if buttons & mouse.MIDDLE:
            self.camera.pan((dx, -dy))

    def on_mouse_scroll(self, x: int, y: int, scroll_x: float, scroll_y: float) -> None:
        self.camera.zoom_at((x, self.height - y), 1.2**scroll_y)
