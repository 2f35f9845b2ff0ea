#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include <warpsim/base/text.hpp>
#include <warpsim/traces/description/assembler.hpp>

namespace warpsim::traces::description {
namespace {

constexpr uint32_t kInstructionBytes = 16;
constexpr const char* kDefaultValue = "acc";

std::string registerName(Register number) {
  return number < kFirstPredicate ? fmt::format("R{}", number) : fmt::format("P{}", number - kFirstPredicate);
}

/// The inputs are dealt to a step's instructions in order. With fewer inputs than readers, they are used
/// again.
Registers shareOf(const Registers& inputs, size_t reader, size_t readers) {
  if (inputs.empty()) return {};
  if (inputs.size() <= readers) return {inputs[reader % inputs.size()]};
  return {inputs.begin() + static_cast<ptrdiff_t>(reader * inputs.size() / readers),
          inputs.begin() + static_cast<ptrdiff_t>((reader + 1) * inputs.size() / readers)};
}

}  // namespace

const YamlNode* option(const YamlNode& step, std::string_view key) {
  return step.isMap() ? step.find(key) : nullptr;
}

Range Assembler::emit(const YamlNode& step, std::string_view opcode, Registers destinations,
                      Registers sources, std::string_view lastOperand) {
  file_.spend(step, 1);
  Instruction instruction{
      .pc = size() * kInstructionBytes, .opcode = std::string(opcode), .line = step.line()};
  std::vector<std::string> operands;
  for (const Register number : destinations) operands.push_back(registerName(number));
  for (const Register number : sources) {
    if (number >= kFirstPredicate) {
      instruction.guard = registerName(number);
    } else {
      operands.push_back(registerName(number));
    }
  }
  if (!lastOperand.empty()) operands.emplace_back(lastOperand);
  instruction.operands = fmt::format("{}", fmt::join(operands, ", "));
  instruction.destinations = std::move(destinations);
  instruction.sources = std::move(sources);
  program_.instructions.push_back(std::move(instruction));
  return {size() - 1, size()};
}

Range Assembler::arithmetic(const YamlNode& step, std::string_view opcode, uint32_t count, uint32_t chains) {
  const uint32_t first = size();
  const Registers inputs = inputsOf(step);
  const YamlNode* to = option(step, "to");
  const std::string name = to != nullptr ? to->text() : kDefaultValue;
  const Registers own = value(step, name, chains);
  readUnwritten_.erase(name);
  for (uint32_t i = 0; i < count; ++i) {
    Registers sources = shareOf(inputs, i, count);
    if (std::ranges::count(sources, own[i % chains]) == 0) sources.push_back(own[i % chains]);
    emit(step, opcode, {own[i % chains]}, std::move(sources));
  }
  return {first, size()};
}

Range Assembler::produce(const YamlNode& step, std::string_view opcode, uint32_t count,
                         std::string_view lastOperand) {
  const uint32_t first = size();
  const YamlNode* from = option(step, "from");
  const Registers inputs = from != nullptr ? named(*from) : Registers{};
  const YamlNode* to = option(step, "to");
  const Registers own = to != nullptr ? value(step, to->text(), count) : Registers{};
  if (to != nullptr) readUnwritten_.erase(to->text());
  for (uint32_t i = 0; i < count; ++i) {
    const auto result =
        to != nullptr ? own[i] : static_cast<Register>(kFirstUnnamed + unnamedUsed_++ % kUnnamed);
    if (to == nullptr && unread_.size() < kUnnamed) unread_.push_back(result);
    emit(step, opcode, {result}, shareOf(inputs, i, count), lastOperand);
  }
  return {first, size()};
}

Range Assembler::consume(const YamlNode& step, std::string_view opcode, uint32_t count) {
  const uint32_t first = size();
  Registers inputs = inputsOf(step);
  if (inputs.empty() && option(step, "from") == nullptr && values_.contains(kDefaultValue))
    inputs = values_[kDefaultValue];
  for (uint32_t i = 0; i < count; ++i) emit(step, opcode, {}, shareOf(inputs, i, count));
  return {first, size()};
}

Program Assembler::finish() {
  for (const auto& [name, reader] : readUnwritten_) {
    std::vector<std::string_view> written;
    for (const auto& entry : values_) {
      if (!readUnwritten_.contains(entry.first)) written.emplace_back(entry.first);
    }
    reader->refuse("no step writes to " + quotedInput(name) + suggestNearest(name, written));
  }
  return std::move(program_);
}

Registers Assembler::value(const YamlNode& step, const std::string& name, uint32_t count) {
  Registers& registers = values_[name];
  while (registers.size() < count) {
    if (nextNamed_ == kFirstUnnamed)
      step.refuse(fmt::format("the named values need more than the limit of {} registers",
                              kFirstUnnamed - kFirstNamed));
    registers.push_back(nextNamed_++);
  }
  return {registers.begin(), registers.begin() + count};
}

Registers Assembler::named(const YamlNode& from) {
  Registers all;
  for (const YamlNode& name : from.oneOrMany()) {
    // In a loop, the step that writes it may come later.
    if (!values_.contains(name.text())) readUnwritten_[name.text()] = &name;
    value(name, name.text(), 1);
    for (const Register number : values_[name.text()]) {
      if (std::ranges::count(all, number) == 0) all.push_back(number);
    }
    file_.spend(name, 1);
  }
  return all;
}

Registers Assembler::inputsOf(const YamlNode& step) {
  const YamlNode* from = option(step, "from");
  return from != nullptr ? named(*from) : std::exchange(unread_, {});
}

}  // namespace warpsim::traces::description
