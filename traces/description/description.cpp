#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <set>

#include <warpsim/base/files.hpp>
#include <warpsim/base/hash.hpp>
#include <warpsim/base/text.hpp>
#include <warpsim/traces/description/description.hpp>
#include <warpsim/traces/description/kernel.hpp>
#include <warpsim/traces/description/order_builder.hpp>
#include <warpsim/traces/limits.hpp>

namespace warpsim::traces {
namespace {

using namespace description;

constexpr uint32_t kFormat = 1;
constexpr size_t kMostLaunches = 100'000;
constexpr size_t kMostVariedNames = 64;
constexpr size_t kMostStreams = 128;  // CUDA's most resident grids on any GPU.
constexpr int kLargestPriority = 1000;
constexpr uint32_t kUsualRegisters = 32;
constexpr std::array<std::string_view, 17> kLaunchKeys = {
    "name",           "grid",     "block",    "cluster",     "registers", "shared",
    "dynamic_shared", "carveout", "barriers", "cooperative", "constants", "for",
    "body",           "stream",   "after",    "priority",    "sms"};
constexpr std::array<std::string_view, 5> kFileKeys = {"format", "gpu", "set", "definitions", "launches"};
constexpr std::array<std::string_view, 8> kBuiltInNames = {"thread", "lane",    "warp",  "block",
                                                           "id",     "threads", "warps", "blocks"};

/// A launch's keys, with those at the top of the file as defaults.
struct LaunchNode {
  const YamlNode& own;
  const YamlNode& file;

  const YamlNode* find(std::string_view key) const {
    return own.find(key) != nullptr ? own.find(key) : file.find(key);
  }
  const YamlNode& at(std::string_view key) const { return find(key) != nullptr ? *find(key) : own.at(key); }
};

class LaunchReader {
 public:
  LaunchReader(const std::string& source, uint64_t fileHash, Description& result)
      : file_{.source = source}, fileHash_(fileHash), result_(result) {}

  void read(const LaunchNode& launch) {
    const YamlNode* name = launch.find("name");
    const YamlNode* variants = launch.find("for");
    if (variants != nullptr && variants->entries().size() > kMostVariedNames)
      variants->refuse(fmt::format("more than the limit of {} names", kMostVariedNames));
    baseName_ = name != nullptr ? name->text() : std::filesystem::path(file_.source).stem().string();
    expand(launch, variants != nullptr ? variants->entries() : std::span<const YamlNode>(), {}, baseName_);
  }

  /// The order of the launches that were read; empty if none has a key for it.
  LaunchOrder order() { return isOrdered_ ? orderOf(orderKeys_, file_) : LaunchOrder(); }

 private:
  /// One launch for each combination of the values under `for`.
  void expand(const LaunchNode& launch, std::span<const YamlNode> axes, Scope scope,
              const std::string& name) {
    file_.spend(launch.own, 1 + scope.constants.size() + name.size() / 16);
    if (axes.empty()) return add(launch, std::move(scope), name);
    const YamlNode& axis = axes.front();
    if (axis.oneOrMany().empty()) axis.refuse("expected a list of values");
    for (const YamlNode& value : axis.oneOrMany()) {
      const int64_t number = define(scope, axis.key(), value);
      expand(launch, axes.subspan(1), scope, fmt::format("{} {}={}", name, axis.key(), number));
    }
  }

  int64_t evaluate(const YamlNode& node, const Scope& scope) {
    file_.spend(node, 1 + node.text().size() / 4);
    if (const auto plain = parseCount(node.text()); plain && *plain <= INT64_MAX)
      return static_cast<int64_t>(*plain);
    return Expression(node.text(), scope, node.place()).evaluate({});
  }

  int64_t define(Scope& scope, const std::string& name, const YamlNode& value) {
    if (std::ranges::count(kBuiltInNames, name) != 0) value.refuse("this name is built in; choose another");
    const int64_t number = evaluate(value, scope);
    return scope.constants[name] = number;
  }

  uint32_t count(const YamlNode& node, const Scope& scope, uint32_t least = 0) {
    const std::string number = std::to_string(evaluate(node, scope));
    return node.blame([&] { return static_cast<uint32_t>(countWithin(number, least, INT32_MAX)); });
  }

  Dim3 size(const YamlNode& node, const Scope& scope, uint64_t most) {
    const auto parts = node.oneOrMany();
    if (parts.empty() || parts.size() > 3) node.refuse("expected a number, or a list of two or three");
    std::array<uint32_t, 3> sides = {1, 1, 1};
    for (size_t i = 0; i < parts.size(); ++i) sides[i] = count(parts[i], scope, 1);
    if (static_cast<double>(sides[0]) * sides[1] * sides[2] > static_cast<double>(most))
      node.refuse(fmt::format("larger than the limit of {} in all", most));
    return {sides[0], sides[1], sides[2]};
  }

  static void nameSize(Scope& scope, const std::string& name, const std::string& total, const Dim3& size) {
    scope.constants[total] = static_cast<int64_t>(size.count());
    scope.constants[name + ".x"] = size.x;
    scope.constants[name + ".y"] = size.y;
    scope.constants[name + ".z"] = size.z;
  }

  Shape shapeOf(const LaunchNode& launch, Scope& scope) {
    Shape shape{.block = size(launch.at("block"), scope, kMaxBlockThreads), .registers = kUsualRegisters};
    nameSize(scope, "blockDim", "threads", shape.block);
    scope.constants["warps"] = shape.warpsPerBlock();
    shape.grid = size(launch.at("grid"), scope, kMaxGridBlocks);
    nameSize(scope, "gridDim", "blocks", shape.grid);
    if (const YamlNode* node = launch.find("cluster")) {
      const Dim3 cluster = shape.cluster = size(*node, scope, kMaxBlockThreads);
      if (shape.grid.x % cluster.x != 0 || shape.grid.y % cluster.y != 0 || shape.grid.z % cluster.z != 0)
        node->refuse("the grid must be a whole number of clusters in each dimension");
    }
    if (const YamlNode* node = launch.find("registers")) shape.registers = count(*node, scope);
    if (const YamlNode* node = launch.find("shared")) shape.staticShared = count(*node, scope);
    if (const YamlNode* node = launch.find("dynamic_shared")) shape.dynamicShared = count(*node, scope);
    if (const YamlNode* node = launch.find("carveout")) shape.carveout = count(*node, scope);
    if (const YamlNode* node = launch.find("barriers")) shape.barriers = count(*node, scope);
    if (const YamlNode* node = launch.find("cooperative")) shape.cooperative = node->flag();
    return shape;
  }

  /// The values under `for` win over the launch's constants, and those over the file's.
  void addConstants(const LaunchNode& launch, Scope& scope) {
    const auto varied = scope.constants;
    const auto addFrom = [&](const YamlNode& holder) {
      const YamlNode* constants = holder.find("constants");
      if (constants == nullptr) return;
      for (const YamlNode& entry : constants->entries()) {
        file_.spend(entry, 1);
        if (!varied.contains(entry.key())) define(scope, entry.key(), entry);
      }
    };
    addFrom(launch.file);
    if (&launch.own != &launch.file) addFrom(launch.own);
  }

  /// A word that is no constant is the stream's name. Anything else is a formula for its number.
  std::string streamOf(const YamlNode& node, const Scope& scope) {
    const std::string& text = node.text();
    const auto isInWord = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
    if (text.empty() || scope.constants.contains(text) || parseCount(text) ||
        !std::ranges::all_of(text, isInWord))
      return std::to_string(evaluate(node, scope));
    file_.spend(node, text.size() / 16);
    return text;
  }

  void addOrderKeys(const LaunchNode& launch, const Scope& scope, const std::string& name) {
    OrderKeys keys{name, baseName_, "0", 0, launch.find("after"), launch.find("sms")};
    const YamlNode* stream = launch.find("stream");
    const YamlNode* priority = launch.find("priority");
    if (stream != nullptr) {
      streams_.insert(keys.stream = streamOf(*stream, scope));
      if (streams_.size() > kMostStreams)
        stream->refuse(fmt::format("more than the limit of {} streams, as no GPU runs more kernels at once",
                                   kMostStreams));
    }
    if (priority != nullptr) {
      const int64_t number = evaluate(*priority, scope);
      if (number < -kLargestPriority || number > kLargestPriority)
        priority->refuse(
            fmt::format("expected a number from -{0} to {0}, not {1}", kLargestPriority, number));
      keys.priority = static_cast<int>(number);
    }
    isOrdered_ |= stream != nullptr || priority != nullptr || keys.after != nullptr || keys.sms != nullptr;
    orderKeys_.push_back(std::move(keys));
  }

  void add(const LaunchNode& launch, Scope scope, const std::string& name) {
    if (result_.launches.size() == kMostLaunches)
      launch.own.refuse(fmt::format("more than the limit of {} launches", kMostLaunches));
    addConstants(launch, scope);
    const auto kernel = std::make_shared<Kernel>();
    kernel->shape = shapeOf(launch, scope);
    addOrderKeys(launch, scope, name);
    kernel->place = launch.at("body").place();
    compileBody(launch.at("body"), std::move(scope), file_, *kernel);
    result_.launches.push_back(
        {.info = {.name = name, .mangledName = name, .gpu = result_.gpu, .shape = kernel->shape},
         .source = file_.source,
         .hash = scramble(fileHash_ + result_.launches.size()),
         .open = [kernel] { return traceOf(kernel); }});
  }

  FileState file_;
  uint64_t fileHash_;
  Description& result_;
  std::string baseName_;  ///< Of the launches being read, without their values under `for`.
  std::vector<OrderKeys> orderKeys_;
  std::set<std::string> streams_;
  bool isOrdered_ = false;
};

/// A name stays as it is, and a file's path is taken from the description's folder.
std::string nameOrPath(const YamlNode& node, const std::string& source) {
  const std::filesystem::path path = node.text();
  const bool isFile = path.has_parent_path() || path.extension() == ".yaml" || path.extension() == ".yml";
  return isFile ? (std::filesystem::path(source).parent_path() / path).string() : node.text();
}

}  // namespace

Description parseDescription(std::string_view text, const std::string& source) {
  const YamlNode root = YamlNode::parse(text, source);
  if (root.entries().empty()) root.refuse("the file is empty");
  root.checkFormat(kFormat);
  std::vector<std::string_view> keys(kFileKeys.begin(), kFileKeys.end());
  keys.insert(keys.end(), kLaunchKeys.begin(), kLaunchKeys.end());
  root.allowKeys(keys);

  Description result;
  if (const YamlNode* gpu = root.find("gpu")) result.gpu = nameOrPath(*gpu, source);
  if (const YamlNode* settings = root.find("set")) {
    for (const YamlNode& entry : settings->entries())
      result.settings.push_back(
          {entry.key(), entry.isList() ? entry.flatText() : nameOrPath(entry, source), entry.place()});
  }
  if (const YamlNode* definitions = root.find("definitions")) {
    for (const YamlNode& name : definitions->oneOrMany())
      result.definitions.push_back(nameOrPath(name, source));
  }
  LaunchReader reader(source, hashBytes(text), result);
  const YamlNode* launches = root.find("launches");
  if (launches != nullptr && launches->items().empty()) launches->refuse("the list is empty");
  for (const YamlNode& launch : launches != nullptr ? launches->items() : std::span(&root, 1)) {
    if (launches != nullptr) launch.allowKeys(kLaunchKeys);
    reader.read({launch, root});
  }
  result.order = reader.order();
  return result;
}

Description loadDescription(const std::filesystem::path& path) {
  return parseDescription(readFile(path, YamlNode::kMaxBytes), path.string());
}

}  // namespace warpsim::traces
