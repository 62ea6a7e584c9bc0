"""Batches on an executor: other processes, or other machines."""

import collections
import functools
import hashlib
import pickle
import threading
from concurrent.futures import Executor

import numpy as np

from .._core.results import PathBatch
from .._core.types import Nodes
from .._maps.space import SearchSpace
from .._search.lease import ReadLease
from .batch import batch_of, run_batch
from .options import Options
from .tasks import MAPS_KEPT, run_tasks

# On a worker: for each of the maps last used, by digest, the map and its idle leases.
_maps: collections.OrderedDict[bytes, tuple[SearchSpace, list[ReadLease]]] = collections.OrderedDict()
_maps_lock = threading.Lock()


def _payload(space: SearchSpace) -> bytes:
    """A map as a worker needs it in order to give the same paths.

    A game's subclass and attributes stay behind: a worker may be unable to import them.
    """
    with space.tables.lock:
        return pickle.dumps((type(space), space.record()))


def _unpack(payload: bytes) -> SearchSpace:
    kind, record = pickle.loads(payload)
    return kind.from_record(record, "map")


def _work(payload: bytes, method: str, options: Options, threads: int, paths: bool, ends: Nodes) -> PathBatch:
    """One task. A worker builds each map once, and keeps a lease for each of its own threads."""
    digest = hashlib.sha256(payload).digest()
    with _maps_lock:
        space, idle = _maps[digest] = _maps.pop(digest) if digest in _maps else (_unpack(payload), [])
        while len(_maps) > MAPS_KEPT:
            _maps.popitem(last=False)
        lease = idle.pop() if idle else ReadLease(space.tables)
    # Arrays may arrive read-only.
    options = Options._make(np.array(value) if isinstance(value, np.ndarray) else value for value in options)
    batch = run_batch(space, lease, method, ends, options, threads, paths, False)
    idle.append(lease)
    return batch


def run_remotely(
    executor: Executor,
    space: SearchSpace,
    method: str,
    ends: Nodes,
    options: Options,
    threads: int,
    paths: bool,
    progress: bool,
) -> PathBatch:
    with space.tables.lock:
        payload, snapshot = _payload(space), space.tables.plain()
    work = functools.partial(_work, payload, method, options, threads, paths)
    return batch_of(space, snapshot, options, *run_tasks(executor, work, ends, paths, progress))
