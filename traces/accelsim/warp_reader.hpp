// Turns a warp's instruction lines into its path and its accesses.
#pragma once

#include <memory>
#include <string_view>

#include <warpsim/traces/accelsim/instruction_text.hpp>
#include <warpsim/traces/accelsim/program_builder.hpp>
#include <warpsim/traces/format/warp_recorder.hpp>

namespace warpsim::traces::accelsim {

class WarpReader {
 public:
  explicit WarpReader(const Header& header) : header_(header), program_(header) {}

  void readLine(std::string_view line, WarpRecorder& warp);
  void endWarp(WarpRecorder& warp);
  std::shared_ptr<const Program> finish() { return program_.finish(); }

 private:
  struct Place {
    Space space;
    uint64_t address;
  };

  Place resolve(const KnownLine& known, uint64_t address) const;
  void readAddresses(const KnownLine& known, uint32_t mask, Tokens& tokens, WarpRecorder& warp) const;

  const Header& header_;
  ProgramBuilder program_;
  Step open_;  ///< Consecutive lines with one mask reach the recorder together.
};

}  // namespace warpsim::traces::accelsim
