// The "-key = value" lines that open a kernel's file.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <warpsim/base/shape.hpp>
#include <warpsim/traces/accelsim/text_source.hpp>

namespace warpsim::traces::accelsim {

/// The size of each window through which generic addresses reach shared and local memory.
inline constexpr uint64_t kWindowBytes = 16 << 20;

/// Under this key an export lists what it lost, a sentence a line. Accel-Sim ignores keys that it does not
/// know.
inline constexpr std::string_view kNoteKey = "warpsim note";

struct Header {
  std::string kernelName;
  std::vector<std::string> notes;
  Shape shape;
  uint32_t architecture = 0;
  uint32_t tracerVersion = 1;  ///< Its whole part.
  uint64_t sharedWindow = 0;
  uint64_t localWindow = 0;
  bool hasLineNumbers = false;
  bool blockBegun = false;  ///< False if the file ends before its first block.
};

/// Reads up to and including the first #BEGIN_TB. Refuses the tracer's raw output, which has none.
Header readHeader(LineReader& lines);

struct Assignment {
  std::string_view key;
  std::string_view value;
};

Assignment splitAssignment(std::string_view line);

/// "4,2,1", with or without parentheses.
Dim3 parseTriple(std::string_view text);

}  // namespace warpsim::traces::accelsim
