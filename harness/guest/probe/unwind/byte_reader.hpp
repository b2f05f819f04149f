#pragma once

#include <cstdint>

namespace assay::probe {

/// Reads DWARF's encodings from a range of this process's memory. Reading past the end, or an encoding that
/// is not supported, yields zeros and makes ok() false for good.
class ByteReader {
 public:
  ByteReader() = default;
  ByteReader(uintptr_t begin, uintptr_t end) : position_(begin), end_(end), ok_(begin <= end) {}

  bool ok() const { return ok_; }
  bool at_end() const { return !ok_ || position_ == end_; }
  uintptr_t position() const { return position_; }
  void fail() { ok_ = false; }

  /// Skips `bytes`, and returns a reader of them.
  ByteReader take(uint64_t bytes) {
    if (!ok_ || bytes > end_ - position_) {
      ok_ = false;
      return {};
    }
    position_ += bytes;
    return {position_ - bytes, position_};
  }

  template <typename T>
  T fixed() {
    T value = 0;
    const ByteReader bytes = take(sizeof(T));
    if (bytes.ok_) __builtin_memcpy(&value, reinterpret_cast<const void*>(bytes.position_), sizeof(T));
    return value;
  }

  uint64_t uleb() { return leb(false); }
  int64_t sleb() { return static_cast<int64_t>(leb(true)); }

  /// A pointer in one of the DW_EH_PE encodings. An indirect one is not followed.
  uintptr_t pointer(uint8_t encoding) {
    constexpr uint8_t kRelativeToItself = 0x10;
    const uintptr_t base = (encoding & 0x70) == kRelativeToItself ? position_ : 0;
    return base + number(encoding);
  }

  /// The same without its base.
  uint64_t number(uint8_t encoding) {
    switch (encoding & 0x0f) {
      case 0x00:
      case 0x04:
      case 0x0c:
        return fixed<uint64_t>();
      case 0x01:
        return uleb();
      case 0x02:
        return fixed<uint16_t>();
      case 0x03:
        return fixed<uint32_t>();
      case 0x09:
        return sleb();
      case 0x0a:
        return fixed<int16_t>();
      case 0x0b:
        return fixed<int32_t>();
      default:
        fail();
        return 0;
    }
  }

 private:
  uint64_t leb(bool is_signed) {
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
      const auto byte = fixed<uint8_t>();
      value |= uint64_t{byte & 0x7fU} << shift;
      if ((byte & 0x80) != 0) continue;
      if (is_signed && (byte & 0x40) != 0 && shift + 7 < 64) value |= ~uint64_t{0} << (shift + 7);
      return value;
    }
    fail();
    return 0;
  }

  uintptr_t position_ = 0;
  uintptr_t end_ = 0;
  bool ok_ = false;
};

}  // namespace assay::probe
