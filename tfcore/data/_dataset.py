"""The class `Dataset`. Arguments called `name` are accepted, and not used."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import tfcore as tf
from tfcore import _missing
from tfcore._apply import apply_op, apply_single
from tfcore._spec import TensorSpec
from tfcore._tensor import Tensor
from tfcore._tracing.definition import TracedDefinition
from tfcore.data import _batching, _elements, _folding, _functions, _sampling, _sources
from tfcore.data._base import (
    AUTOTUNE,
    INFINITE_CARDINALITY,
    UNKNOWN_CARDINALITY,
    DatasetBase,
    DatasetSpec,
    common_spec,
    int64,
    make,
    require_dataset,
)
from tfcore.data._iterator import Iterator, NumpyIterator
from tfcore.data._options import Options
from tfcore.io import _contents

Function = Callable[..., Any]


def _must_take_turns(function: TracedDefinition, deterministic: bool | None) -> bool:
    """Calls side by side would take a seed's numbers in another order each time."""
    return function.graph.is_seeded and deterministic is not False


def _order(deterministic: bool | None) -> str:
    return "default" if deterministic is None else str(bool(deterministic)).lower()


def _returning_dataset(result: Any) -> Dataset:
    return require_dataset(result, "What the function returns")


def _returning(dtype: Any, what: str) -> Callable[[Any], Tensor]:
    def finish(result: Any) -> Tensor:
        tensor = None if result is None else tf.convert_to_tensor(result, dtype_hint=dtype)
        if tensor is None or not TensorSpec((), dtype).is_compatible_with(tensor):
            raise ValueError(f"`{what}` must return a {dtype.name} scalar, not {result!r}.")
        return tensor

    return finish


class Dataset(DatasetBase):
    """A sequence of elements, which are tensors in tuples and dicts.

    A method gives a new dataset, and reads nothing. Its functions are traced once, and get the
    items of a tuple as separate arguments.
    """

    def __init__(self) -> None:
        raise TypeError("Make a Dataset with one of its static methods, such as from_tensors.")

    # Sources

    @staticmethod
    def from_tensors(tensors: Any, name: str | None = None) -> Dataset:
        """One element."""
        return _sources.from_tensors(tensors)

    @staticmethod
    def from_tensor_slices(tensors: Any, name: str | None = None) -> Dataset:
        """An element for each index of the tensors' first dimension."""
        return _sources.from_tensor_slices(tensors)

    @staticmethod
    def from_generator(
        generator: Function,
        output_types: Any = None,
        output_shapes: Any = None,
        args: Sequence[Any] | None = None,
        output_signature: Any = None,
        name: str | None = None,
    ) -> Dataset:
        """What `generator(*args)` yields. It is called for each pass, with NumPy values."""
        spec = _sources.signature_of(output_types, output_shapes, output_signature)
        arguments = () if args is None else args
        return _sources.from_generator(generator, spec, arguments, output_signature is None)

    @staticmethod
    def range(*args: Any, output_type: Any = tf.int64, name: str | None = None) -> Dataset:
        """The numbers of Python's `range`."""
        if not 1 <= len(args) <= 3:
            raise ValueError(f"range takes 1, 2 or 3 numbers, not {len(args)}.")
        bounds = (0, *args, 1) if len(args) == 1 else (*args, 1)[:3]
        spec = TensorSpec((), output_type)
        return make("RangeDataset", "_RangeDataset", spec, *map(int64, bounds))

    @staticmethod
    def counter(
        start: Any = 0, step: Any = 1, dtype: Any = tf.int64, name: str | None = None
    ) -> Dataset:
        """`start`, `start + step`, and so on without end."""
        first, stride = (tf.convert_to_tensor(value, dtype) for value in (start, step))
        return Dataset.from_tensors(0).repeat().scan(first, lambda n, _: (n + stride, n))

    @staticmethod
    def random(
        seed: Any = None, rerandomize_each_iteration: bool | None = None, name: str | None = None
    ) -> Dataset:
        """Random int64s below 2**32, without end."""
        return _sampling.random(seed, rerandomize_each_iteration)

    @staticmethod
    def list_files(
        file_pattern: Any, shuffle: bool | None = None, seed: Any = None, name: str | None = None
    ) -> Dataset:
        """The paths that match one or more patterns, shuffled unless `shuffle` is False."""
        patterns = tf.convert_to_tensor(_contents.as_path_tensor(file_pattern), tf.string)
        paths = tf.io.matching_files(patterns)
        count = tf.size(paths, tf.int64)
        message = "No files matched pattern: " + tf.strings.reduce_join(patterns, separator=", ")
        with tf.control_dependencies(filter(None, [tf.Assert(count > 0, [message])])):
            dataset = Dataset.from_tensor_slices(tf.identity(paths))
        return dataset.shuffle(count, seed) if shuffle is None or shuffle else dataset

    # Several datasets

    @staticmethod
    def zip(*args: Any, datasets: Any = None, name: str | None = None) -> Dataset:
        """Elements of each dataset together, nested as the datasets are, until one ends."""
        if bool(args) == (datasets is not None):
            raise TypeError("zip needs datasets, as arguments or by the keyword, but not both.")
        structure = datasets if not args else args[0] if len(args) == 1 else args
        inputs = _elements.flatten(structure)
        what = "Each input of zip, in tuples and dicts but not in lists,"
        spec = _elements.pack(structure, [require_dataset(d, what).element_spec for d in inputs])
        return make("ZipDataset", "_ZipDataset", spec, inputs)

    @staticmethod
    def choose_from_datasets(
        datasets: Sequence[Dataset], choice_dataset: Dataset, stop_on_empty_dataset: bool = True
    ) -> Dataset:
        """The next element of the dataset whose index `choice_dataset` gives."""
        return _sampling.choose(datasets, choice_dataset, stop_on_empty_dataset)

    @staticmethod
    def sample_from_datasets(
        datasets: Sequence[Dataset],
        weights: Any = None,
        seed: Any = None,
        stop_on_empty_dataset: bool = False,
        rerandomize_each_iteration: bool | None = None,
    ) -> Dataset:
        """The next element of a dataset drawn by `weights`: floats, or a dataset of them."""
        options = seed, stop_on_empty_dataset, rerandomize_each_iteration
        return _sampling.sample(datasets, weights, *options)

    def concatenate(self, dataset: Dataset, name: str | None = None) -> Dataset:
        """These elements, and then those of `dataset`."""
        spec = common_spec([self, dataset])
        return make("ConcatenateDataset", "_ConcatenateDataset", spec, self, dataset)

    # Choosing and ordering elements

    def _same(self, op: str, *inputs: Any, **attrs: Any) -> Dataset:
        label = "_" + op.partition("Dataset")[0] + "Dataset"
        return make(op, label, self._spec, self, *inputs, **attrs)

    def take(self, count: Any, name: str | None = None) -> Dataset:
        """The first `count` elements, or all if it is -1."""
        return self._same("TakeDataset", int64(count))

    def skip(self, count: Any, name: str | None = None) -> Dataset:
        """All but the first `count` elements, or none if it is -1."""
        return self._same("SkipDataset", int64(count))

    def shard(self, num_shards: Any, index: Any, name: str | None = None) -> Dataset:
        """The elements whose position modulo `num_shards` is `index`."""
        return self._same("ShardDataset", int64(num_shards), int64(index))

    def repeat(self, count: Any = None, name: str | None = None) -> Dataset:
        """`count` passes, or passes without end."""
        return self._same("RepeatDataset", int64(count, -1))

    def shuffle(
        self,
        buffer_size: Any,
        seed: Any = None,
        reshuffle_each_iteration: bool | None = True,
        name: str | None = None,
    ) -> Dataset:
        """Draws each element from a buffer of the next `buffer_size`."""
        inputs = int64(buffer_size), *_sampling.seed_inputs(seed)
        reshuffles = reshuffle_each_iteration is None or bool(reshuffle_each_iteration)
        return self._same("ShuffleDatasetV3", *inputs, reshuffle_each_iteration=reshuffles)

    def filter(self, predicate: Function, name: str | None = None) -> Dataset:
        """The elements for which `predicate` is true."""
        function, _ = _functions.trace(predicate, self._spec, _returning(tf.bool, "predicate"))
        return self._same("FilterDataset", function.captures, predicate=function)

    def take_while(self, predicate: Function, name: str | None = None) -> Dataset:
        """The elements before the first for which `predicate` is false."""
        function, _ = _functions.trace(predicate, self._spec, _returning(tf.bool, "predicate"))
        return self._same("TakeWhileDataset", function.captures, predicate=function)

    def unique(self, name: str | None = None) -> Dataset:
        """The first of each value. An element must be one int32, int64 or string tensor."""
        if getattr(self._spec, "dtype", None) not in (tf.int32, tf.int64, tf.string):
            raise TypeError(f"unique needs int32, int64 or string elements, not {self._spec}.")
        return self._same("UniqueDataset")

    def ignore_errors(self, log_warning: bool = False, name: str | None = None) -> Dataset:
        """Leaves out the elements that fail, and the rest of a file that is damaged."""
        return self._same("IgnoreErrorsDataset", log_warning=log_warning)

    def rejection_resample(
        self,
        class_func: Function,
        target_dist: Any,
        initial_dist: Any = None,
        seed: Any = None,
        name: str | None = None,
    ) -> Dataset:
        """Pairs (class, element), dropped at random so that the classes follow `target_dist`."""
        return _sampling.rejection_resample(self, class_func, target_dist, initial_dist, seed)

    # Speed

    def prefetch(self, buffer_size: Any, name: str | None = None) -> Dataset:
        """Prepares up to `buffer_size` elements ahead, on another thread."""
        return self._same("PrefetchDataset", int64(buffer_size, AUTOTUNE))

    def cache(self, filename: Any = "", name: str | None = None) -> Dataset:
        """Keeps the first complete pass, in memory or in files whose names start so."""
        inputs = _contents.as_path_tensor(filename), apply_single("DummyMemoryCache")
        return make("CacheDatasetV2", "CacheDataset", self._spec, self, *inputs)

    def options(self) -> Options:
        return Options().merge(self._options or Options())

    def with_options(self, options: Options, name: str | None = None) -> Dataset:
        """The same dataset. tfcore keeps options, and uses only the shard policy."""
        if not isinstance(options, Options):
            raise TypeError(f"`options` must be a tf.data.Options, not {options!r}.")
        dataset = self._same("OptionsDataset", serialized_options=b"")
        dataset._options = self.options().merge(options)
        return dataset

    # Changing elements

    def apply(self, transformation_func: Callable[[Dataset], Dataset]) -> Dataset:
        """`transformation_func(self)`."""
        return _returning_dataset(transformation_func(self))

    def map(
        self,
        map_func: Function,
        num_parallel_calls: Any = None,
        deterministic: bool | None = None,
        synchronous: bool | None = None,
        use_unbounded_threadpool: bool = False,
        name: str | None = None,
    ) -> Dataset:
        """`map_func` of each element. Parallel calls keep the order unless told they need not."""
        if synchronous and num_parallel_calls is not None:
            raise ValueError("`synchronous` cannot be given with `num_parallel_calls`.")
        function, spec = _functions.trace(map_func, self._spec)
        inputs = self, function.captures
        attrs = {"f": function, "preserve_cardinality": True}
        if num_parallel_calls is None or _must_take_turns(function, deterministic):
            return make("MapDataset", "_MapDataset", spec, *inputs, **attrs)
        attrs["deterministic"] = _order(deterministic)
        calls = int64(num_parallel_calls)
        return make("ParallelMapDatasetV2", "_ParallelMapDataset", spec, *inputs, calls, **attrs)

    def flat_map(self, map_func: Function, name: str | None = None) -> Dataset:
        """The elements of each dataset that `map_func` returns, one dataset after another."""
        function, spec = _functions.trace(map_func, self._spec, _returning_dataset)
        inputs = self, function.captures
        return make("FlatMapDataset", "_FlatMapDataset", spec.element_spec, *inputs, f=function)

    def interleave(
        self,
        map_func: Function,
        cycle_length: Any = None,
        block_length: Any = None,
        num_parallel_calls: Any = None,
        deterministic: bool | None = None,
        name: str | None = None,
    ) -> Dataset:
        """`flat_map` that takes `block_length` elements in turn from `cycle_length` datasets."""
        function, spec = _functions.trace(map_func, self._spec, _returning_dataset)
        if cycle_length is None:
            cycle_length = num_parallel_calls
        inputs = self, function.captures, int64(cycle_length, AUTOTUNE), int64(block_length, 1)
        if num_parallel_calls is None or _must_take_turns(function, deterministic):
            label = "_InterleaveDataset"
            return make("InterleaveDataset", label, spec.element_spec, *inputs, f=function)
        return make(
            "ParallelInterleaveDatasetV4",
            "_ParallelInterleaveDataset",
            *(spec.element_spec, *inputs, AUTOTUNE, AUTOTUNE, int64(num_parallel_calls)),
            f=function,
            deterministic=_order(deterministic),
        )

    def enumerate(self, start: Any = 0, name: str | None = None) -> Dataset:
        """Pairs (position, element)."""
        return Dataset.zip(Dataset.range(start, tf.int64.max), self)

    def scan(self, initial_state: Any, scan_func: Function, name: str | None = None) -> Dataset:
        """`map` with a state: `scan_func(state, element)` gives the new state and an element."""
        return _folding.scan(self, initial_state, scan_func)

    # Groups

    def batch(
        self,
        batch_size: Any,
        drop_remainder: Any = False,
        num_parallel_calls: Any = None,
        deterministic: bool | None = None,
        name: str | None = None,
    ) -> Dataset:
        """Stacks consecutive elements. The last batch may be smaller, unless it is dropped."""
        size = _batching.static_batch_size(batch_size, drop_remainder)
        inputs = _elements.with_batch(self._spec, size), self, int64(batch_size)
        if num_parallel_calls is None:
            return make("BatchDatasetV2", "_BatchDataset", *inputs, drop_remainder)
        calls = int64(num_parallel_calls)
        return make("ParallelBatchDataset", "_ParallelBatchDataset", *inputs, calls, drop_remainder)

    def padded_batch(
        self,
        batch_size: Any,
        padded_shapes: Any = None,
        padding_values: Any = None,
        drop_remainder: Any = False,
        name: str | None = None,
    ) -> Dataset:
        """`batch` that pads each dimension to the given size, or else to the batch's largest."""
        options = padded_shapes, padding_values, drop_remainder
        return _batching.padded_batch(self, batch_size, *options)

    def unbatch(self, name: str | None = None) -> Dataset:
        """The rows of each element."""
        return make("UnbatchDataset", "_UnbatchDataset", _elements.without_batch(self._spec), self)

    def rebatch(
        self, batch_size: Any, drop_remainder: Any = False, name: str | None = None
    ) -> Dataset:
        """The same rows in batches of another size, or of each of a list of sizes in turn."""
        size = _batching.static_rebatch_size(self._spec, batch_size, drop_remainder)
        spec = _elements.with_batch(_elements.without_batch(self._spec), size)
        sizes = tf.reshape(int64(batch_size), [-1])
        return make("RebatchDatasetV2", "_RebatchDataset", spec, self, sizes, drop_remainder)

    def window(
        self,
        size: Any,
        shift: Any = None,
        stride: Any = 1,
        drop_remainder: Any = False,
        name: str | None = None,
    ) -> Dataset:
        """Runs of `size` elements, `shift` apart. Each component of a run is a dataset."""
        spec = _elements.map_leaves(DatasetSpec, self._spec)
        inputs = int64(size), int64(size if shift is None else shift), int64(stride)
        return make("WindowDataset", "_WindowDataset", spec, self, *inputs, drop_remainder)

    def group_by_window(
        self,
        key_func: Function,
        reduce_func: Function,
        window_size: Any = None,
        window_size_func: Function | None = None,
        name: str | None = None,
    ) -> Dataset:
        """Gathers elements by an int64 key, and gives those of `reduce_func(key, window)`."""
        if (window_size is None) == (window_size_func is None):
            raise ValueError("Give either `window_size` or `window_size_func`.")
        key_spec = TensorSpec((), tf.int64)
        size_of = window_size_func or (lambda _: int64(window_size))
        key, _ = _functions.trace(key_func, self._spec, _returning(tf.int64, "key_func"))
        size, _ = _functions.trace(size_of, key_spec, _returning(tf.int64, "window_size_func"))
        reduce, spec = _functions.trace(
            reduce_func, (key_spec, self._type_spec), _returning_dataset
        )
        return make(
            "GroupByWindowDataset",
            "_GroupByWindowDataset",
            *(spec.element_spec, self, key.captures, reduce.captures, size.captures),
            key_func=key,
            reduce_func=reduce,
            window_size_func=size,
        )

    def bucket_by_sequence_length(
        self,
        element_length_func: Function,
        bucket_boundaries: Sequence[int],
        bucket_batch_sizes: Sequence[int],
        padded_shapes: Any = None,
        padding_values: Any = None,
        pad_to_bucket_boundary: bool = False,
        no_padding: bool = False,
        drop_remainder: Any = False,
        name: str | None = None,
    ) -> Dataset:
        """Padded batches of elements whose lengths lie between the same two boundaries."""
        return _batching.bucket_by_sequence_length(
            self,
            *(element_length_func, bucket_boundaries, bucket_batch_sizes),
            *(padded_shapes, padding_values, pad_to_bucket_boundary, no_padding, drop_remainder),
        )

    # Saving

    def save(
        self, path: Any, compression: str | None = None, shard_func: Function | None = None
    ) -> None:
        """Writes the elements to a directory, each to the file that `shard_func` numbers."""
        from tfcore.data import _saving

        _saving.save(self, path, compression, shard_func)

    @staticmethod
    def load(
        path: Any,
        element_spec: Any = None,
        compression: str | None = None,
        reader_func: Function | None = None,
    ) -> Dataset:
        """What `save` wrote. `reader_func` makes one dataset of the dataset of the shards."""
        from tfcore.data import _saving

        return _saving.load(path, element_spec, compression, reader_func)

    # Reading

    def __iter__(self) -> Iterator:
        if not tf.executing_eagerly() and not tf.inside_function():
            raise RuntimeError("A dataset can be iterated only eagerly or in a tf.function.")
        return Iterator._over(self)

    def _graph_iterator(self) -> Iterator:
        return Iterator._over(self)

    def as_numpy_iterator(self) -> NumpyIterator:
        """An iterator whose elements are made of NumPy values."""
        if not tf.executing_eagerly():
            raise RuntimeError("as_numpy_iterator works only eagerly.")
        if any(isinstance(leaf, _elements.HolderSpec) for leaf in _elements.flatten(self._spec)):
            raise TypeError(f"as_numpy_iterator needs elements of tensors, not {self._spec}.")
        return NumpyIterator(self)

    def reduce(self, initial_state: Any, reduce_func: Function, name: str | None = None) -> Any:
        """The state that is left after `reduce_func(state, element)` for each element."""
        return _folding.reduce(self, initial_state, reduce_func)

    def get_single_element(self, name: str | None = None) -> Any:
        """The only element. Raises InvalidArgumentError if there are none or several."""
        attrs = _elements.type_attrs(self._spec)
        tensors = apply_op("DatasetToSingleElement", self._components(), **attrs)
        return _elements.join(self._spec, tensors)

    def cardinality(self) -> Tensor:
        """The number of elements, or INFINITE_CARDINALITY, or UNKNOWN_CARDINALITY."""
        return apply_single("DatasetCardinality", self._components())

    def __len__(self) -> int:
        if not tf.executing_eagerly():
            raise TypeError("len() of a dataset works only eagerly. Use its cardinality().")
        length = int(self.cardinality().numpy())
        if length == INFINITE_CARDINALITY:
            raise TypeError("The dataset is infinite.")
        if length == UNKNOWN_CARDINALITY:
            raise TypeError("The dataset length is unknown.")
        return length

    def __bool__(self) -> bool:
        return True

    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any:
            if name not in ("fingerprint", "ragged_batch", "snapshot", "sparse_batch"):
                raise AttributeError(f"'Dataset' object has no attribute '{name}'")
            raise _missing.attribute_error("tfcore.data.Dataset", name)
