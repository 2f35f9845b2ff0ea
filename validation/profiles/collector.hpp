// Where the readers put what they find. It scales units, and decides what "1,024" means once it has seen
// the whole file.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include <warpsim/validation/profiles/metrics.hpp>
#include <warpsim/validation/profiles/profile.hpp>

namespace warpsim::validation {

/// Throws an Error if a file that has so many launches may not have one more.
void checkRoomForLaunch(size_t launches, const std::string& source);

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
  void note(std::string text);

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

  Profile profile_;
  Profiler profiler_;
  size_t current_ = 0;
  std::vector<Doubt> doubts_;
  bool sawDecimalPoint_ = false;
  bool sawDecimalComma_ = false;
};

/// 86 of "8.6"; 0 of anything else.
uint32_t parseCapability(std::string_view text);

/// Without nvprof's and Nsight Systems' device number: "Tesla T4" of "Tesla T4 (0)".
std::string deviceName(std::string_view text);

}  // namespace warpsim::validation
