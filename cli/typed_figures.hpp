// A launch's figures as options of `explain`, for a user who has no file.
#pragma once

#include <array>
#include <optional>
#include <string>

#include <warpsim/cli/command.hpp>
#include <warpsim/explain/explanation.hpp>
#include <warpsim/validation/profiles/profile.hpp>

namespace warpsim::cli {

inline constexpr std::array<Option, 9> kFigureOptions = {{
    {"achieved", "PERCENT", "with no INPUT: achieved occupancy"},
    {"theoretical", "PERCENT",
     "theoretical occupancy; by default, it follows from --gpu, --block, --regs and --smem"},
    {"grid", "N", "blocks in the grid"},
    {"block", "N", "threads per block"},
    {"regs", "N", "registers per thread"},
    {"smem", "BYTES", "shared memory per block, as 4096 or 48K"},
    {"duration", "TIME", "the kernel's duration, as 42us or 1.5ms"},
    {"memory-throughput", "PERCENT", "Nsight Compute's figure of that name"},
    {"compute-throughput", "PERCENT", "Nsight Compute's Compute (SM) Throughput"},
}};

/// A profile of one launch; nothing if the command line has an INPUT. Both or neither are a UsageError.
std::optional<validation::Profile> typedProfile(const Arguments& arguments);

/// "for the causes, add --gpu, --grid".
std::string optionsToAdd(const explain::LackingFigures& lacking);

}  // namespace warpsim::cli
