"""Click anywhere, upstairs too, to send the band in orange there. The arrow keys turn the view.

pip install panda3d
"""

import math
from pathlib import Path
from typing import Any

import numpy as np
from direct.gui.OnscreenText import OnscreenText
from direct.showbase.ShowBase import ShowBase
from panda3d import core

from engine.pathing import Agents, load_voxels, warm_up

LEVEL = Path(__file__).with_name("courtyard.obj")
ORANGE, BLUE, SKIN, GOLD = (1, 0.48, 0.12), (0.2, 0.42, 0.9), (1, 0.85, 0.7), (1, 0.85, 0.1)
ROAD = [(0, 10.5, 0), (0, -11.5, 0)]  # It runs under the bridge.

core.load_prc_file_data("", "window-title Courtyard\nwin-size 1200 720\nframebuffer-multisample 1\nmultisamples 4")


class Game(ShowBase):
    """The game and its window. The band and the passers-by are `Agents` on a voxel map of the courtyard's model."""

    def __init__(self) -> None:
        super().__init__()
        level = load_voxels(LEVEL, cell_size=0.25, cell_height=0.1, up="z")  # Panda3D's z points up.
        self.agents = Agents(level.for_walkers(height=1.8, climb=0.4, drop=0.4))
        self.band = self.agents.add([(x, y, 0) for x in range(-9, -3) for y in range(-9, -5)], radius=0.35, speed=3.5)
        for place, y in enumerate(range(-9, 11, 2)):
            passer = self.agents.add((place % 3 - 1, y, 0), radius=0.35, speed=1.2 + place % 4 / 5)
            self.agents.patrol(passer, np.roll(ROAD, place % 2, axis=0) + np.array([place % 5 - 2, 0, 0]))
        self.set_scene()
        self.figures = [self.figure(ORANGE if each in self.band else BLUE) for each in self.agents.ids]
        self.heights = self.agents.positions[:, 2].copy()
        self.marker = self.ball(self.render, GOLD, (0, 0, 0), (0.7, 0.7, 0.08))
        self.marker.hide()
        self.accept("mouse1", self.on_click)
        self.task_mgr.add(self.on_frame)

    def set_scene(self) -> None:
        self.scenery = self.loader.load_model(core.Filename.from_os_specific(str(LEVEL)))
        self.scenery.reparent_to(self.render)
        for material in self.scenery.find_all_materials():  # Panda3D's reader gives them a glare and no shade.
            material.ambient, material.specular = material.diffuse, (0, 0, 0, 1)
        sun, sky = core.DirectionalLight("sun"), core.AmbientLight("sky")
        sun.color, sun.direction, sky.color = (0.65, 0.6, 0.5, 1), (0.6, 0.35, -1), (0.5, 0.52, 0.6, 1)
        for light in (sun, sky):
            self.render.set_light(self.render.attach_new_node(light))
        self.render.set_antialias(core.AntialiasAttrib.M_multisample)
        self.set_background_color(0.72, 0.84, 0.93, 1)
        self.disable_mouse()
        self.pivot = self.render.attach_new_node("pivot")
        self.pivot.set_hpr(-18, -36, 0)
        self.camera.reparent_to(self.pivot)
        self.camera.set_pos(0, -56, -1.5)
        OnscreenText("Click to send the band. Arrow keys turn the view.", pos=(0, -0.96), scale=0.05)

    def ball(self, parent: Any, colour: tuple[float, ...], at: tuple[float, ...], size: tuple[float, ...]) -> Any:
        ball = self.loader.load_model("models/smiley")  # A sphere that comes with Panda3D
        ball.set_texture_off(1)
        ball.set_color(*colour, 1)
        ball.set_pos_hpr_scale(at, (0, 0, 0), size)
        ball.reparent_to(parent)
        return ball

    def figure(self, colour: tuple[float, ...]) -> Any:
        """A person who stands on the origin and faces along x."""
        figure = self.render.attach_new_node("figure")
        self.ball(figure, (0.25, 0.27, 0.25), (0, 0, 0.02), (0.36, 0.36, 0.02))
        self.ball(figure, colour, (0, 0, 0.65), (0.28, 0.35, 0.65))
        self.ball(figure, SKIN, (0, 0, 1.42), (0.23, 0.23, 0.23))
        self.ball(figure, colour, (0.07, 0, 1.58), (0.29, 0.22, 0.11))
        return figure

    def click(self, x: float, y: float) -> None:
        """Send the band to the ground that shows at a point of the window, whose sides are at -1 and 1."""
        ray, picker, hits = core.CollisionRay(), core.CollisionNode("picker"), core.CollisionHandlerQueue()
        ray.set_from_lens(self.camNode, x, y)
        picker.add_solid(ray)
        picker.set_from_collide_mask(core.GeomNode.get_default_collide_mask())
        traverser = core.CollisionTraverser()
        traverser.add_collider(holder := self.cam.attach_new_node(picker), hits)
        traverser.traverse(self.scenery)
        if hits.get_num_entries():
            hits.sort_entries()
            goal = hits.get_entry(0).get_surface_point(self.render)
            self.agents.move_to(self.band, tuple(goal))
            self.marker.set_pos(goal)
            self.marker.show()
        holder.remove_node()

    def update(self, seconds: float) -> None:
        self.agents.step(seconds)
        positions = self.agents.positions
        self.heights += (positions[:, 2] - self.heights) * (1 - math.exp(-20 * seconds))  # Feet rise a voxel at a time.
        for figure, (x, y, _), z, heading in zip(
            self.figures, positions, self.heights, self.agents.headings, strict=True
        ):
            figure.set_pos_hpr((x, y, z), (math.degrees(heading), 0, 0))

    def on_click(self) -> None:
        if self.mouseWatcherNode.has_mouse():
            self.click(*self.mouseWatcherNode.get_mouse())

    def on_frame(self, task: Any) -> Any:
        self.update(seconds := min(self.clock.dt, 0.1))
        if keys := self.mouseWatcherNode:  # There is none without a window.
            turn = keys.is_button_down("arrow_right") - keys.is_button_down("arrow_left")
            self.pivot.set_h(self.pivot.get_h() + 90 * turn * seconds)
        return task.cont


if __name__ == "__main__":
    warm_up("voxels")
    Game().run()
