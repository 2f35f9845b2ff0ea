#include <warpsim/calibrate/measurements.hpp>

#include <algorithm>
#include <nlohmann/json.hpp>

namespace warpsim::calibrate {
namespace {

using nlohmann::json;

constexpr double kFormat = 1;
constexpr size_t kMostCounters = 256;

template <class Type>
const Type& fieldOf(const Measurement& row, std::string_view key) {
  const auto found = row.fields.find(key);
  requireClear(found != row.fields.end() && std::holds_alternative<Type>(found->second),
               "the probe '{}' gave no '{}'", row.probe, key);
  return std::get<Type>(found->second);
}

bool staysFlat(int depth, json::parse_event_t event, json&) {
  if ((event == json::parse_event_t::object_start && depth > 0) ||
      (event == json::parse_event_t::array_start && depth > 1))
    fail("a measurement holds only numbers, texts and lists of numbers");
  return true;
}

Measurement parseLine(std::string_view line) {
  const json object = json::parse(line, staysFlat);
  Measurement row{object.at("probe").get<std::string>()};
  for (const auto& [key, value] : object.items()) {
    if (value.is_string())
      row.fields[key] = value.get<std::string>();
    else if (value.is_array())
      row.fields[key] = value.get<std::vector<double>>();
    else
      row.fields[key] = value.get<double>();
  }
  return row;
}

}  // namespace

double Measurement::operator[](std::string_view key) const { return fieldOf<double>(*this, key); }

const std::string& Measurement::text(std::string_view key) const { return fieldOf<std::string>(*this, key); }

const std::vector<double>& Measurement::list(std::string_view key) const {
  const auto& values = fieldOf<std::vector<double>>(*this, key);
  requireClear(!values.empty(), "the probe '{}' gave an empty '{}'", probe, key);
  return values;
}

const std::vector<double>& Measurement::list(std::string_view key, std::string_view like) const {
  requireClear(list(key).size() == list(like).size(),
               "the probe '{}' gave '{}' and '{}' of different lengths", probe, key, like);
  return list(key);
}

Measurements::Measurements(std::string_view text, const std::string& source) {
  for (size_t number = 1; !text.empty(); ++number) {
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(text.size(), line.size() + 1));
    if (line.find_first_not_of(" \t\r") == std::string_view::npos) continue;
    try {
      rows_.push_back(parseLine(line));
    } catch (const std::exception& error) {
      fail("{}:{}: not a measurement of warpsim-probes: {:.200}", source, number, error.what());
    }
  }
  try {
    requireClear(device()["format"] == kFormat, "they are in format {}, and this warpsim reads format {}",
                 device()["format"], kFormat);
    attachCounters();
  } catch (const Unclear& error) {
    fail("{}: cannot use these measurements: {}", source, error.what());
  }
}

void Measurements::attachCounters() {
  std::map<double, const Measurement*> counters;
  for (const Measurement& row : rows_) {
    if (row.probe != "counters") continue;
    const auto isNumber = [](const auto& field) {
      return field.first == "probe" || std::holds_alternative<double>(field.second);
    };
    requireClear(row.fields.size() <= kMostCounters && std::ranges::all_of(row.fields, isNumber),
                 "a launch's counters must be at most {} numbers", kMostCounters);
    counters[row["launch"]] = &row;
  }
  for (Measurement& row : rows_) {
    if (row.probe == "counters" || !row.fields.contains("launch")) continue;
    if (const auto found = counters.extract(row["launch"]))
      row.fields.insert(found.mapped()->fields.begin(), found.mapped()->fields.end());
  }
}

Measurements::Rows Measurements::all(std::string_view probe, Where where) const {
  Rows found;
  for (const Measurement& row : rows_) {
    const auto holds = [&](const Condition& condition) {
      const auto field = row.fields.find(condition.key);
      return field != row.fields.end() && field->second == condition.value;
    };
    if (row.probe == probe && std::ranges::all_of(where, holds)) found.push_back(row);
  }
  requireClear(!found.empty(), "the probe '{}' has no result for this", probe);
  return found;
}

}  // namespace warpsim::calibrate
