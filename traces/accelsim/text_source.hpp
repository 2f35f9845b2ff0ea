// The text of a kernel's file, whichever way it is packed, in pieces and in lines.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include <warpsim/base/error.hpp>
#include <warpsim/base/unpacking.hpp>

namespace warpsim::traces::accelsim {

/// In either case of letters. `ending` is in lower case.
bool endsIn(std::string_view name, std::string_view ending);

struct PackedFile {
  std::string name;
  uint64_t size = 0;
  /// Exactly these bytes, which must lie within the file.
  std::function<std::string(uint64_t offset, uint64_t bytes)> read;
};

inline constexpr uint64_t kPieceBytes = 64 << 10;
inline constexpr size_t kMaxLineBytes = 1 << 20;

/// A .tracez file as the text of the same .traceg file.
PieceSource unpackTracez(const PackedFile& file);

class LineReader {
 public:
  /// The ending of the file's name says how it is packed.
  explicit LineReader(const PackedFile& file);

  /// The next line that is not blank, without the space around it. It lasts until the next call.
  std::optional<std::string_view> next();

  /// `error`, with the file and the current line's number before it.
  Error locate(const Error& error) const;

 private:
  std::optional<std::string_view> nextRaw();

  std::string name_;
  PieceSource source_;
  std::string piece_;
  size_t position_ = 0;
  std::string joined_;  ///< A line that spans pieces.
  uint64_t number_ = 0;
};

}  // namespace warpsim::traces::accelsim
