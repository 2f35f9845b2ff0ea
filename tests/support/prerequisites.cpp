#include "support/prerequisites.hpp"

#include <cstdlib>

#include <warpsim/base/process.hpp>

#include "support/catch.hpp"

namespace {

bool skipped = false;

void skip(const std::string& what) {
  WARN("skipped for want of " << what);
  skipped = true;
}

}  // namespace

void skipWithout(const std::string& what) {
  if (const char* ci = std::getenv("CI"); ci != nullptr && *ci != '\0') FAIL("CI must have " << what);
  skip(what);
}

bool hasProgram(const std::string& name) {
  const bool found = warpsim::findProgram(name).has_value();
  if (!found) skipWithout(name + " on PATH");
  return found;
}

std::optional<std::filesystem::path> externalData(const std::string& name) {
  const char* folder = std::getenv("WARPSIM_TEST_DATA");
  if (folder == nullptr || !std::filesystem::is_directory(folder)) {
    skip("the folder that WARPSIM_TEST_DATA names");
    return std::nullopt;
  }
  const std::filesystem::path path = std::filesystem::absolute(folder) / name;
  if (std::filesystem::exists(path)) return path;
  skipWithout(path.string());
  return std::nullopt;
}

bool anySkipped() { return skipped; }
