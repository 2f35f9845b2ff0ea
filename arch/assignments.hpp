// Sets and lists parameters by key, for anything that shows them to a ParameterVisitor.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <warpsim/arch/parameter.hpp>

namespace warpsim {
class YamlNode;
}

namespace warpsim::arch {

using VisitParameters = std::function<void(ParameterVisitor&)>;

struct Assignment {
  std::string key;
  std::string value;
  std::string place;  ///< What a message about it starts with.
};

/// Appends a map's entry. Nested maps give dotted keys.
void appendAssignments(const YamlNode& entry, const std::string& prefix,
                       std::vector<Assignment>& assignments);

/// Throws an Error for a value out of range, a key given twice, or an unknown key, with the nearest one.
void assign(const VisitParameters& visit, std::span<const Assignment> assignments);

struct ParameterValue {
  Parameter parameter;
  std::string value;  ///< As `assign` reads it, and valid YAML and, but for a choice, JSON.
};

std::vector<ParameterValue> listParameters(const VisitParameters& visit);
/// They last as long as `parameters`.
std::vector<std::string_view> keysOf(std::span<const ParameterValue> parameters);

}  // namespace warpsim::arch
