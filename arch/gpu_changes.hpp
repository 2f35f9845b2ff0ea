// Gives a GPU new values, for its files and for --set alike.
#pragma once

#include <filesystem>
#include <span>

#include <warpsim/arch/gpu.hpp>

namespace warpsim::arch {

/// Ends the name of a shipped GPU or definition that has other values than its file's.
inline constexpr std::string_view kChangedMark = " (changed)";

struct Change : Assignment {
  Provenance provenance;
};

/// A definition is loaded before the other keys apply. A relative path to one starts from `folder`.
void applyChanges(std::span<const Change> changes, const std::filesystem::path& folder, Gpu& gpu);

}  // namespace warpsim::arch
