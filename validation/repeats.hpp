// Launches that stand for others. warpsim 0.1 merged launches by kernel and shape alone and did not record
// their order, so only the counters of such a capture tell whether its repeats did the same work.
#pragma once

#include <span>
#include <vector>

#include <warpsim/validation/input.hpp>

namespace warpsim::validation {

/// The highest number among the launch and its repeats.
uint64_t lastNumberOf(const traces::Launch& launch);

/// Takes the indexes of the traced and of the measured launches of one name and shape, where the weights add
/// up to the measured launches. Gives the traced launch that stands for each of those, or nothing if the
/// counters leave that open.
std::vector<size_t> ownersOfUnnumberedRepeats(std::span<const traces::Launch> traced,
                                              std::span<const size_t> tracedIndexes,
                                              std::span<const MeasuredLaunch> measured,
                                              std::span<const size_t> measuredIndexes);

/// Adds a note to each launch whose repeats did other work or may have, and one to the input.
void markUnlikeRepeats(Input& input);

}  // namespace warpsim::validation
