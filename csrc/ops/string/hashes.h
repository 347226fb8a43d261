// Hashes whose exact values trained models depend on.
#pragma once

#include <cstdint>
#include <string_view>

namespace tfcore {

// FarmHash's Fingerprint64.
uint64_t FarmFingerprint(std::string_view bytes);
// Combines two fingerprints; the order matters.
uint64_t ChainFingerprints(uint64_t first, uint64_t second);
// SipHash-2-4.
uint64_t SipHash(uint64_t key0, uint64_t key1, std::string_view bytes);

}  // namespace tfcore
