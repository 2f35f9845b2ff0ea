#include <warpsim/validation/profiles/decoding.hpp>

#include <iconv.h>

#include <algorithm>
#include <array>
#include <memory>

#include <warpsim/base/error.hpp>
#include <warpsim/base/unicode.hpp>
#include <warpsim/base/unpacking.hpp>
#include <warpsim/validation/profiles/lines.hpp>

namespace warpsim::validation {
namespace {

constexpr uint64_t kLargestExpansion = 200;  // A trace's JSON packs to about a fifteenth.
constexpr uint64_t kAlwaysUnpacked = 64 << 20;
constexpr std::string_view kGzipMagic = "\x1f\x8b";
constexpr std::string_view kColourCode = "\x1b[";

PieceSource piecesOf(std::string_view bytes) {
  return [bytes]() mutable {
    std::string piece(bytes.substr(0, 64 << 10));
    bytes.remove_prefix(piece.size());
    return piece;
  };
}

/// It unpacks twice and only counts the first time, so that refusing a file takes no memory.
std::string gunzip(std::string_view bytes, const std::string& source) try {
  const uint64_t limit = std::clamp(bytes.size() * kLargestExpansion, kAlwaysUnpacked, kLargestProfile);
  uint64_t size = 0;
  for (const PieceSource next = unpackGzip(piecesOf(bytes)); const size_t more = next().size();) {
    if ((size += more) > limit) fail("unpacks to more than the limit of {} bytes", limit);
  }
  std::string text;
  text.reserve(size);
  for (const PieceSource next = unpackGzip(piecesOf(bytes)); text.size() < size;) text += next();
  return text;
} catch (const Error& error) {
  fail("{}: {}", source, error.what());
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

struct BinaryForm {
  size_t offset;
  std::string_view magic;
  std::string_view advice;
};

constexpr auto kBinaryForms = std::to_array<BinaryForm>({
    {0, "PK\x03\x04", "this is a zip file or a workbook; unpack it, or save the sheet as CSV"},
    {257, "ustar", "this is a tar file; unpack it first"},
    {0,
     "\xfd"
     "7zXZ",
     "this is packed with xz; unpack it first"},
    {0, "\x28\xb5\x2f\xfd", "this is packed with zstd; unpack it first"},
    {0, "BZh", "this is packed with bzip2; unpack it first"},
    {0, "\x89HDF", "this is an HDF5 file; of Nsight Systems' exports, give the SQLite one"},
    {0, "\x89PNG", "this is a picture; give the profiler's own file or text"},
    {0, "%PDF", "this is a PDF; give the profiler's own file or text"},
});

/// Not a bell, a backspace, a blank, a line end or the start of a colour code.
bool isStrayControl(unsigned char byte) {
  return byte < ' ' && (byte < '\a' || byte > '\r') && byte != '\x1b';
}

/// Where the first stretch starts in which control characters are more than strays.
std::optional<size_t> startOfBinaryData(std::string_view bytes) {
  constexpr size_t kStretch = 4096;
  constexpr size_t kBytesPerStray = 64;
  for (size_t at = 0; at < bytes.size(); at += kStretch) {
    // The last stretch overlaps the one before, so that it is as long.
    const std::string_view stretch =
        bytes.substr(std::min(at, bytes.size() - std::min(kStretch, bytes.size())), kStretch);
    const auto strays =
        std::ranges::count_if(stretch, [](unsigned char byte) { return isStrayControl(byte); });
    if (static_cast<size_t>(strays) * kBytesPerStray > stretch.size())
      return static_cast<size_t>(std::ranges::find_if(stretch, isStrayControl) - bytes.begin());
  }
  return std::nullopt;
}

}  // namespace

void checkItIsText(std::string_view bytes, const std::string& source) {
  const std::optional<size_t> start = startOfBinaryData(bytes);
  if (!start) return;
  for (const BinaryForm& form : kBinaryForms) {
    if (bytes.substr(std::min(form.offset, bytes.size())).starts_with(form.magic))
      fail("{}: {}", source, form.advice);
  }
  if (bytes.size() >= 4 && bytes[0] != 0 && bytes[1] == 0 && bytes[2] != 0 && bytes[3] == 0)
    fail("{}: this looks like UTF-16 without a byte order mark; save it as UTF-8", source);
  fail("{}: from byte {} on, this is binary data, and no report or export that warpsim reads", source,
       *start);
}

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
