// Hashing strings, and crossing feature columns.
#include <algorithm>
#include <limits>

#include "ops/common/murmur.h"
#include "ops/common/sparse_rows.h"
#include "ops/string/hashes.h"
#include "ops/string/map_strings.h"

namespace tfcore {
namespace {

using StringHash = FunctionRef<uint64_t(std::string_view bytes)>;

void Bucketize(KernelContext& ctx, StringHash hash) {
  const uint64_t buckets = ctx.attrs().GetInt("num_buckets");
  MapStrings<int64_t>(ctx, [&](auto text) { return static_cast<int64_t>(hash(text) % buckets); });
}

auto KeyedHash(const std::vector<int64_t>& key, const char* what) {
  TFC_REQUIRE(key.size() == 2, what, " must have 2 elements, but has ", key.size());
  return
      [low = key[0], high = key[1]](std::string_view bytes) { return SipHash(low, high, bytes); };
}

void ToBucket(KernelContext& ctx) { Bucketize(ctx, &MurmurHash); }
void ToBucketFast(KernelContext& ctx) { Bucketize(ctx, &FarmFingerprint); }
void ToBucketStrong(KernelContext& ctx) {
  Bucketize(ctx, KeyedHash(ctx.attrs().GetInts("key"), "key"));
}

void Fingerprint(KernelContext& ctx) {
  char* output = ctx.Allocate(0, ctx.InferShapes()[0]).data<char>();
  const std::string_view method = ctx.input(1).scalar<TString>("method");
  TFC_REQUIRE(method == "farmhash64", "method must be 'farmhash64', but is '", method, "'");
  Tensor data = ctx.input(0);
  const int64_t rows = data.dim(0);
  if (data.dtype() == DType::kString) {
    Tensor hashes(DType::kUInt64, data.shape());
    auto* hash = hashes.data<uint64_t>();
    for (const TString& text : ctx.input(0).span<TString>()) *hash++ = FarmFingerprint(text);
    // A row of one string is not hashed again.
    if (data.size() == rows) return ctx.set_output(0, hashes.Bitcast(DType::kUInt8, {rows, 8}));
    data = hashes;
  }
  for (int64_t row = 0; row < rows; ++row) {
    const size_t row_bytes = data.byte_size() / rows;
    const uint64_t hash = FarmFingerprint({data.data<char>() + row * row_bytes, row_bytes});
    std::memcpy(output + row * sizeof(hash), &hash, sizeof(hash));
  }
}

// A sparse or dense matrix of features: row r has values [splits[r], splits[r + 1]).
struct Column {
  const Tensor* values;
  std::vector<int64_t> splits;
  bool is_sparse;

  bool has_strings() const { return values->dtype() == DType::kString; }
  std::string_view text(int64_t index) const { return values->data<TString>()[index]; }
  const int64_t& number(int64_t index) const { return values->data<int64_t>()[index]; }
};

Column SparseColumn(const Tensor& indices, const Tensor& values, const Tensor& dense_shape) {
  const int64_t count = WithRank(values.shape(), 1, "a sparse column's values")[0];
  Merge(indices.shape(), {count, 2}, "the actual and expected shapes of a sparse column's indices");
  const int64_t rows = WithRank(dense_shape.ToShape(), 2, "a sparse column")[0];
  Column column{&values, std::vector<int64_t>(CheckedAdd(rows, 1)), true};
  int64_t previous = 0;
  for (int64_t i = 0; i < count; ++i) {
    const int64_t row = indices.data<int64_t>()[2 * i];
    TFC_REQUIRE(row >= previous && row < rows, "a sparse column of ", rows, " rows has row ", row,
                " after row ", previous, "; its indices must be in bounds and in order");
    ++column.splits[row + 1];
    previous = row;
  }
  for (int64_t row = 0; row < rows; ++row) column.splits[row + 1] += column.splits[row];
  return column;
}

Column DenseColumn(const Tensor& values) {
  const Shape shape = WithRank(values.shape(), 2, "a dense column");
  Column column{&values, std::vector<int64_t>(CheckedAdd(shape[0], 1)), false};
  for (int64_t row = 0; row <= shape[0]; ++row) column.splits[row] = row * shape[1];
  return column;
}

Column RaggedColumn(const Tensor& values, const Tensor& splits) {
  WithRank(splits.shape(), 1, "row splits");
  Column column{&values, splits.ToInts(), false};
  const std::vector<int64_t>& ends = column.splits;
  TFC_REQUIRE(!ends.empty() && ends[0] == 0 && std::is_sorted(ends.begin(), ends.end()) &&
                  ends.back() == WithRank(values.shape(), 1, "a ragged column's values")[0],
              "row splits must rise from 0 to the number of values");
  return column;
}

bool IsRagged(const KernelContext& ctx) { return ctx.num_outputs() == 2; }
Tensor& Crosses(KernelContext& ctx) { return ctx.output(IsRagged(ctx) ? 0 : 1); }

// RaggedCross names the kind of each column in turn: ragged, sparse or dense.
std::vector<Column> ColumnsInOrder(const KernelContext& ctx) {
  const std::string& order = ctx.attrs().GetString("input_order");
  std::vector<Column> columns;
  for (auto kind = order.begin(); kind != order.end(); ++kind) {
    const auto next = [&](const char* argument) -> const Tensor& {
      const NodeSpec::Range range = ctx.node().InputRange(argument);
      TFC_REQUIRE(std::count(order.begin(), order.end(), *kind) == range.size(), "input_order '",
                  order, "' does not fit the ", range.size(), " ", argument);
      return ctx.input(range.begin + static_cast<int>(std::count(order.begin(), kind, *kind)));
    };
    TFC_REQUIRE(*kind == 'R' || *kind == 'S' || *kind == 'D',
                "input_order may hold only R, S and D");
    columns.push_back(*kind == 'R' ? RaggedColumn(next("ragged_values"), next("ragged_row_splits"))
                      : *kind == 'D' ? DenseColumn(next("dense_inputs"))
                                     : SparseColumn(next("sparse_indices"), next("sparse_values"),
                                                    next("sparse_shape")));
  }
  return columns;
}

std::vector<Column> SparseThenDenseColumns(const KernelContext& ctx) {
  const int count = ctx.node().InputRange("indices").size();
  TFC_REQUIRE(ctx.node().InputRange("values").size() == count, "there are ", count, " indices for ",
              ctx.node().InputRange("values").size(), " values");
  std::vector<Column> columns;
  for (int i = 0; i < count; ++i) {
    columns.push_back(SparseColumn(ctx.input(i), ctx.input(count + i), ctx.input(2 * count + i)));
  }
  const NodeSpec::Range dense = ctx.node().InputRange("dense_inputs");
  for (int i = dense.begin; i < dense.end; ++i) columns.push_back(DenseColumn(ctx.input(i)));
  return columns;
}

std::vector<Column> ReadColumns(const KernelContext& ctx) {
  std::vector<Column> columns = IsRagged(ctx) ? ColumnsInOrder(ctx) : SparseThenDenseColumns(ctx);
  for (const Column& column : columns) {
    MergeDims(std::ssize(column.splits) - 1, std::ssize(columns[0].splits) - 1, "batch sizes");
  }
  return columns;
}

// Sets the outputs to a sparse matrix with every choice of one feature from each column of a row.
// `emit` fills one value from the index chosen in each column.
void Cross(KernelContext& ctx, const std::vector<Column>& columns,
           FunctionRef<void(int64_t position, const std::vector<int64_t>& chosen)> emit) {
  std::vector<int64_t> splits(columns.empty() ? 1 : columns[0].splits.size());
  const int64_t rows = std::ssize(splits) - 1;
  for (int64_t row = 0; row < rows; ++row) {
    int64_t count = 1;
    for (const Column& c : columns) count = CheckedMul(count, c.splits[row + 1] - c.splits[row]);
    splits[row + 1] = CheckedAdd(splits[row], count);
  }
  Crosses(ctx) = Tensor(ctx.output_type(IsRagged(ctx) ? 0 : 1), {splits.back()});
  if (IsRagged(ctx)) {
    ctx.set_output(1, Tensor::FromInts(ctx.output_type(1), splits));
  } else {
    SparseLayout layout = LayoutOfRows(splits);
    ctx.set_output(0, std::move(layout.indices));
    ctx.set_output(2, std::move(layout.dense_shape));
  }

  std::vector<int64_t> chosen(columns.size());
  for (int64_t row = 0; row < rows; ++row) {
    for (int64_t position = splits[row]; position < splits[row + 1]; ++position) {
      int64_t number = position - splits[row];
      for (size_t k = columns.size(); k-- > 0;) {
        const int64_t first = columns[k].splits[row], count = columns[k].splits[row + 1] - first;
        chosen[k] = first + number % count;
        number /= count;
      }
      emit(position, chosen);
    }
  }
}

void CrossAsText(KernelContext& ctx, std::string_view separator) {
  const std::vector<Column> columns = ReadColumns(ctx);
  Cross(ctx, columns, [&](int64_t position, const std::vector<int64_t>& chosen) {
    std::string joined;
    for (size_t k = 0; k < columns.size(); ++k) {
      if (k > 0) joined += separator;
      const Column& column = columns[k];
      joined +=
          column.has_strings() ? StrCat(column.text(chosen[k])) : StrCat(column.number(chosen[k]));
    }
    Crosses(ctx).data<TString>()[position] = joined;
  });
}

// Chains the features' hashes, starting from `seed` if there is one. No buckets means no limit.
void CrossAsHashes(KernelContext& ctx, int64_t num_buckets, std::optional<uint64_t> seed,
                   FunctionRef<uint64_t(const Column& column, int64_t index)> hash_of) {
  const std::vector<Column> columns = ReadColumns(ctx);
  const uint64_t modulus = num_buckets > 0 ? num_buckets : std::numeric_limits<int64_t>::max();
  Cross(ctx, columns, [&](int64_t position, const std::vector<int64_t>& chosen) {
    uint64_t hash = seed.value_or(0);
    for (size_t k = 0; k < columns.size(); ++k) {
      const uint64_t feature = hash_of(columns[k], chosen[k]);
      hash = k > 0 || seed ? ChainFingerprints(hash, feature) : feature;
    }
    Crosses(ctx).data<uint64_t>()[position] = hash % modulus;
  });
}

void CrossByAttributes(KernelContext& ctx) {
  if (ctx.output_type(IsRagged(ctx) ? 0 : 1) == DType::kString) return CrossAsText(ctx, "_X_");
  CrossAsHashes(ctx, ctx.attrs().GetInt("num_buckets"), ctx.attrs().GetInt("hash_key"),
                [](const Column& column, int64_t i) -> uint64_t {
                  return column.has_strings() ? FarmFingerprint(column.text(i)) : column.number(i);
                });
}

void SparseCross(KernelContext& ctx) {
  if (ctx.attrs().GetType("internal_type") == DType::kString) {
    for (const char* attr : {"sparse_types", "dense_types"}) {
      for (DType dtype : ctx.attrs().GetTypes(attr)) {
        TFC_REQUIRE(dtype == DType::kString, "internal_type is string, but a column is ", dtype);
      }
    }
  }
  CrossByAttributes(ctx);
}

void SparseCrossV2(KernelContext& ctx) {
  CrossAsText(ctx, ctx.input(ctx.num_inputs() - 1).scalar<TString>("sep"));
}

void SparseCrossHashed(KernelContext& ctx) {
  const int options = ctx.num_inputs() - 3;
  const bool is_strong = ctx.input(options + 1).scalar<bool>("strong_hash");
  const auto keyed = KeyedHash(ctx.input(options + 2).ToInts(), "salt");
  const auto hash = [&](auto bytes) { return is_strong ? keyed(bytes) : FarmFingerprint(bytes); };
  CrossAsHashes(
      ctx, ctx.input(options).ToInt("num_buckets"), std::nullopt,
      [&](const Column& column, int64_t i) -> uint64_t {
        if (column.has_strings()) return hash(column.text(i));
        if (!is_strong && !column.is_sparse) return column.number(i);
        // TensorFlow hashes only the low four bytes, and models depend on that.
        return hash(std::string_view(reinterpret_cast<const char*>(&column.number(i)), 4));
      });
}

}  // namespace

TFC_KERNELS(string, hash) {
  TFC_KERNEL(StringToHashBucket, ToBucket);
  TFC_KERNEL(StringToHashBucketFast, ToBucketFast);
  TFC_KERNEL(StringToHashBucketStrong, ToBucketStrong);
  TFC_KERNEL(Fingerprint, Fingerprint).Types("T", kAllTypes - kObjectTypes);
  TFC_KERNEL(SparseCross, SparseCross);
  TFC_KERNEL(SparseCrossV2, SparseCrossV2);
  TFC_KERNEL(SparseCrossHashed, SparseCrossHashed);
  TFC_KERNEL(RaggedCross, CrossByAttributes);
}

}  // namespace tfcore
