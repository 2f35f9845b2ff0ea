// Kernels written as SASS text, and the records that the device would write for them.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <warpsim/traces/capture/code/kernel_code.hpp>
#include <warpsim/traces/capture/wire/record.hpp>
#include <warpsim/traces/trace.hpp>

namespace fixtures {

using warpsim::capture::Event;
/// Branch targets are written as instruction numbers: "@P0 BRA 3".
using Sass = std::vector<std::string>;

inline constexpr uint32_t kAll = ~0u;
inline constexpr uint64_t kCodeAddress = 0x7f0000100000;
inline constexpr const char* kKernel = "_Z6kernelv";

/// Fills in only the fields that capture reads.
std::vector<warpsim::capture::Encoding> assemble(const Sass& sass);
/// As nvdisasm prints it.
std::string listingOf(const Sass& sass);
/// A cubin with kKernel, of 24 registers and 3 barriers, and a function behind it.
std::string cubinOf(const std::vector<warpsim::capture::Encoding>& code);
warpsim::capture::KernelCode analyse(const Sass& sass);

struct Records {
  Records& from(uint64_t blockNumber, uint32_t warpNumber = 0);
  Records& add(uint32_t instruction, Event event, uint32_t mask, uint64_t base = 0, int32_t stride = 0);
  Records& listed(uint32_t instruction, Event event, uint32_t mask, const std::vector<uint64_t>& values,
                  warpsim::capture::Form form = warpsim::capture::Form::Listed);
  Records& jump(uint32_t instruction, uint32_t mask, uint32_t target) {
    return add(instruction, Event::Jump, mask, 16 * target);
  }
  Records& exit(uint32_t instruction, uint32_t mask = kAll) { return add(instruction, Event::Exit, mask); }

  warpsim::capture::RecordHeader header{.bytes = 4};
  std::vector<uint64_t> words;
};

warpsim::traces::Launch build(const Sass& sass, const Records& records,
                              warpsim::Shape shape = {.block = {32}});

struct Issue {
  uint32_t instruction;
  uint32_t mask;

  bool operator==(const Issue&) const = default;
};

/// Warps are numbered through the launch.
std::vector<Issue> pathOf(const warpsim::traces::Launch& launch, size_t warp = 0);
/// For each execution its lanes' addresses, or its Value.
std::vector<std::vector<uint64_t>> operandsOf(const warpsim::traces::Launch& launch, uint32_t instruction,
                                              warpsim::traces::Operand operand, size_t warp = 0);

}  // namespace fixtures
