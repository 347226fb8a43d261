// Reading a file from start to end, compressed or not.
#pragma once

#include "fs/files.h"

namespace tfcore::data {

enum class Compression : uint8_t { kNone, kZlib, kGzip };

// From "", "ZLIB" or "GZIP".
Compression CompressionNamed(std::string_view name);

// Compression needs the system's libz.so.1, which is loaded at first use. Bad data is kDataLoss.
std::string Decompress(std::string_view data, Compression compression);

class Inflater;

class ByteStream final : public RefCounted {
 public:
  ByteStream(const std::string& path, Compression compression);
  ~ByteStream() override;

  // Up to `count` bytes: fewer only at the end. They last until the next call.
  std::string_view Peek(size_t count);
  std::string_view Read(size_t count);
  // Returns false if the file ends first.
  bool Skip(uint64_t count);
  // Without its "\n". Empty at the end.
  std::optional<std::string_view> ReadLine();

  const std::string& path() const { return path_; }
  // Of the next byte, after decompression.
  uint64_t position() const { return position_; }

 private:
  std::string_view Unread() const { return std::string_view(buffer_).substr(start_); }
  // Adds to the buffer, and returns false if there was nothing more.
  bool Refill();

  const std::string path_;
  const Ref<fs::ReadableFile> file_;
  uint64_t file_offset_ = 0;
  Ref<Inflater> inflater_;
  std::string compressed_;
  std::string buffer_;
  size_t start_ = 0;
  uint64_t position_ = 0;
};

}  // namespace tfcore::data
