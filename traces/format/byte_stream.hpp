// The variable-length integers and strings that every part of a trace file is made of.
#pragma once

#include <cstdint>
#include <limits>
#include <string>
#include <string_view>

#include <warpsim/base/error.hpp>

namespace warpsim::traces {

class ByteWriter {
 public:
  void number(uint64_t value) {
    for (; value >= 0x80; value >>= 7) bytes_.push_back(static_cast<char>(value | 0x80));
    bytes_.push_back(static_cast<char>(value));
  }
  /// A wrapped difference, short when it is near 0 on either side.
  void difference(uint64_t value) { number(value << 1 ^ (0 - (value >> 63))); }
  void text(std::string_view value) {
    number(value.size());
    bytes_ += value;
  }
  std::string take() { return std::move(bytes_); }

 private:
  std::string bytes_;
};

/// Every read is checked, and throws an Error that the caller gives a place.
class ByteReader {
 public:
  explicit ByteReader(std::string_view bytes) : next_(bytes.data()), end_(bytes.data() + bytes.size()) {}

  uint64_t number() {
    if (next_ != end_ && static_cast<uint8_t>(*next_) < 0x80) return static_cast<uint8_t>(*next_++);
    uint64_t value = 0;
    for (int shift = 0; shift < 64 && next_ != end_; shift += 7) {
      const auto byte = static_cast<uint8_t>(*next_++);
      value |= uint64_t{byte & 0x7fU} << shift;
      if (byte < 0x80) return value;
    }
    fail("a number is cut off");
  }
  template <class T = uint32_t>
  T upTo(uint64_t most, const char* what) {
    const uint64_t value = number();
    if (value > most) fail("{} is {}, and can be {} at most", what, value, most);
    return static_cast<T>(value);
  }
  uint32_t word(const char* what) { return upTo(std::numeric_limits<uint32_t>::max(), what); }
  /// The length of a list whose items take `itemBytes` or more, so that a false one cannot claim memory.
  uint32_t length(const char* what, size_t itemBytes = 1) { return upTo(left() / itemBytes, what); }
  uint64_t difference() {
    const uint64_t value = number();
    return value >> 1 ^ (0 - (value & 1));
  }
  std::string text() {
    const uint64_t size = number();
    if (size > left()) fail("a text is cut off");
    next_ += size;
    return {next_ - size, next_};
  }
  bool atEnd() const { return next_ == end_; }
  void expectEnd() const {
    if (!atEnd()) fail("{} bytes are left over", left());
  }

 private:
  size_t left() const { return static_cast<size_t>(end_ - next_); }

  const char* next_;
  const char* end_;
};

}  // namespace warpsim::traces
