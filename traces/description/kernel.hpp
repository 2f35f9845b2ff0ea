// A described kernel, between its YAML and its trace.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include <warpsim/base/yaml.hpp>
#include <warpsim/traces/description/address.hpp>
#include <warpsim/traces/description/expression.hpp>
#include <warpsim/traces/trace.hpp>

namespace warpsim::traces::description {

struct Statement {
  enum class Kind : uint8_t { Plain, Access, Loop, If, Exit };

  Kind kind = Kind::Plain;
  Range instructions;    ///< Its own, before any body.
  Range closing;         ///< A loop's branch back, or the branch over an else.
  uint32_t address = 0;  ///< Index into Kernel::addresses.
  Expression control;    ///< A loop's count, or a condition.
  bool folds = false;    ///< Every iteration of this loop takes the same path.
  std::vector<Statement> body;
  std::vector<Statement> otherwise;
};

struct Kernel {
  Shape shape;
  std::string place;
  std::shared_ptr<const Program> program;
  std::vector<Statement> body;
  std::vector<Address> addresses;
  VariableSet controlUses = 0;  ///< What the paths of its warps depend on.
};

/// What the launches of one file share.
struct FileState {
  static constexpr uint64_t kMaxSize = 1 << 21;

  std::string source;
  std::map<std::string, uint64_t> arrays;  ///< Numbered, so that a name means one address in all launches.
  uint64_t size = 0;

  /// Counts an instruction, a name or a few characters of a formula against kMaxSize.
  void spend(const YamlNode& at, uint64_t more);
};

/// Adds the program and the statements, and the barriers that they use, to a kernel that has its shape.
void compileBody(const YamlNode& body, Scope scope, FileState& file, Kernel& kernel);

/// Counts the kernel's instructions, which takes time in proportion to its warps only if blocks differ in
/// path.
Trace traceOf(const std::shared_ptr<const Kernel>& kernel);

}  // namespace warpsim::traces::description
