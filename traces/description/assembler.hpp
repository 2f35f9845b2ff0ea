// Turns a description's steps into SASS instructions, whose registers carry the dependences.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include <warpsim/traces/description/kernel.hpp>

namespace warpsim::traces::description {

using Registers = std::vector<Register>;

/// A step's value for `key`, if it has one. A step may be a bare word.
const YamlNode* option(const YamlNode& step, std::string_view key);

class Assembler {
 public:
  explicit Assembler(FileState& file) : file_(file) {}

  uint32_t size() const { return static_cast<uint32_t>(program_.instructions.size()); }
  /// Refuses a value that is read and never written.
  Program finish();

  /// One instruction with exactly these registers. A predicate among its sources is its guard.
  Range emit(const YamlNode& step, std::string_view opcode, Registers destinations = {},
             Registers sources = {}, std::string_view lastOperand = "");
  /// `count` instructions that take turns on `chains` registers, each reading the one that it writes.
  Range arithmetic(const YamlNode& step, std::string_view opcode, uint32_t count, uint32_t chains);
  /// `count` independent instructions with results, which the next step that has no `from` reads.
  Range produce(const YamlNode& step, std::string_view opcode, uint32_t count,
                std::string_view lastOperand = "");
  /// `count` instructions without results.
  Range consume(const YamlNode& step, std::string_view opcode, uint32_t count);

 private:
  static constexpr Register kFirstNamed = Step::kMaxLoopDepth;  ///< Those below it count the loops.
  static constexpr Register kFirstUnnamed = 160;
  static constexpr Register kUnnamed = 255 - kFirstUnnamed;

  /// The first `count` registers of a named value.
  Registers value(const YamlNode& step, const std::string& name, uint32_t count);
  Registers named(const YamlNode& from);
  /// Those that `from` names, or else the results that nothing has read yet.
  Registers inputsOf(const YamlNode& step);

  FileState& file_;
  Program program_;
  std::map<std::string, Registers> values_;
  std::map<std::string, const YamlNode*> readUnwritten_;
  Registers unread_;
  Register nextNamed_ = kFirstNamed;
  uint32_t unnamedUsed_ = 0;
};

}  // namespace warpsim::traces::description
