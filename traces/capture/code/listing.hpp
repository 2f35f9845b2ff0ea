// Disassembles a cubin's functions with nvdisasm.
#pragma once

#include <filesystem>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <warpsim/traces/capture/code/cubin.hpp>
#include <warpsim/traces/program.hpp>

namespace warpsim::capture {

struct Listing {
  /// By function. Each local label in an operand is replaced by its offset, and a function's keeps its name.
  std::map<std::string, std::vector<traces::Instruction>, std::less<>> functions;
  std::vector<std::string> files;  ///< Without their folders, which belong to the machine that compiled them.
};

Listing parseListing(std::string_view text);

/// With source lines and the names of callees. `cubin` is the file that holds `functions`.
Listing disassembleCubin(const std::filesystem::path& nvdisasm, const std::filesystem::path& cubin,
                         std::span<const CodeSection> functions);

/// From the code alone, which is quicker, and works for cubins that libraries put together at run time.
Listing disassembleCode(const std::filesystem::path& nvdisasm, uint32_t architecture,
                        std::span<const CodeSection> functions);

}  // namespace warpsim::capture
