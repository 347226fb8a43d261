#include "ops/data/byte_stream.h"

#include <dlfcn.h>

#include <algorithm>

#include "base/error.h"

namespace tfcore::data {
namespace {

constexpr size_t kChunkSize = size_t{1} << 18;

// zlib's z_stream, whose layout is part of its stable interface.
struct ZStream {
  const char* next_in;
  unsigned avail_in;
  unsigned long total_in;
  char* next_out;
  unsigned avail_out;
  unsigned long total_out;
  const char* message;
  void* internals[4];
  int data_type;
  unsigned long adler;
  unsigned long reserved;
};

struct Zlib {
  static const Zlib& Get() {
    static const Zlib zlib;
    return zlib;
  }

  template <typename Function>
  Function* Find(const char* name) const {
    void* symbol = library ? dlsym(library, name) : nullptr;
    if (symbol) return reinterpret_cast<Function*>(symbol);
    Fail(Code::kUnimplemented, "compressed data needs zlib (", kName, "), which was not found");
  }

#ifdef __APPLE__
  static constexpr const char* kName = "libz.1.dylib";
#else
  static constexpr const char* kName = "libz.so.1";
#endif
  void* const library = dlopen(kName, RTLD_NOW | RTLD_LOCAL);
  int (*const init)(ZStream*, int, const char*,
                    int) = Find<int(ZStream*, int, const char*, int)>("inflateInit2_");
  int (*const inflate)(ZStream*, int) = Find<int(ZStream*, int)>("inflate");
  int (*const reset)(ZStream*) = Find<int(ZStream*)>("inflateReset");
  int (*const end)(ZStream*) = Find<int(ZStream*)>("inflateEnd");
};

}  // namespace

class Inflater final : public RefCounted {
 public:
  explicit Inflater(Compression compression) {
    const int window_bits = compression == Compression::kGzip ? 15 + 16 : 15;
    if (zlib_.init(&stream_, window_bits, "1", sizeof stream_) != 0) {
      Fail(Code::kResourceExhausted, "zlib could not start");
    }
  }
  Inflater(const Inflater&) = delete;
  Inflater& operator=(const Inflater&) = delete;
  ~Inflater() override { zlib_.end(&stream_); }

  bool needs_input() const { return stream_.avail_in == 0 && stream_.avail_out > 0; }
  // At most a chunk, which must last until more is needed.
  void Feed(std::string_view input) {
    stream_.next_in = input.data();
    stream_.avail_in = static_cast<unsigned>(input.size());
  }

  // Appends up to a chunk. Streams that follow each other count as one, as they do for gzip.
  void Inflate(std::string& out, std::string_view what) {
    constexpr int kStreamEnd = 1;
    constexpr int kNoProgress = -5;
    out.resize(out.size() + kChunkSize);
    stream_.next_out = &out[out.size() - kChunkSize];
    stream_.avail_out = kChunkSize;
    if (stream_.avail_in > 0) is_midway_ = true;
    const int result = zlib_.inflate(&stream_, 0);
    out.erase(out.size() - stream_.avail_out);
    if (result == kStreamEnd) {
      is_midway_ = false;
      zlib_.reset(&stream_);
    } else if (result != 0 && result != kNoProgress) {
      Fail(Code::kDataLoss, what,
           " cannot be decompressed: ", stream_.message ? stream_.message : "unknown error",
           ". Check its compression type");
    }
  }

  void CheckComplete(std::string_view what) const {
    if (is_midway_) Fail(Code::kDataLoss, what, " ends in the middle of compressed data");
  }

 private:
  const Zlib& zlib_ = Zlib::Get();
  ZStream stream_ = {.avail_out = 1};
  bool is_midway_ = false;
};

Compression CompressionNamed(std::string_view name) {
  if (name == "ZLIB") return Compression::kZlib;
  if (name == "GZIP") return Compression::kGzip;
  TFC_REQUIRE(name.empty(), "compression_type must be '', 'ZLIB' or 'GZIP', not '", name, "'");
  return Compression::kNone;
}

std::string Decompress(std::string_view data, Compression compression) {
  if (compression == Compression::kNone) return std::string(data);
  const auto inflater = MakeRef<Inflater>(compression);
  std::string out;
  while (!data.empty() || !inflater->needs_input()) {
    if (inflater->needs_input()) {
      inflater->Feed(data.substr(0, kChunkSize));
      data.remove_prefix(std::min(data.size(), kChunkSize));
    }
    inflater->Inflate(out, "a string");
  }
  inflater->CheckComplete("a string");
  return out;
}

ByteStream::ByteStream(const std::string& path, Compression compression)
    : path_(path), file_(fs::Open(path)) {
  if (compression != Compression::kNone) inflater_ = MakeRef<Inflater>(compression);
}

ByteStream::~ByteStream() = default;

bool ByteStream::Refill() {
  buffer_.erase(0, std::exchange(start_, 0));
  const auto read_onto = [&](std::string& out) {
    const size_t size = out.size();
    out.resize(size + kChunkSize);
    const size_t count = file_->Read(file_offset_, kChunkSize, &out[size]);
    out.resize(size + count);
    file_offset_ += count;
    return count > 0;
  };
  if (!inflater_) return read_onto(buffer_);
  if (inflater_->needs_input()) {
    compressed_.clear();
    if (!read_onto(compressed_)) {
      inflater_->CheckComplete(path_);
      return false;
    }
    inflater_->Feed(compressed_);
  }
  inflater_->Inflate(buffer_, path_);
  return true;
}

std::string_view ByteStream::Peek(size_t count) {
  while (Unread().size() < count && Refill()) {
  }
  return Unread().substr(0, count);
}

std::string_view ByteStream::Read(size_t count) {
  const std::string_view data = Peek(count);
  start_ += data.size();
  position_ += data.size();
  return data;
}

bool ByteStream::Skip(uint64_t count) {
  while (count > 0) {
    const size_t skipped = Read(std::min<uint64_t>(count, kChunkSize)).size();
    if (skipped == 0) return false;
    count -= skipped;
  }
  return true;
}

std::optional<std::string_view> ByteStream::ReadLine() {
  size_t searched = 0;
  do {
    const size_t end = Unread().find('\n', searched);
    if (end != std::string_view::npos) return Read(end + 1).substr(0, end);
    searched = Unread().size();
  } while (Refill());
  return searched == 0 ? std::nullopt : std::optional(Read(searched));
}

}  // namespace tfcore::data
