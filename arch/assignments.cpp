#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include <warpsim/arch/assignments.hpp>
#include <warpsim/base/text.hpp>
#include <warpsim/base/yaml.hpp>

namespace warpsim::arch {
namespace {

constexpr size_t kLongestList = 1 << 16;

uint32_t countFor(const Parameter& parameter, std::string_view text) {
  return static_cast<uint32_t>(
      countWithin(text, static_cast<uint64_t>(parameter.least),
                  static_cast<uint64_t>(std::min<double>(parameter.most, UINT32_MAX))));
}

/// "[1, 2]" or "1,2".
std::vector<uint32_t> listFor(const Parameter& parameter, std::string_view text) {
  text = trimBlanks(text);
  if (text.starts_with('[') && text.ends_with(']')) text = trimBlanks(text.substr(1, text.size() - 2));
  std::vector<uint32_t> values;
  while (!text.empty()) {
    if (values.size() == kLongestList) fail("a list has at most {} entries", kLongestList);
    const size_t end = std::min(text.find(','), text.size());
    values.push_back(countFor(parameter, text.substr(0, end)));
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return values;
}

class Assigner final : public ParameterVisitor {
 public:
  explicit Assigner(std::span<const Assignment> assignments) {
    for (const Assignment& assignment : assignments) {
      if (!waiting_.emplace(assignment.key, &assignment).second)
        fail("{}: this key is given twice", assignment.place);
    }
  }

  bool isWaiting(const std::string& key) const { return waiting_.contains(key); }

  void count(const Parameter& parameter, uint32_t& value) override {
    set(parameter, value, [&](auto& text) { return countFor(parameter, text); });
  }
  void real(const Parameter& parameter, double& value) override {
    set(parameter, value, [&](auto& text) { return numberWithin(text, parameter.least, parameter.most); });
  }
  void flag(const Parameter& parameter, bool& value) override { set(parameter, value, flagFrom); }
  void list(const Parameter& parameter, std::vector<uint32_t>& values) override {
    set(parameter, values, [&](auto& text) { return listFor(parameter, text); });
  }
  void named(const Parameter& parameter, size_t& index, Names names) override {
    set(parameter, index, [&](auto& text) { return indexAmong(text, {names.begin(), names.size()}); });
  }

 private:
  template <class Value, class Parse>
  void set(const Parameter& parameter, Value& value, Parse parse) {
    const auto found = waiting_.extract(parameter.key);
    if (found.empty()) return;
    try {
      value = parse(found.mapped()->value);
    } catch (const Error& error) {
      fail("{}: {}", found.mapped()->place, error.what());
    }
  }

  std::map<std::string, const Assignment*> waiting_;
};

class Lister final : public ParameterVisitor {
 public:
  std::vector<ParameterValue> values;

  void count(const Parameter& parameter, uint32_t& value) override { add(parameter, value); }
  void real(const Parameter& parameter, double& value) override { add(parameter, value); }
  void flag(const Parameter& parameter, bool& value) override { add(parameter, value); }
  void list(const Parameter& parameter, std::vector<uint32_t>& items) override {
    add(parameter, fmt::format("[{}]", fmt::join(items, ", ")));
  }
  void named(const Parameter& parameter, size_t& index, Names names) override {
    add(parameter, names.begin()[index]);
  }

 private:
  template <class Value>
  void add(const Parameter& parameter, const Value& value) {
    values.push_back({parameter, fmt::format("{}", value)});
  }
};

}  // namespace

void appendAssignments(const YamlNode& entry, const std::string& prefix,
                       std::vector<Assignment>& assignments) {
  const std::string key = prefix + entry.key();
  if (!entry.isMap()) return assignments.push_back({key, entry.flatText(), entry.place()});
  for (const YamlNode& inner : entry.entries()) appendAssignments(inner, key + ".", assignments);
}

void assign(const VisitParameters& visit, std::span<const Assignment> assignments) {
  Assigner assigner(assignments);
  visit(assigner);
  for (const Assignment& assignment : assignments) {
    if (!assigner.isWaiting(assignment.key)) continue;
    const std::vector<ParameterValue> known = listParameters(visit);
    fail("{}: unknown key{}", assignment.place, suggestNearest(assignment.key, keysOf(known)));
  }
}

std::vector<ParameterValue> listParameters(const VisitParameters& visit) {
  Lister lister;
  visit(lister);
  return std::move(lister.values);
}

std::vector<std::string_view> keysOf(std::span<const ParameterValue> parameters) {
  std::vector<std::string_view> keys;
  for (const ParameterValue& known : parameters) keys.emplace_back(known.parameter.key);
  return keys;
}

}  // namespace warpsim::arch
