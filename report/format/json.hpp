#pragma once

#include <concepts>
#include <cstdint>
#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace warpsim::report {

/// A JSON value to be written. It keeps nlohmann/json, which is slow to compile, out of every view.
///
///     Json{}.set("name", name).set("blocks", 4).set("notes", notes).text()
class Json {
 public:
  Json();  ///< An empty object. Its keys stay in the order in which they were set.
  Json(bool value);
  Json(int64_t value);
  Json(uint64_t value);
  template <std::integral Integer>
  Json(Integer value) : Json(static_cast<int64_t>(value)) {}
  Json(double value);
  Json(std::string_view value);
  Json(const std::string& value) : Json(std::string_view(value)) {}
  Json(const char* value) : Json(std::string_view(value)) {}
  template <class Item>
  Json(const std::vector<Item>& items) : Json(array()) {
    for (const Item& item : items) push(item);
  }
  static Json array();

  Json(const Json& other);
  Json(Json&& other) noexcept;
  Json& operator=(Json other) noexcept;
  ~Json();

  Json& set(std::string_view key, Json value);
  /// An unset value leaves the key out.
  template <class Value>
  Json& set(std::string_view key, const std::optional<Value>& value) {
    return value ? set(key, Json(*value)) : *this;
  }
  Json& push(Json value);

  /// With a line end. Bytes that are no UTF-8 become U+FFFD.
  std::string text(int indent = 2) const;

 private:
  std::unique_ptr<nlohmann::ordered_json> value_;
};

/// What every command's output starts with: "schema" and "version".
Json jsonDocument();

}  // namespace warpsim::report
