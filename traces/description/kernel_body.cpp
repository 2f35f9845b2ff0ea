// Reads the steps of a kernel's body.
#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <utility>

#include <warpsim/base/text.hpp>
#include <warpsim/traces/description/assembler.hpp>
#include <warpsim/traces/description/kernel.hpp>
#include <warpsim/traces/sass/opcodes.hpp>

namespace warpsim::traces::description {
namespace {

enum class Form : uint8_t { Arithmetic, Opcode, Read, Load, Store, Barrier, Fence, Loop, If, Exit };

struct StepKind {
  std::string_view name;
  Form form;
  std::string_view opcode;
  Space space = Space::Global;
};

constexpr auto kStepKinds = std::to_array<StepKind>({
    {"fp32", Form::Arithmetic, "FFMA"},
    {"fp16", Form::Arithmetic, "HFMA2"},
    {"fp64", Form::Arithmetic, "DFMA"},
    {"int", Form::Arithmetic, "IADD3"},
    {"imul", Form::Arithmetic, "IMAD"},
    {"special", Form::Arithmetic, "MUFU.RSQ"},
    {"convert", Form::Arithmetic, "I2F"},
    {"tensor", Form::Arithmetic, "HMMA.16816.F32"},
    {"shuffle", Form::Arithmetic, "SHFL.IDX"},
    {"op", Form::Opcode},
    {"special_register", Form::Read, "S2R"},
    {"constant", Form::Read, "LDC"},
    {"load", Form::Load, "LDG.E"},
    {"store", Form::Store, "STG.E"},
    {"atomic", Form::Load, "ATOMG.E.ADD"},
    {"reduce", Form::Store, "RED.E.ADD"},
    {"load_shared", Form::Load, "LDS", Space::Shared},
    {"store_shared", Form::Store, "STS", Space::Shared},
    {"atomic_shared", Form::Load, "ATOMS.ADD", Space::Shared},
    {"barrier", Form::Barrier, "BAR.SYNC"},
    {"fence", Form::Fence, "MEMBAR.SC.GPU"},
    {"loop", Form::Loop},
    {"if", Form::If},
    {"exit", Form::Exit},
});

constexpr uint32_t kMostCopies = 1 << 16;
constexpr uint32_t kMostChains = 32;
constexpr std::array<std::string_view, Step::kMaxLoopDepth> kCounterNames = {"i", "j", "k", "l", "m", "o"};
constexpr size_t kLongestOpcode = 64;

const StepKind* findKind(std::string_view name) {
  const auto found = std::ranges::find(kStepKinds, name, &StepKind::name);
  return found == kStepKinds.end() ? nullptr : &*found;
}

[[noreturn]] void refuseStep(const YamlNode& at, const std::string& word) {
  if (word == "else") at.refuse("this belongs to its 'if', and takes no '-' of its own");
  if (word.find(':') != std::string::npos) at.refuse("write a space after the ':' of " + quotedInput(word));
  std::vector<std::string_view> names;
  for (const StepKind& kind : kStepKinds) names.push_back(kind.name);
  at.refuse("unknown step " + quotedInput(word) + suggestNearest(word, names));
}

const StepKind& kindOf(const YamlNode& step) {
  if (step.isScalar()) {
    if (const StepKind* kind = findKind(step.text())) return *kind;
    refuseStep(step, step.text());
  }
  if (step.entries().empty()) step.refuse("a step is empty");
  const StepKind* found = nullptr;
  for (const YamlNode& entry : step.entries()) {
    const StepKind* kind = findKind(entry.key());
    if (kind != nullptr && std::exchange(found, kind) != nullptr)
      entry.refuse("this is a step of its own; start it with '- '");
  }
  if (found == nullptr) refuseStep(step.entries().front(), step.entries().front().key());
  return *found;
}

std::string_view widthModifier(uint32_t bytes) {
  constexpr std::array<std::string_view, 5> kModifiers = {".U8", ".U16", "", ".64", ".128"};
  return kModifiers[static_cast<size_t>(std::countr_zero(bytes))];
}

/// Whether these statements take one path, with each instruction in one place, whatever `counter` is.
bool takesOnePath(const std::vector<Statement>& statements, Variable counter) {
  return std::ranges::all_of(statements, [&](const Statement& statement) {
    const VariableSet uses = statement.control.uses();
    if (statement.kind == Statement::Kind::Exit || (uses >> counter & 1) != 0) return false;
    if (statement.kind == Statement::Kind::Loop && (!statement.folds || (uses & kOfLane) != 0)) return false;
    return takesOnePath(statement.body, counter) && takesOnePath(statement.otherwise, counter);
  });
}

class BodyCompiler {
 public:
  BodyCompiler(Scope scope, FileState& file, Kernel& kernel)
      : scope_(std::move(scope)), file_(file), kernel_(kernel), code_(file) {}

  Program compile(const YamlNode& body) {
    kernel_.body = statements(body);
    kernel_.body.push_back({.instructions = code_.emit(body, "EXIT")});
    return code_.finish();
  }

 private:
  using Kind = Statement::Kind;

  std::vector<Statement> statements(const YamlNode& list) {
    if (list.isNull()) list.refuse("it has no steps; indent them under it, or write []");
    if (list.isMap()) list.refuse("expected a list of steps, each starting with '- '");
    std::vector<Statement> all;
    for (const YamlNode& step : list.items()) all.push_back(statement(step, kindOf(step)));
    return all;
  }

  Statement statement(const YamlNode& step, const StepKind& kind) {
    file_.spend(step, 1);
    switch (kind.form) {
      case Form::Arithmetic:
        allow(step, {kind.name, "chains", "independent", "to", "from"});
        return arithmetic(step, kind.opcode, countAt(step, kind.name, 0, kMostCopies));
      case Form::Opcode:
        step.allowKeys({"op", "count", "chains", "independent", "to", "from"});
        return arithmetic(step, arithmeticOpcode(step.at("op")), countAt(step, "count", 0, kMostCopies));
      case Form::Read:
        allow(step, {kind.name, "to", "from"});
        return {.instructions = code_.produce(step, kind.opcode, countAt(step, kind.name, 0, kMostCopies),
                                              kind.opcode == "LDC" ? "c[0x0][0x210]" : "SR_TID.X")};
      case Form::Barrier:
      case Form::Fence:
        if (!step.isScalar()) step.refuse(fmt::format("write '- {}', with no value", kind.name));
        if (kind.form == Form::Barrier) kernel_.shape.barriers = std::max(kernel_.shape.barriers, 1u);
        return {.instructions =
                    code_.emit(step, kind.opcode, {}, {}, kind.form == Form::Barrier ? "0x0" : "")};
      case Form::Loop:
        return loop(step);
      case Form::If:
        return branch(step);
      case Form::Exit:
        return exit(step);
      default:
        return access(step, kind);
    }
  }

  static void allow(const YamlNode& step, std::initializer_list<std::string_view> keys) {
    if (!step.isScalar()) step.allowKeys(keys);
  }

  Expression formula(const YamlNode& at, std::string_view text) {
    file_.spend(at, text.size() / 4);
    return {text, scope_, at.place()};
  }

  Expression control(const YamlNode& node) {
    Expression expression = formula(node, node.text());
    kernel_.controlUses |= expression.uses();
    return expression;
  }

  /// A number that is the same for all threads; `absent` without the key.
  uint32_t countAt(const YamlNode& step, std::string_view key, uint32_t least, uint32_t most,
                   uint32_t absent = 1) {
    const YamlNode* node = option(step, key);
    if (node == nullptr) return absent;
    const Expression expression = formula(*node, node->text());
    if (expression.uses() != 0)
      node->refuse("this must be the same for all threads; a loop's count may vary");
    return node->blame([&] {
      return static_cast<uint32_t>(countWithin(std::to_string(expression.evaluate({})), least, most));
    });
  }

  static std::string_view arithmeticOpcode(const YamlNode& node) {
    const Work work = describeOpcode(node.text()).work;
    if (work == Work::Unknown || node.text().size() > kLongestOpcode)
      node.refuse("unknown SASS opcode " + quotedInput(node.text()));
    if (work > Work::Nop && work != Work::Shuffle)
      node.refuse("op takes arithmetic only; memory and control have steps of their own");
    return node.text();
  }

  Statement arithmetic(const YamlNode& step, std::string_view opcode, uint32_t count) {
    const YamlNode* independent = option(step, "independent");
    const uint32_t usual =
        independent != nullptr && independent->flag() ? std::clamp(count, 1u, kMostChains) : 1;
    return {.instructions =
                code_.arithmetic(step, opcode, count, countAt(step, "chains", 1, kMostChains, usual))};
  }

  uint64_t arrayBase(std::string_view name, Space space) {
    const uint64_t number = file_.arrays.try_emplace(std::string(name), file_.arrays.size()).first->second;
    // 256 KiB apart, which is more than any SM has, within a window of 16 MiB.
    if (space == Space::Shared) return number % 64 << 18;
    // Far apart, and aligned as cudaMalloc aligns large arrays, but not to one large power of two.
    return (number + 1) * (Address::kArrayBytes + (uint64_t{37} << 21));
  }

  Statement access(const YamlNode& step, const StepKind& kind) {
    if (kind.form == Form::Load) allow(step, {kind.name, "bytes", "count", "to", "from"});
    if (kind.form == Form::Store) allow(step, {kind.name, "bytes", "count", "from"});
    const YamlNode& target = step.isScalar() ? step : step.at(kind.name);
    const std::string_view text = trimBlanks(target.text());
    const size_t open = text.find('[');
    if (step.isScalar() || open == 0 || open == std::string_view::npos || !text.ends_with(']'))
      target.refuse(fmt::format("expected an array and an index, as in '{}: data[thread]'", kind.name));
    const uint32_t bytes = countAt(step, "bytes", 1, 16, 4);
    if (!std::has_single_bit(bytes)) step.at("bytes").refuse("a lane moves 1, 2, 4, 8 or 16 bytes");
    const uint32_t count = countAt(step, "count", 0, kMostCopies);

    const std::string array(trimBlanks(text.substr(0, open)));
    file_.spend(target, array.size() / 16);
    const bool namesCopy = step.find("count") != nullptr && scope_.variables.emplace("n", kCopy).second;
    kernel_.addresses.emplace_back(formula(target, text.substr(open + 1, text.size() - open - 2)), array,
                                   arrayBase(array, kind.space), bytes, kind.space);
    if (namesCopy) scope_.variables.erase("n");
    if ((kernel_.addresses.back().index.uses() >> kCopy & 1) != 0 && scope_.constants.contains("n"))
      target.refuse("beside 'count', n numbers the accesses; give the constant n another name");
    const std::string opcode = fmt::format("{}{}", kind.opcode, widthModifier(bytes));
    return {.kind = Kind::Access,
            .instructions = kind.form == Form::Load ? code_.produce(step, opcode, count)
                                                    : code_.consume(step, opcode, count),
            .address = static_cast<uint32_t>(kernel_.addresses.size() - 1)};
  }

  Statement loop(const YamlNode& step) {
    step.allowKeys({"loop", "as", "overhead", "body"});
    if (depth_ == Step::kMaxLoopDepth)
      step.at("loop").refuse(fmt::format("loops nest deeper than the limit of {}", depth_));
    Statement result{.kind = Kind::Loop, .control = control(step.at("loop"))};
    const YamlNode* as = step.find("as");
    const std::string name(as != nullptr ? as->text() : kCounterNames[depth_]);
    const auto counter = static_cast<Variable>(kFirstLoop + depth_);
    if (scope_.constants.contains(name) || !scope_.variables.emplace(name, counter).second)
      (as != nullptr ? *as : step.at("loop"))
          .refuse(quotedInput(name) + " is in use; give the counter another name with 'as'");

    // As a compiler does, count and compare early, so that the branch need not wait.
    Registers guard;
    if (const YamlNode* overhead = step.find("overhead"); overhead == nullptr || overhead->flag()) {
      const auto number = static_cast<Register>(depth_);
      guard = {static_cast<Register>(kFirstPredicate + 1 + depth_)};
      result.instructions.begin = code_.emit(step, "ISETP.NE.AND", guard, {number}).begin;
      result.instructions.end = code_.emit(step, "IADD3", {number}, {number}).end;
    }
    ++depth_;
    result.body = statements(step.at("body"));
    --depth_;
    scope_.variables.erase(name);
    result.closing = code_.emit(step, "BRA", {}, guard);
    result.folds = takesOnePath(result.body, counter);
    return result;
  }

  Statement branch(const YamlNode& step) {
    step.allowKeys({"if", "body", "else"});
    Statement result{.kind = Kind::If, .control = control(step.at("if"))};
    result.instructions = code_.emit(step, "BRA", {}, {kFirstPredicate});
    result.body = statements(step.at("body"));
    if (const YamlNode* otherwise = step.find("else")) {
      result.closing = code_.emit(step, "BRA");
      result.otherwise = statements(*otherwise);
    }
    return result;
  }

  Statement exit(const YamlNode& step) {
    allow(step, {"exit"});
    return {.kind = Kind::Exit,
            .instructions = code_.emit(step, "EXIT", {}, {kFirstPredicate}),
            .control = step.isScalar() ? formula(step, "1") : control(step.at("exit"))};
  }

  Scope scope_;
  FileState& file_;
  Kernel& kernel_;
  Assembler code_;
  uint32_t depth_ = 0;
};

}  // namespace

void FileState::spend(const YamlNode& at, uint64_t more) {
  size += more;
  if (size > kMaxSize)
    at.refuse(fmt::format(
        "the launches together are larger than the limit of about {} instructions; use loops", kMaxSize));
}

void compileBody(const YamlNode& body, Scope scope, FileState& file, Kernel& kernel) {
  scope.variables = {{"thread", kThread},       {"threadIdx.x", kThreadX}, {"threadIdx.y", kThreadY},
                     {"threadIdx.z", kThreadZ}, {"lane", kLane},           {"warp", kWarp},
                     {"block", kBlock},         {"blockIdx.x", kBlockX},   {"blockIdx.y", kBlockY},
                     {"blockIdx.z", kBlockZ}};
  Program program = BodyCompiler(std::move(scope), file, kernel).compile(body);
  program.files = {file.source};
  kernel.program = std::make_shared<const Program>(std::move(program));
}

}  // namespace warpsim::traces::description
