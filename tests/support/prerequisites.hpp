// For tests that need more than the build. Such a test returns at once if a call here says no, and CTest
// reports it as skipped. Where the variable CI is set, it fails instead.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

/// The test cannot run, for want of `what`.
void skipWithout(const std::string& what);

bool hasProgram(const std::string& name);

/// A file that others made, which is not ours to ship, under the folder that WARPSIM_TEST_DATA names. Without
/// that folder the test is skipped even in CI.
std::optional<std::filesystem::path> externalData(const std::string& name);

/// Whether any test of this run was skipped.
bool anySkipped();
