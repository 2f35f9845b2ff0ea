#include <fmt/format.h>
#include <fmt/ranges.h>
#include <yaml-cpp/emitter.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/mark.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <array>
#include <map>
#include <optional>
#include <set>
#include <sstream>
#include <utility>

#include <warpsim/base/files.hpp>
#include <warpsim/base/text.hpp>
#include <warpsim/base/unicode.hpp>
#include <warpsim/base/yaml.hpp>

namespace warpsim {

/// Builds the tree from the parser's events, so that the limits hold before the memory is spent.
class YamlBuilder final : public YAML::EventHandler {
 public:
  YamlBuilder(std::string_view text, const std::string& source) : text_(text) {
    root_.source_ = std::make_shared<std::string>(source);
  }

  YamlNode take() { return std::move(root_); }

  void OnDocumentStart(const YAML::Mark& mark) override {
    // At a stray comma, the parser reports empty documents without end.
    if (mark.pos == std::exchange(lastDocument_, mark.pos)) start(mark, Kind::Null).refuse("not valid YAML");
    if (!root_.isNull())
      start(mark, Kind::Null).refuse("a file holds one YAML document, and this starts a second");
  }
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    add({start(mark, Kind::Null), anchor});
  }
  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& value) override {
    Part part{start(mark, Kind::Scalar), anchor};
    // "! (a < b)" would lose its negation. The parser gives quoted values the tag "!" too.
    if (tag.starts_with('!') && text_.substr(std::min<size_t>(mark.pos, text_.size())).starts_with('!'))
      part.node.refuse("YAML takes '!' for a tag; negate with '== 0', or put a text in quotes");
    part.node.text_ = value;
    part.weight += value.size() / kBytesPerNode;
    add(std::move(part));
  }
  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const YamlNode here = start(mark, Kind::Null);
    const auto known = anchors_.find(anchor);
    if (known == anchors_.end()) here.refuse("an alias may not lie inside its own anchor");
    checkDepth(here, known->second.depth);
    spend(here, known->second.weight);
    add({known->second.node, YAML::NullAnchor, known->second.weight, known->second.depth});
  }
  void OnSequenceStart(const YAML::Mark& mark, const std::string&, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value) override {
    open(start(mark, Kind::List), anchor);
  }
  void OnMapStart(const YAML::Mark& mark, const std::string&, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value) override {
    open(start(mark, Kind::Map), anchor);
  }
  void OnSequenceEnd() override { close(); }
  void OnMapEnd() override { close(); }

 private:
  using Kind = YamlNode::Kind;
  static constexpr size_t kBytesPerNode = 64;
  static constexpr size_t kLongestKey = 128;

  struct Part {
    YamlNode node;
    YAML::anchor_t anchor = YAML::NullAnchor;
    size_t weight = 1;  ///< What a copy of it costs, in nodes.
    size_t depth = 0;
  };
  struct Open {
    Part part;
    std::optional<YamlNode> key;  ///< Read, and waiting for its value.
    std::set<std::string> keys;
  };

  YamlNode start(const YAML::Mark& mark, Kind kind) {
    YamlNode node;
    node.kind_ = kind;
    node.line_ = static_cast<uint32_t>(mark.line + 1);
    node.source_ = root_.source_;
    if (!open_.empty()) node.key_ = open_.back().key ? open_.back().key->text_ : open_.back().part.node.key_;
    spend(node, 1);
    return node;
  }

  void spend(const YamlNode& at, size_t nodes) {
    nodes_ += nodes;
    if (nodes_ > YamlNode::kMaxNodes)
      at.refuse(fmt::format("more than the limit of {} values, with aliases expanded", YamlNode::kMaxNodes));
  }

  void checkDepth(const YamlNode& at, size_t more) const {
    if (open_.size() + more > YamlNode::kMaxDepth)
      at.refuse(fmt::format("nested deeper than the limit of {} levels", YamlNode::kMaxDepth));
  }

  void open(YamlNode node, YAML::anchor_t anchor) {
    checkDepth(node, 1);
    open_.push_back({{std::move(node), anchor, 1, 1}});
  }

  void close() {
    Open closed = std::move(open_.back());
    open_.pop_back();
    mergeInto(closed);
    add(std::move(closed.part));
  }

  /// "<<: *anchor" gives a map the keys that it lacks.
  static void mergeInto(Open& map) {
    if (!map.keys.contains("<<")) return;
    auto& children = map.part.node.children_;
    const auto at = std::ranges::find(children, "<<", &YamlNode::key_);
    const YamlNode merged = std::move(*at);
    children.erase(at);
    for (const YamlNode& other : merged.oneOrMany()) {
      for (const YamlNode& entry : other.entries()) {
        if (map.keys.insert(entry.key_).second) children.push_back(entry);
      }
    }
  }

  void add(Part part) {
    if (part.anchor != YAML::NullAnchor) {
      spend(part.node, part.weight);
      anchors_[part.anchor] = part;
    }
    if (open_.empty()) {
      root_ = std::move(part.node);
      return;
    }
    Open& parent = open_.back();
    parent.part.weight += part.weight;
    parent.part.depth = std::max(parent.part.depth, part.depth + 1);
    if (parent.part.node.isMap() && !parent.key) return addKey(parent, std::move(part.node));
    if (parent.key) {
      part.node.key_ = parent.key->text_;
      part.node.line_ = parent.key->line_;
      parent.key.reset();
    }
    parent.part.node.children_.push_back(std::move(part.node));
  }

  static void addKey(Open& map, YamlNode key) {
    if (!key.isScalar() || key.text_.size() > kLongestKey) key.refuse("a key must be a short word");
    key.key_ = key.text_;
    if (key.text_.find(kNoBreakSpace) != std::string::npos) key.refuse("this is no key");
    if (!map.keys.insert(key.text_).second) key.refuse("this key is given twice");
    map.key = std::move(key);
  }

  std::string_view text_;
  YamlNode root_;
  std::vector<Open> open_;
  std::map<YAML::anchor_t, Part> anchors_;
  size_t nodes_ = 0;
  int lastDocument_ = -1;
};

namespace {

/// Refuses what the parser would misread, or would spend too much memory on.
void checkText(std::string_view text, const std::string& source) {
  if (text.size() > YamlNode::kMaxBytes)
    fail("{}: larger than the limit of {} bytes for such a file", source, YamlNode::kMaxBytes);
  const std::string_view content = trimBlanks(text);
  if (content.find('\n') == std::string_view::npos && content.find('\r') != std::string_view::npos)
    fail("{}: lines must end in LF or CRLF, not in CR alone", source);
  // The parser holds a bracket's whole content, at 200 bytes a token, before it reports any of it.
  const auto startsValue = [](char letter) { return letter == '[' || letter == '{' || letter == ','; };
  if (static_cast<size_t>(std::ranges::count_if(text, startsValue)) > YamlNode::kMaxNodes)
    fail("{}: more than the limit of {} commas and opening brackets", source, YamlNode::kMaxNodes);
}

/// Shows the line, and names the usual causes.
std::string syntaxMessage(std::string_view text, const std::string& source, const YAML::Exception& error) {
  const int number = std::max(error.mark.line, 0);
  for (int skipped = 0; skipped < number && !text.empty(); ++skipped)
    text.remove_prefix(std::min(text.find('\n'), text.size() - 1) + 1);
  const std::string_view line = text.substr(0, text.find('\n'));
  std::string_view hint;
  if (line.find('[') != std::string_view::npos && line.find_first_of("[{") != line.rfind('['))
    hint = "; inside { } or [ ], a value with [ ] needs quotes";
  if (line.find('\t') != std::string_view::npos) hint = "; indent with spaces, not tabs";
  if (line.starts_with("```")) hint = "; remove Markdown's fences from around the text";
  return fmt::format("{}:{}: not valid YAML: {} in {}{}", source, number + 1, quotedInput(error.msg),
                     quotedInput(trimBlanks(line)), hint);
}

/// Text from a web page has them. They cannot be seen, and the fault often shows on a later line.
std::string noBreakSpaceHint(std::string_view text) {
  const size_t at = text.find(kNoBreakSpace);
  if (at == std::string_view::npos) return "";
  return fmt::format("; line {} has a no-break space", 1 + std::ranges::count(text.substr(0, at), '\n'));
}

}  // namespace

YamlNode YamlNode::parse(std::string_view text, const std::string& source) {
  checkText(text, source);
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());  // Marks count from here.
  std::istringstream stream{std::string(text)};
  YamlBuilder builder(text, source);
  try {
    YAML::Parser parser(stream);
    while (parser.HandleNextDocument(builder)) {
    }
  } catch (const YAML::Exception& error) {
    fail("{}{}", syntaxMessage(text, source, error), noBreakSpaceHint(text));
  } catch (const Error& error) {
    fail("{}{}", error.what(), noBreakSpaceHint(text));
  }
  return builder.take();
}

YamlNode YamlNode::load(const std::filesystem::path& path) {
  return parse(readFile(path, kMaxBytes), path.string());
}

void YamlNode::expect(Kind kind) const {
  static constexpr std::array kNames = {"nothing", "a single value", "a list", "keys with values"};
  if (kind_ == kind || (isNull() && kind != Kind::Scalar)) return;
  refuse(fmt::format("expected {}, found {}", kNames[static_cast<size_t>(kind)],
                     isScalar() ? quotedInput(text_) : kNames[static_cast<size_t>(kind_)]));
}

const std::string& YamlNode::text() const {
  expect(Kind::Scalar);
  return text_;
}

uint64_t YamlNode::count(uint64_t least, uint64_t most) const {
  expect(Kind::Scalar);
  return blame([&] { return countWithin(text_, least, most); });
}

bool YamlNode::flag() const {
  expect(Kind::Scalar);
  return blame([&] { return flagFrom(text_); });
}

size_t YamlNode::choice(std::initializer_list<std::string_view> names) const {
  expect(Kind::Scalar);
  return blame([&] { return indexAmong(text_, {names.begin(), names.size()}); });
}

std::span<const YamlNode> YamlNode::items() const {
  expect(Kind::List);
  return children_;
}

std::span<const YamlNode> YamlNode::entries() const {
  expect(Kind::Map);
  return children_;
}

const YamlNode* YamlNode::find(std::string_view key) const {
  const auto all = entries();
  const auto found = std::ranges::find(all, key, &YamlNode::key_);
  return found == all.end() ? nullptr : &*found;
}

const YamlNode& YamlNode::at(std::string_view key) const {
  const YamlNode* found = find(key);
  if (found == nullptr) refuse(fmt::format("the key '{}' is missing", key));
  return *found;
}

std::span<const YamlNode> YamlNode::oneOrMany() const {
  return isList() || isNull() ? items() : std::span(this, 1);
}

std::string YamlNode::flatText() const {
  if (!isList()) return text();
  std::vector<std::string_view> texts;
  for (const YamlNode& item : children_) texts.emplace_back(item.text());
  return fmt::format("[{}]", fmt::join(texts, ", "));
}

void YamlNode::allowKeys(std::span<const std::string_view> known) const {
  for (const YamlNode& entry : entries()) {
    if (std::ranges::find(known, entry.key_) != known.end()) continue;
    const std::string nearest = suggestNearest(entry.key_, known);
    entry.refuse("unknown key" +
                 (nearest.empty() ? fmt::format("; the keys here are {}", fmt::join(known, ", ")) : nearest));
  }
}

void YamlNode::checkFormat(uint32_t newest) const {
  const YamlNode* format = find("format");
  if (format != nullptr && format->count(1, UINT32_MAX) > newest)
    format->refuse(fmt::format("this file needs a newer warpsim; this one reads up to format {}", newest));
}

std::string YamlNode::place() const {
  if (key_.empty()) return fmt::format("{}:{}", *source_, line_);
  const std::string key = quotedInput(key_);
  return fmt::format("{}:{}: {}", *source_, line_, key.substr(1, key.size() - 2));
}

void YamlNode::refuse(std::string_view reason) const { fail("{}: {}", place(), reason); }

std::string yamlScalar(const std::string& text) {
  YAML::Emitter emitter;
  emitter << text;
  return emitter.c_str();
}

}  // namespace warpsim
