// What a user can do about an error or a note, in the words that messages use for it. The library knows no
// command line: a front end looks for these words and says how it is done there (cli/option_hints.cpp).
#pragma once

#include <string_view>

namespace warpsim::remedy {

inline constexpr std::string_view kChooseGpu = "choose a GPU";
inline constexpr std::string_view kChooseOtherGpu = "choose another GPU";
inline constexpr std::string_view kSetSmCount = "set chip.sms";
inline constexpr std::string_view kListDefinitions = "see the shipped definitions";
inline constexpr std::string_view kSelectKernels = "select fewer kernels";
inline constexpr std::string_view kSelectLaunches = "select fewer launches";
inline constexpr std::string_view kCaptureUnique = "capture each kind of launch once";
inline constexpr std::string_view kGiveCounters = "give a file of counters";
inline constexpr std::string_view kSkipCounters = "capture without counters";
inline constexpr std::string_view kReadMeasurements = "read saved measurements";
inline constexpr std::string_view kRunShards = "run the sweep in shards";
inline constexpr std::string_view kWriteDot = "write the graphs as DOT text";

}  // namespace warpsim::remedy
