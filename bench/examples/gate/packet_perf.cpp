#include <assay/workload.hpp>
#include <cstdint>
#include <string>
#include <string_view>

namespace {

constexpr std::uint64_t kFnvBasis = 0xcbf29ce484222325;
constexpr std::uint64_t kFnvPrime = 0x100000001b3;

std::uint64_t packet_checksum(std::string_view packet) {
  std::uint64_t hash = kFnvBasis;
  for (const unsigned char byte : packet) hash = (hash ^ byte) * kFnvPrime;
  return hash;
}

std::uint64_t seal(std::string_view packet) {
  const std::uint64_t checksum = packet_checksum(packet);
  return checksum ^ packet.size();
}

}  // namespace

ASSAY_WORKLOAD("seal/64KiB", workload) {
  const std::string packet(65536, 'p');
  workload.measure([&] { return seal(packet); });
}
