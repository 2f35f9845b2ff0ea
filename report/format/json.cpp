#include <warpsim/report/format/json.hpp>

#include <nlohmann/json.hpp>

#include <warpsim/base/version.hpp>

namespace warpsim::report {

using Value = nlohmann::ordered_json;

Json::Json() : value_(std::make_unique<Value>(Value::object())) {}
Json::Json(bool value) : value_(std::make_unique<Value>(value)) {}
Json::Json(int64_t value) : value_(std::make_unique<Value>(value)) {}
Json::Json(uint64_t value) : value_(std::make_unique<Value>(value)) {}
Json::Json(double value) : value_(std::make_unique<Value>(value)) {}
Json::Json(std::string_view value) : value_(std::make_unique<Value>(value)) {}
Json::Json(const Json& other) : value_(std::make_unique<Value>(*other.value_)) {}
Json::Json(Json&& other) noexcept = default;
Json::~Json() = default;

Json Json::array() {
  Json empty;
  *empty.value_ = Value::array();
  return empty;
}

Json& Json::operator=(Json other) noexcept {
  value_ = std::move(other.value_);
  return *this;
}

Json& Json::set(std::string_view key, Json value) {
  (*value_)[std::string(key)] = std::move(*value.value_);
  return *this;
}

Json& Json::push(Json value) {
  value_->push_back(std::move(*value.value_));
  return *this;
}

std::string Json::text(int indent) const {
  return value_->dump(indent, ' ', false, Value::error_handler_t::replace) + '\n';
}

Json jsonDocument() { return Json{}.set("schema", 1).set("version", version()); }

}  // namespace warpsim::report
