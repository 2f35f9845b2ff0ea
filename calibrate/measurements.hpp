// The raw measurements that warpsim-probes prints: one flat JSON object on each line.
#pragma once

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include <warpsim/base/error.hpp>

namespace warpsim::calibrate {

inline constexpr uint64_t kMostMeasurementBytes = 64 << 20;

/// The measurements do not settle a question. The message says why.
class Unclear : public Error {
 public:
  using Error::Error;
};

template <class... Args>
void requireClear(bool condition, fmt::format_string<Args...> format, Args&&... args) {
  if (!condition) throw Unclear(fmt::format(format, std::forward<Args>(args)...));
}

/// One line of the probes' output. Asking for a field that is absent or of another type throws Unclear.
struct Measurement {
  using Value = std::variant<double, std::string, std::vector<double>>;

  std::string probe;
  /// The probe's own fields, and the profiler's counters for its launch under Nsight Compute's names.
  std::map<std::string, Value, std::less<>> fields;

  double operator[](std::string_view key) const;
  const std::string& text(std::string_view key) const;
  /// Never empty.
  const std::vector<double>& list(std::string_view key) const;
  /// A list that must be as long as the list `like`.
  const std::vector<double>& list(std::string_view key, std::string_view like) const;
};

class Measurements {
 public:
  struct Condition {
    Condition(std::string_view field, double wanted) : key(field), value(wanted) {}
    Condition(std::string_view field, std::string_view wanted) : key(field), value(std::string(wanted)) {}

    std::string_view key;
    Measurement::Value value;
  };
  using Where = std::initializer_list<Condition>;
  using Rows = std::vector<std::reference_wrapper<const Measurement>>;

  /// `source` names the text in messages.
  Measurements(std::string_view text, const std::string& source);

  const Measurement& device() const { return first("device"); }
  /// The probe's rows that match `where`, in the order of the file. Throws Unclear if there are none.
  Rows all(std::string_view probe, Where where = {}) const;
  const Measurement& first(std::string_view probe, Where where = {}) const {
    return all(probe, where).front();
  }

 private:
  void attachCounters();

  std::vector<Measurement> rows_;
};

}  // namespace warpsim::calibrate
