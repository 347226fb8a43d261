// The Castagnoli checksum, which guards checkpoints.
#pragma once

#include <bit>
#include <cstdint>
#include <string_view>

namespace tfcore {

// Continues from `crc`, the checksum of what came before.
uint32_t Crc32c(std::string_view data, uint32_t crc = 0);

// Files hold checksums in this form, since a CRC is weak over data that contains CRCs.
inline uint32_t MaskCrc(uint32_t crc) { return std::rotr(crc, 15) + 0xa282ead8u; }

}  // namespace tfcore
