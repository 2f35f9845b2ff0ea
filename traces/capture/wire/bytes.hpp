// Fixed-layout values inside untrusted bytes.
#pragma once

#include <cstdint>
#include <cstring>
#include <span>
#include <string>
#include <string_view>

#include <warpsim/base/error.hpp>

namespace warpsim::capture {

inline std::string_view slice(std::string_view bytes, uint64_t offset, uint64_t size) {
  if (offset > bytes.size() || size > bytes.size() - offset) {
    fail("damaged data: {} bytes at offset {} lie outside its {} bytes", size, offset, bytes.size());
  }
  return bytes.substr(offset, size);
}

template <class T>
T loadAt(std::string_view bytes, uint64_t offset) {
  T value;
  std::memcpy(&value, slice(bytes, offset, sizeof value).data(), sizeof value);
  return value;
}

template <class T>
void storeAt(std::string& bytes, uint64_t offset, const T& value) {
  slice(bytes, offset, sizeof value);
  std::memcpy(bytes.data() + offset, &value, sizeof value);
}

template <class T>
std::string_view bytesOf(const T& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

inline std::string_view bytesOfWords(std::span<const uint64_t> words) {
  return {reinterpret_cast<const char*>(words.data()), words.size_bytes()};
}

}  // namespace warpsim::capture
