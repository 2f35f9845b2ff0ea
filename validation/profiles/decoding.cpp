#include <warpsim/validation/profiles/decoding.hpp>

#include <iconv.h>
#define ZLIB_CONST
#include <zlib.h>

#include <algorithm>
#include <array>
#include <functional>
#include <memory>

#include <warpsim/base/error.hpp>
#include <warpsim/validation/profiles/lines.hpp>

namespace warpsim::validation {
namespace {

constexpr uint64_t kLargestExpansion = 200;  // A trace's JSON packs to about a fifteenth.
constexpr uint64_t kAlwaysUnpacked = 64 << 20;
constexpr std::string_view kGzipMagic = "\x1f\x8b";
constexpr std::string_view kColourCode = "\x1b[";
constexpr std::string_view kNoBreakSpace = "\u00a0";

/// A file that was appended to has several members, one after another.
void inflateMembers(std::string_view bytes, const std::string& source,
                    const std::function<void(std::string_view piece)>& take) {
  z_stream stream{};
  if (inflateInit2(&stream, MAX_WBITS + 16) != Z_OK) throw std::bad_alloc();
  const std::unique_ptr<z_stream, int (*)(z_streamp)> owner(&stream, inflateEnd);
  stream.next_in = reinterpret_cast<const Bytef*>(bytes.data());
  stream.avail_in = static_cast<uInt>(bytes.size());
  std::array<char, 1 << 16> buffer;
  while (true) {
    stream.next_out = reinterpret_cast<Bytef*>(buffer.data());
    stream.avail_out = buffer.size();
    const int status = inflate(&stream, Z_NO_FLUSH);
    if (status != Z_OK && status != Z_STREAM_END) fail("{}: its gzip data is truncated or damaged", source);
    take({buffer.data(), buffer.size() - stream.avail_out});
    if (status == Z_OK) continue;
    if (!bytes.substr(bytes.size() - stream.avail_in).starts_with(kGzipMagic)) return;
    inflateReset(&stream);
  }
}

/// It measures first, so that refusing takes no memory.
std::string gunzip(std::string_view bytes, const std::string& source) {
  const uint64_t limit = std::clamp(bytes.size() * kLargestExpansion, kAlwaysUnpacked, kLargestProfile);
  uint64_t size = 0;
  inflateMembers(bytes, source, [&](std::string_view piece) {
    size += piece.size();
    if (size > limit) fail("{}: unpacks to more than the limit of {} bytes", source, limit);
  });
  std::string text;
  text.reserve(size);
  inflateMembers(bytes, source, [&](std::string_view piece) { text += piece; });
  return text;
}

/// What PowerShell's > writes.
std::string fromUtf16(std::string_view bytes, const std::string& source) {
  std::string text(bytes.size() * 2, '\0');
  char* in = const_cast<char*>(bytes.data());
  char* out = text.data();
  size_t inLeft = bytes.size();
  size_t outLeft = text.size();
  const std::unique_ptr<void, int (*)(iconv_t)> converter(iconv_open("UTF-8", "UTF-16"), iconv_close);
  if (iconv(converter.get(), &in, &inLeft, &out, &outLeft) == static_cast<size_t>(-1)) {
    fail("{}: invalid UTF-16 at byte {}", source, bytes.size() - inLeft);
  }
  text.resize(text.size() - outLeft);
  return text;
}

}  // namespace

std::optional<std::string> decodedText(std::string_view bytes, const std::string& source) {
  std::optional<std::string> text;
  if (bytes.starts_with(kGzipMagic)) bytes = text.emplace(gunzip(bytes, source));
  if (bytes.starts_with("\xff\xfe") || bytes.starts_with("\xfe\xff")) text = fromUtf16(bytes, source);
  return text;
}

std::optional<std::string> withoutPasteMarks(std::string_view text) {
  if (!contains(text, kColourCode) && !contains(text, kNoBreakSpace)) return std::nullopt;
  std::string plain;
  plain.reserve(text.size());
  while (!text.empty()) {
    if (text.starts_with(kColourCode)) {
      const size_t end = text.find_first_not_of("0123456789;", kColourCode.size());
      if (end < text.size() && text[end] == 'm') {
        text.remove_prefix(end + 1);
        continue;
      }
    }
    const bool noBreak = text.starts_with(kNoBreakSpace);
    plain += noBreak ? ' ' : text[0];
    text.remove_prefix(noBreak ? kNoBreakSpace.size() : 1);
  }
  return plain;
}

}  // namespace warpsim::validation
