"""Maps from the Tiled editor, in XML or JSON.

`document` parses either syntax to one shape, `project` adds what classes give, and `model` resolves groups, tilesets
and templates. `tile_data` decodes tile layers, and `frame` and `shapes` do the geometry. `reader` and `defaults` decide
what is a wall, and `painter` marks it. `world` lists the maps of a world.

The files are walked directly, because pytiled-parser inflates a compressed layer with no bound on its size, and rejects
XML-encoded layers and files that leave out optional attributes.
"""

from .reader import read_tiled

__all__ = ["read_tiled"]
