// Where the readers put what they find. It scales units, and decides what "1,024" means once it has seen
// the whole file. It also undoes a user's sorting, and says what was left out.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <warpsim/validation/profiles/launch_order.hpp>
#include <warpsim/validation/profiles/metrics.hpp>
#include <warpsim/validation/profiles/profile.hpp>
#include <warpsim/validation/profiles/quantity.hpp>

namespace warpsim::validation {

/// Throws an Error if a file that has so many launches may not have one more.
void checkRoomForLaunch(size_t launches, const std::string& source);

/// Whether a figure means nothing without its unit, as a time, a size or a clock.
bool needsUnit(metric::Key key);
bool suitsUnit(metric::Key key, std::string_view unit);

/// Work on the GPU that a file times, but says too little of to make launches of it.
struct Omission {
  std::string_view noun;
  std::string_view reason;
};

inline constexpr Omission kGridless = {"kernel event", "the file gives no grid or block for such an event"};

/// The first few different errors that a profiler printed, as notes.
struct ProfilerErrors {
  void add(std::string_view error);

  std::vector<std::string> notes;
};

class Collector {
 public:
  Collector(std::string source, std::string form, Profiler profiler);

  /// Makes a new launch the current one. A mangled name is demangled.
  MeasuredLaunch& addLaunch(std::string_view name);
  void returnTo(size_t launch) { current_ = launch; }
  MeasuredLaunch& current() { return profile_.launches[current_]; }
  size_t size() const { return profile_.launches.size(); }
  const std::string& form() const { return profile_.form; }

  /// A figure of the current launch; of two under one key, the first stays.
  void set(const metric::Target& target, std::string_view value, std::string_view unit, size_t line);

  /// The launches that follow are one table, and will be sorted by their places.
  void beginTable(Order order) { order_.beginTable(order, size()); }
  void place(std::optional<double> key) { order_.place(current_, key); }

  /// Each text is kept once.
  void note(std::string text);
  void noteCutShort(size_t line);
  /// For a last figure that was read, though it may lack digits.
  void noteOpenEnd(size_t line);
  /// One note gives the number and the time of all that was left out.
  void leaveOut(const Omission& omission, double ns);

  /// The launches may be none.
  Profile finish();

 private:
  struct Doubt {
    size_t launch;
    size_t line;
    std::string key;
    std::string text;
    char mark;
    double scale;
  };

  void settle(const Doubt& doubt);
  void checkUnit(const std::string& key, const Quantity& quantity, std::string_view unit, size_t line) const;
  std::string omissionNote() const;

  Profile profile_;
  Profiler profiler_;
  size_t current_ = 0;
  std::vector<Doubt> doubts_;
  LaunchOrder order_;
  const Omission* omission_ = nullptr;
  uint64_t omitted_ = 0;
  double omittedNs_ = 0;
  bool sawDecimalPoint_ = false;
  bool sawDecimalComma_ = false;
};

/// 86 of "8.6"; 0 of anything else.
uint32_t parseCapability(std::string_view text);

/// Without nvprof's and Nsight Systems' device number: "Tesla T4" of "Tesla T4 (0)".
std::string deviceName(std::string_view text);

}  // namespace warpsim::validation
