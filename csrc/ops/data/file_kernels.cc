// Datasets of the records in files: lines, TFRecords, and records of one length.
#include <cstring>

#include "core/file_access.h"
#include "formats/crc32c.h"
#include "ops/data/byte_stream.h"
#include "ops/data/dataset.h"

namespace tfcore {
namespace {

using namespace data;

constexpr uint64_t kMaxRecordSize = uint64_t{1} << 32;

struct Layout {
  // Gives the next record, or nothing at the end.
  std::optional<std::string_view> (*read)(ByteStream& stream, const Layout& layout) = nullptr;
  std::vector<int64_t> starts;  // how much of each file to skip; empty for nothing
  size_t record_size = 0;
  size_t footer_size = 0;
};

void SetRecords(KernelContext& ctx, const Layout& layout) {
  const Tensor paths = ctx.input(0);
  WithRankAtMost(paths.shape(), 1, "filenames");
  for (const TString& path : paths.span<TString>()) {
    RequireAccess(ctx.node(), path.view(), Access::kRead);
  }
  TFC_REQUIRE(InputInt(ctx, "buffer_size") >= kAutotune, "buffer_size must not be negative");
  const Compression compression =
      CompressionNamed(InputList(ctx, "compression_type")[0].scalar<TString>("compression_type"));
  SetDataset(ctx, kUnknown, [=] {
    return MakeCursor([=, next = int64_t{0}, open = Ref<ByteStream>()](RunEnvironment& run,
                                                                       Element& out) mutable {
      while (open || next < paths.size()) {
        run.CheckAlive();
        // A failure drops the stream, so reading goes on with the next file.
        Ref<ByteStream> stream = std::exchange(open, nullptr);
        if (!stream) {
          const int64_t index = next++;
          stream =
              MakeRef<ByteStream>(std::string(paths.data<TString>()[index].view()), compression);
          if (!layout.starts.empty() && !stream->Skip(layout.starts[index])) {
            Fail(Code::kDataLoss, stream->path(), " has fewer than the ", layout.starts[index],
                 " bytes that come before its first record");
          }
        }
        if (const auto record = layout.read(*stream, layout)) {
          out = {Tensor::String(*record)};
          open = std::move(stream);
          return true;
        }
      }
      return false;
    });
  });
}

std::optional<std::string_view> ReadLine(ByteStream& stream, const Layout& /*layout*/) {
  std::optional<std::string_view> line = stream.ReadLine();
  if (line && line->ends_with('\r')) line->remove_suffix(1);
  return line;
}

void TextLines(KernelContext& ctx) { SetRecords(ctx, {.read = ReadLine}); }

// A record is its length in 8 bytes and then its data, each followed by a masked checksum.
std::optional<std::string_view> ReadTfRecord(ByteStream& stream, const Layout& /*layout*/) {
  const uint64_t start = stream.position();
  if (stream.Peek(1).empty()) return std::nullopt;
  const auto read_checked = [&](uint64_t size) {
    uint32_t crc = 0;
    const std::string_view data = stream.Read(size + sizeof crc);
    if (data.size() < sizeof crc || data.size() - sizeof crc < size) {
      Fail(Code::kDataLoss, stream.path(), ": truncated record at ", start);
    }
    std::memcpy(&crc, data.data() + size, sizeof crc);
    if (crc != MaskCrc(Crc32c(data.substr(0, size)))) {
      Fail(Code::kDataLoss, stream.path(), ": corrupted record at ", start,
           start == 0 ? ". Is it a TFRecord file, and is its compression_type right?" : "");
    }
    return data.substr(0, size);
  };
  uint64_t size = 0;
  std::memcpy(&size, read_checked(sizeof size).data(), sizeof size);
  if (size > kMaxRecordSize) {
    Fail(Code::kDataLoss, stream.path(), ": the record at ", start, " claims to have ", size,
         " bytes, and the limit is 4 GiB");
  }
  return read_checked(size);
}

void TfRecords(KernelContext& ctx) {
  Layout layout{.read = ReadTfRecord};
  if (ctx.num_inputs() > 3) layout.starts = ctx.input(3).ToInts();
  TFC_REQUIRE(layout.starts.empty() || std::ssize(layout.starts) == ctx.input(0).size(),
              "there must be one of byte_offsets for each file");
  SetRecords(ctx, layout);
}

std::optional<std::string_view> ReadFixed(ByteStream& stream, const Layout& layout) {
  const size_t left = stream.Peek(layout.record_size + layout.footer_size).size();
  if (left == layout.footer_size) return std::nullopt;
  TFC_REQUIRE(left == layout.record_size + layout.footer_size, stream.path(),
              ", without its header and footer, is not made of records of ", layout.record_size,
              " bytes");
  return stream.Read(layout.record_size);
}

void FixedLengthRecords(KernelContext& ctx) {
  const int64_t header = InputInt(ctx, "header_bytes");
  const int64_t footer = InputInt(ctx, "footer_bytes");
  TFC_REQUIRE(header >= 0 && footer >= 0, "header_bytes and footer_bytes must not be negative");
  SetRecords(
      ctx, {ReadFixed, std::vector<int64_t>(ctx.input(0).size(), header),
            static_cast<size_t>(InputPositive(ctx, "record_bytes")), static_cast<size_t>(footer)});
}

void DecodeCompressed(KernelContext& ctx) {
  const Compression compression = CompressionNamed(ctx.attrs().GetString("compression_type"));
  TString* out = ctx.Allocate(0, ctx.input(0).shape()).data<TString>();
  for (const TString& item : ctx.input(0).span<TString>()) *out++ = Decompress(item, compression);
}

}  // namespace

TFC_KERNELS(data, file) {
  TFC_KERNEL(TextLineDataset, TextLines);
  TFC_KERNEL(TFRecordDataset, TfRecords);
  TFC_KERNEL(TFRecordDatasetV2, TfRecords);
  TFC_KERNEL(FixedLengthRecordDatasetV2, FixedLengthRecords);
  TFC_KERNEL(DecodeCompressed, DecodeCompressed);
}

}  // namespace tfcore
