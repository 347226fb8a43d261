// The ops that make datasets, and those that consume one whole.
#include <algorithm>

#include "core/op_registry.h"
#include "ops/common/output_shapes.h"

namespace tfcore {
namespace {

// One op. Each list holds specs between semicolons, and those in capitals are short forms.
struct Row {
  const char* name;
  const char* inputs;
  const char* attrs;
};

constexpr std::pair<std::string_view, std::string_view> kShortForms[] = {
    {"INPUT", "input_dataset: variant"},
    {"CAPTURES", "other_arguments: Targuments"},
    {"CAPTURE_TYPES", "Targuments: list(type) >= 0"},
    {"SEEDS", "seed: int64; seed2: int64"},
    {"SHAPES", "output_shapes: list(shape) >= 1"},
    {"ELEMENTS", "output_types: list(type) >= 1; SHAPES"},
    {"METADATA", "metadata: string = ''"},
    {"USUAL", "ELEMENTS; METADATA"},
    {"FILES", "filenames: string; compression_type: string; buffer_size: int64"},
    {"MAP", "f: func; CAPTURE_TYPES; ELEMENTS; use_inter_op_parallelism: bool = true"},
    {"ORDER", "deterministic: string = 'default'"},
    {"PRESERVE", "preserve_cardinality: bool = false"},
    {"PADDING", "batch_size: int64; padded_shapes: N * int64; padding_values: Toutput_types"},
    {"STATE", "f: func; Tstate: list(type) >= 1; CAPTURE_TYPES; ELEMENTS"},
};

constexpr Row kSources[] = {
    {"TensorDataset", "components: Toutput_types",
     "Toutput_types: list(type) >= 1; SHAPES; METADATA"},
    {"TensorSliceDataset", "components: Toutput_types",
     "Toutput_types: list(type) >= 1; SHAPES; is_files: bool = false; METADATA; "
     "replicate_on_split: bool = false"},
    {"RangeDataset", "start: int64; stop: int64; step: int64",
     "USUAL; replicate_on_split: bool = false"},
    {"ListDataset", "tensors: Tinput_types", "Tinput_types: list(type) >= 1; USUAL"},
    {"GeneratorDataset",
     "init_func_other_args: Tinit_func_args; next_func_other_args: Tnext_func_args; "
     "finalize_func_other_args: Tfinalize_func_args",
     "init_func: func; next_func: func; finalize_func: func; Tinit_func_args: list(type) >= 0; "
     "Tnext_func_args: list(type) >= 0; Tfinalize_func_args: list(type) >= 0; USUAL"},
    {"TextLineDataset", "FILES", "METADATA"},
    {"TFRecordDataset", "FILES", "METADATA"},
    {"TFRecordDatasetV2", "FILES; byte_offsets: int64", "METADATA"},
    {"FixedLengthRecordDatasetV2",
     "filenames: string; header_bytes: int64; record_bytes: int64; footer_bytes: int64; "
     "buffer_size: int64; compression_type: string",
     "METADATA"},
    {"RandomDataset", "SEEDS", "USUAL"},
    {"RandomDatasetV2", "SEEDS; seed_generator: resource",
     "rerandomize_each_iteration: bool = false; USUAL"},
};

constexpr Row kTransformations[] = {
    {"MapDataset", "INPUT; CAPTURES", "MAP; PRESERVE; force_synchronous: bool = false; METADATA"},
    {"ParallelMapDataset", "INPUT; CAPTURES; num_parallel_calls: int32",
     "MAP; sloppy: bool = false; PRESERVE; METADATA"},
    {"ParallelMapDatasetV2", "INPUT; CAPTURES; num_parallel_calls: int64",
     "MAP; ORDER; PRESERVE; use_unbounded_threadpool: bool = false; METADATA"},
    {"FilterDataset", "INPUT; CAPTURES", "predicate: func; CAPTURE_TYPES; USUAL"},
    {"TakeWhileDataset", "INPUT; CAPTURES", "predicate: func; CAPTURE_TYPES; USUAL"},
    {"FlatMapDataset", "INPUT; CAPTURES", "f: func; CAPTURE_TYPES; USUAL"},
    {"InterleaveDataset", "INPUT; CAPTURES; cycle_length: int64; block_length: int64",
     "f: func; CAPTURE_TYPES; USUAL"},
    {"ParallelInterleaveDatasetV4",
     "INPUT; CAPTURES; cycle_length: int64; block_length: int64; buffer_output_elements: int64; "
     "prefetch_input_elements: int64; num_parallel_calls: int64",
     "f: func; ORDER; CAPTURE_TYPES; USUAL"},
    {"ScanDataset", "INPUT; initial_state: Tstate; CAPTURES",
     "STATE; PRESERVE; use_default_device: bool = true; METADATA"},
    {"GroupByWindowDataset",
     "INPUT; key_func_other_arguments: Tkey_func_other_arguments; "
     "reduce_func_other_arguments: Treduce_func_other_arguments; "
     "window_size_func_other_arguments: Twindow_size_func_other_arguments",
     "key_func: func; reduce_func: func; window_size_func: func; "
     "Tkey_func_other_arguments: list(type) >= 0; Treduce_func_other_arguments: list(type) >= 0; "
     "Twindow_size_func_other_arguments: list(type) >= 0; USUAL"},
    {"BatchDataset", "INPUT; batch_size: int64", "USUAL"},
    {"BatchDatasetV2", "INPUT; batch_size: int64; drop_remainder: bool",
     "parallel_copy: bool = false; USUAL"},
    {"ParallelBatchDataset",
     "INPUT; batch_size: int64; num_parallel_calls: int64; drop_remainder: bool",
     "parallel_copy: bool = false; ELEMENTS; ORDER; METADATA"},
    {"PaddedBatchDataset", "INPUT; PADDING",
     "Toutput_types: list(type) >= 1; SHAPES; N: int >= 1; METADATA"},
    {"PaddedBatchDatasetV2", "INPUT; PADDING; drop_remainder: bool",
     "parallel_copy: bool = false; Toutput_types: list(type) >= 1; SHAPES; N: int >= 1; METADATA"},
    {"UnbatchDataset", "INPUT", "USUAL"},
    {"RebatchDatasetV2", "INPUT; batch_sizes: int64; drop_remainder: bool", "ELEMENTS"},
    {"WindowDataset", "INPUT; size: int64; shift: int64; stride: int64; drop_remainder: bool",
     "USUAL"},
    {"ShuffleDataset", "INPUT; buffer_size: int64; SEEDS",
     "reshuffle_each_iteration: bool = true; USUAL"},
    {"ShuffleDatasetV3", "INPUT; buffer_size: int64; SEEDS; seed_generator: resource",
     "reshuffle_each_iteration: bool = true; USUAL"},
    {"RepeatDataset", "INPUT; count: int64", "USUAL"},
    {"TakeDataset", "INPUT; count: int64", "USUAL"},
    {"SkipDataset", "INPUT; count: int64", "USUAL"},
    {"ShardDataset", "INPUT; num_shards: int64; index: int64",
     "require_non_empty: bool = false; USUAL"},
    {"ZipDataset", "input_datasets: N * variant", "ELEMENTS; N: int >= 1; METADATA"},
    {"ConcatenateDataset", "INPUT; another_dataset: variant", "USUAL"},
    {"DirectedInterleaveDataset",
     "selector_input_dataset: variant; data_input_datasets: N * variant",
     "ELEMENTS; N: int >= 1; stop_on_empty_dataset: bool = false"},
    {"CacheDataset", "INPUT; filename: string", "USUAL"},
    {"CacheDatasetV2", "INPUT; filename: string; cache: resource", "USUAL"},
    {"PrefetchDataset", "INPUT; buffer_size: int64",
     "ELEMENTS; slack_period: int = 0; legacy_autotune: bool = true; buffer_size_min: int = 0; "
     "METADATA"},
    {"IgnoreErrorsDataset", "INPUT", "ELEMENTS; log_warning: bool = false"},
    {"UniqueDataset", "INPUT", "USUAL"},
    {"AssertCardinalityDataset", "INPUT; cardinality: int64", "ELEMENTS"},
    // These ask for tuning that changes no element.
    {"OptionsDataset", "INPUT", "serialized_options: string; USUAL"},
    {"ModelDataset", "INPUT",
     "algorithm: int = 0; cpu_budget: int = 0; ram_budget: int = 0; ELEMENTS"},
    {"OptimizeDataset", "INPUT; optimizations: string",
     "ELEMENTS; optimization_configs: list(string) = []"},
    {"OptimizeDatasetV2",
     "INPUT; optimizations_enabled: string; optimizations_disabled: string; "
     "optimizations_default: string",
     "ELEMENTS; optimization_configs: list(string) = []"},
};

void AddSpecs(OpBuilder& op, OpBuilder& (OpBuilder::*add)(std::string_view),
              std::string_view specs) {
  while (!specs.empty()) {
    const std::string_view spec = specs.substr(0, specs.find("; "));
    specs.remove_prefix(std::min(spec.size() + 2, specs.size()));
    const auto* form = std::find_if(std::begin(kShortForms), std::end(kShortForms),
                                    [&](const auto& entry) { return entry.first == spec; });
    if (form == std::end(kShortForms)) {
      (op.*add)(spec);
    } else {
      AddSpecs(op, add, form->second);
    }
  }
}

OpBuilder& Declare(OpRegistry& ops, const Row& row, std::string_view output = "handle: variant") {
  OpBuilder& op = ops.Add(row.name).Out(output).ShapeFn(shapes::Scalars);
  AddSpecs(op, &OpBuilder::In, row.inputs);
  AddSpecs(op, &OpBuilder::Attr, row.attrs);
  return op;
}

}  // namespace

TFC_OPS(data, dataset) {
  for (const Row& row : kSources) Declare(ops, row).Stateful();
  for (const Row& row : kTransformations) Declare(ops, row);
  for (const char* name : {"DummySeedGenerator", "DummyMemoryCache"}) {
    Declare(ops, {name, "", ""}, "handle: resource");
  }
  Declare(ops, {"DatasetCardinality", "INPUT", "cardinality_options: string = ''"},
          "cardinality: int64");
  for (const Row& row : {Row{"DatasetToSingleElement", "dataset: variant", "USUAL"},
                         Row{"ReduceDataset", "INPUT; initial_state: Tstate; CAPTURES",
                             "STATE; use_inter_op_parallelism: bool = true; METADATA"}}) {
    Declare(ops, row, "components: output_types").Stateful().ShapeFn(shapes::FromOutputShapes);
  }
  Declare(ops, {"DecodeCompressed", "bytes: string", "compression_type: string = ''"},
          "output: string")
      .ShapeFn(shapes::Unchanged);
}

}  // namespace tfcore
