import numpy as np
import pytest

from engine.pathing import MapFormatError, load_map

from .samples import sketch


@pytest.fixture
def file(tmp_path):
    return tmp_path / "a.npy"


@pytest.mark.parametrize("dtype", ["<f8", ">f4", "u1", "i8"])
def test_any_number_type_and_order_loads(file, dtype):
    np.save(file, np.array([[1, 0, 3], [2, 1, 1]], dtype, order="F"))
    assert sketch(load_map(file)) == ".#3/2.."


def test_a_table_turns_occupancy_into_costs(file):
    np.save(file, [[0, 1, np.nan]])
    assert sketch(load_map(file, costs={0: 1, "1": 0, "nan": 0})) == ".##"


def test_pickled_objects_are_never_loaded(file, tmp_path):
    class Trap:
        """An object that makes a file if it is ever unpickled."""

        def __reduce__(self):
            return (tmp_path / "sprung").touch, ()

    np.save(file, np.array([[Trap()]]), allow_pickle=True)
    with pytest.raises(MapFormatError, match="objects"):
        load_map(file)
    assert not (tmp_path / "sprung").exists()


@pytest.mark.parametrize(
    ("array", "cause"), [(np.ones((2, 2, 3)), r"\(2, 2, 3\)"), ([["a"]], "U1"), ([[np.nan]], "(?i)nan")]
)
def test_an_array_that_is_no_map_is_refused(file, array, cause):
    np.save(file, array)
    with pytest.raises(MapFormatError, match=cause):
        load_map(file)


def test_a_header_that_claims_more_than_the_file_holds_is_refused(file):
    with file.open("wb") as stream:
        np.lib.format.write_array_header_1_0(stream, {"descr": "<f8", "fortran_order": False, "shape": (10**6, 10**6)})
    with pytest.raises(MapFormatError, match="not a complete"):
        load_map(file)


def test_a_file_cut_short_anywhere_is_refused_and_left_closed(file):
    np.save(file, np.ones((2, 2)))
    whole = file.read_bytes()
    for size in range(len(whole)):
        file.write_bytes(whole[:size])  # Windows refuses this while a file is mapped.
        with pytest.raises(MapFormatError, match="not a complete"):
            load_map(file)
