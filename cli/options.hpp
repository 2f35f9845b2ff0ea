// The options that several commands share, and what they mean.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <warpsim/cli/command.hpp>
#include <warpsim/validation/selection.hpp>
#include <warpsim/validation/setting.hpp>

namespace warpsim::cli {

inline constexpr Option kGpuOption{
    "gpu", "NAME|FILE", "a product (h100), a generation (sm_90) or a YAML file; by default, the input's own"};
inline constexpr Option kSetOption{.name = "set",
                                   .value = "KEY=VALUE",
                                   .help =
                                       "change a parameter that 'warpsim gpus NAME' lists, or "
                                       "launch.registers, launch.shared or launch.carveout",
                                   .repeats = true};
inline constexpr Option kKernelOption{"kernel", "REGEX",
                                      "only launches whose kernel's name contains a match"};
inline constexpr Option kLaunchOption{
    .name = "launch",
    .value = "N",
    .help = "only these launches of the input, counted from 0, as in 0 2 or 0,2,5-9",
    .repeats = true};
inline constexpr Option kJobsOption{"jobs", "N", "threads to use; by default, one per core", 'j'};
inline constexpr Option kSeedOption{"seed", "N", "seed of a counter definition's run-to-run variation"};
inline constexpr Option kCountersOption{"counters", "FILE",
                                        "a profiler's file to compare with, in place of the capture's own"};
inline constexpr Option kDefinitionOption{.name = "definition",
                                          .value = "NAME|FILE",
                                          .help = "count as this definition says: a preset or a YAML file",
                                          .repeats = true};
inline constexpr Option kL2Option{"l2", "cold|warm|carried",
                                  "what L2 holds when a launch starts: nothing (the default), what the same "
                                  "launch leaves, or what the launches before it left"};
inline constexpr Option kNoControlBitsOption{
    "no-control-bits", "",
    "ignore the compiler's stall counts and barriers, and take dependences from registers"};

/// The values of an option that takes KEY=VALUE.
std::vector<validation::Setting> settingsOf(const Arguments& arguments,
                                            std::string_view option = kSetOption.name);
/// From --kernel and --launch.
validation::Selection selectionOf(const Arguments& arguments);
/// At least 1.
unsigned jobsOf(const Arguments& arguments);
uint64_t seedOf(const Arguments& arguments);

}  // namespace warpsim::cli
