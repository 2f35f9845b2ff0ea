// YAML for GPU files, counter definitions and kernel descriptions. Every error names file, line and key.
#pragma once

#include <cstdint>
#include <filesystem>
#include <initializer_list>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <warpsim/base/error.hpp>

namespace warpsim {

class YamlNode {
 public:
  static constexpr uint64_t kMaxBytes = 4 << 20;
  static constexpr size_t kMaxNodes = 500'000;  ///< With aliases expanded.
  static constexpr size_t kMaxDepth = 64;

  /// `source` names the text in messages.
  static YamlNode parse(std::string_view text, const std::string& source);
  static YamlNode load(const std::filesystem::path& path);

  bool isNull() const { return kind_ == Kind::Null; }
  bool isScalar() const { return kind_ == Kind::Scalar; }
  bool isList() const { return kind_ == Kind::List; }
  bool isMap() const { return kind_ == Kind::Map; }
  /// Its key in its map; a list's items have the list's.
  const std::string& key() const { return key_; }
  uint32_t line() const { return line_; }

  // Each of these refuses a node of another kind. An empty node is an empty list or map.
  const std::string& text() const;
  uint64_t count(uint64_t least, uint64_t most) const;
  bool flag() const;
  size_t choice(std::initializer_list<std::string_view> names) const;
  std::span<const YamlNode> items() const;
  std::span<const YamlNode> entries() const;
  const YamlNode* find(std::string_view key) const;
  const YamlNode& at(std::string_view key) const;

  /// A list's items, or else this node alone.
  std::span<const YamlNode> oneOrMany() const;
  /// A scalar's text, or a list of scalars as "[a, b]".
  std::string flatText() const;
  /// Refuses any other key, and suggests the nearest.
  void allowKeys(std::span<const std::string_view> known) const;
  void allowKeys(std::initializer_list<std::string_view> known) const {
    allowKeys({known.begin(), known.size()});
  }
  /// Refuses a map whose `format` is newer than `newest`. Without the key, it is format 1.
  void checkFormat(uint32_t newest) const;

  /// "FILE:LINE: KEY".
  std::string place() const;
  [[noreturn]] void refuse(std::string_view reason) const;
  /// Runs `action`, and puts this node's place before the message of any Error.
  template <class Action>
  decltype(auto) blame(Action action) const {
    try {
      return action();
    } catch (const Error& error) {
      refuse(error.what());
    }
  }

 private:
  friend class YamlBuilder;
  enum class Kind : uint8_t { Null, Scalar, List, Map };

  void expect(Kind kind) const;

  Kind kind_ = Kind::Null;
  uint32_t line_ = 1;
  std::shared_ptr<const std::string> source_;
  std::string key_;
  std::string text_;
  std::vector<YamlNode> children_;
};

/// The text as a YAML scalar that reads back unchanged.
std::string yamlScalar(const std::string& text);

}  // namespace warpsim
