"""Nested structures."""

import collections

import pytest
from hypothesis import given, settings, strategies as st

import tfcore as tf
from tfcore import _nest

Point = collections.namedtuple("Point", "y x")
NESTS = st.recursive(
    st.integers(),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.tuples(inner, inner)
        | st.builds(Point, inner, inner)
        | st.dictionaries(st.sampled_from("cab"), inner)
    ),
    max_leaves=8,
)


@settings(max_examples=50, derandomize=True, deadline=None, database=None)
@given(NESTS)
def test_packing_undoes_flattening(structure):
    assert repr(tf.nest.pack_sequence_as(structure, tf.nest.flatten(structure))) == repr(structure)
    sums = tf.nest.map_structure(lambda a, b: a + b, structure, structure)
    assert tf.nest.flatten(sums) == [2 * atom for atom in tf.nest.flatten(structure)]


def test_dicts_are_read_in_the_order_of_their_keys_and_keep_their_own():
    ordered = collections.OrderedDict(b=1, a=Point(2, "text"))
    assert tf.nest.flatten(ordered) == [2, "text", 1]
    assert list(tf.nest.pack_sequence_as(ordered, [7, 8, 9]).items()) == [("b", 9), ("a", (7, 8))]
    assert tf.nest.map_structure(str, collections.defaultdict(list, a=1))["new"] == []
    assert _nest.flatten_with_paths(ordered)[1] == (("a", "x"), "text")


def test_a_difference_is_located():
    with pytest.raises(ValueError, match=r"at \['a'\]\[1\], where their lengths differ"):
        tf.nest.assert_same_structure({"a": [0, [1]]}, {"a": [0, [1, 2]]})
    with pytest.raises(TypeError, match="types differ"):
        tf.nest.assert_same_structure(Point(1, 2), (1, 2))
    tf.nest.assert_same_structure(Point(1, 2), [1, 2], check_types=False)


def test_composites_open_only_on_request():
    slices = tf.IndexedSlices(tf.ones([1, 2]), tf.constant([3]), tf.constant([4, 2]))
    assert tf.nest.flatten([slices])[0] is slices
    doubled = tf.nest.map_structure(lambda part: part * 2, slices, expand_composites=True)
    assert doubled.indices.numpy().tolist() == [6]
