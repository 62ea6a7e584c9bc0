"""Writing MagicaVoxel files, a chunk at a time."""

import struct


def integers(*values):
    return struct.pack(f"<{len(values)}i", *values)


def attributes(**values):
    words = [word.encode() for key, value in values.items() if value is not None for word in (f"_{key}", str(value))]
    return integers(len(words) // 2) + b"".join(integers(len(word)) + word for word in words)


def chunk(name, content, children=b""):
    return name.encode() + integers(len(content), len(children)) + content + children


def vox(*chunks):
    return b"VOX " + integers(200) + chunk("MAIN", b"", b"".join(chunks))


def model(size, voxels):
    return chunk("SIZE", integers(*size)) + chunk("XYZI", integers(len(voxels)) + b"".join(map(bytes, voxels)))


def transform(number, child, *frames, layer=-1, hidden=False, **frame):
    fields = integers(number) + attributes(hidden=int(hidden)) + integers(child, -1, layer, len(frames) or 1)
    return chunk("nTRN", fields + b"".join(attributes(**each) for each in frames or [frame]))


def group(number, children):
    return chunk("nGRP", integers(number) + attributes() + integers(len(children), *children))


def shape(number, *models, times=None):
    frames = [integers(each) + attributes(f=time) for each, time in zip(models, times or [None], strict=True)]
    return chunk("nSHP", integers(number) + attributes() + integers(len(frames)) + b"".join(frames))


def layer(number, hidden):
    return chunk("LAYR", integers(number) + attributes(name="été", hidden=int(hidden)) + integers(-1))
