// The ELF files that hold machine code.
#pragma once

#include <elf.h>

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <warpsim/traces/capture/code/encoding.hpp>

namespace warpsim::capture {

/// A section of code is named this, and then its function.
inline constexpr std::string_view kCodePrefix = ".text.";

/// A kernel or a separately compiled function, with the functions that were placed behind it.
struct CodeSection {
  uint32_t index = 0;
  uint32_t symbol = 0;
  std::string_view name;  ///< The function's mangled name.
  std::string_view bytes;
  bool isKernel = false;

  std::vector<Encoding> instructions() const;
};

/// A view of a cubin, whose bytes must outlive it. Damage is an Error.
class Cubin {
 public:
  explicit Cubin(std::string_view bytes);

  static bool startsAt(std::string_view bytes) { return bytes.starts_with(ELFMAG); }
  /// The size of a cubin that is known only by its address, as the driver's functions take it.
  static uint64_t sizeAt(const char* start);

  uint32_t architecture() const;
  const std::vector<CodeSection>& code() const { return code_; }
  const CodeSection& function(std::string_view name) const;
  uint32_t registers(const CodeSection& kernel) const;
  uint32_t barriers(const CodeSection& kernel) const;
  uint64_t codeHash() const;
  bool hasSourceLines() const;

  /// A copy in which the code sections with these indices hold other code, as long as before or longer.
  std::string withCode(const std::map<uint32_t, std::vector<Encoding>>& replacements) const;

 private:
  std::string_view contentOf(const Elf64_Shdr& section) const;
  std::string_view nameOf(const Elf64_Shdr& section) const;
  std::vector<std::string_view> attributes(std::string_view sectionName, uint8_t kind) const;
  void findCode();

  std::string_view bytes_;
  Elf64_Ehdr header_;
  std::vector<Elf64_Shdr> sections_;
  std::optional<uint32_t> symbolTable_;
  std::vector<CodeSection> code_;
};

}  // namespace warpsim::capture
