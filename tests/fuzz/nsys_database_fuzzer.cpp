// SQLite exports of Nsight Systems. Every input gets SQLite's magic bytes, so that none is spent on the text
// readers.
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <string>

#include <warpsim/base/error.hpp>
#include <warpsim/validation/profiles/database.hpp>
#include <warpsim/validation/profiles/profile.hpp>

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace warpsim::validation;
  std::string bytes(reinterpret_cast<const char*>(data), size);
  bytes.replace(0, kSqliteMagic.size(), kSqliteMagic);
  try {
    const Profile profile = parseProfile(bytes, "fuzz");
    const auto hasShape = [](const MeasuredLaunch& launch) { return launch.grid && launch.block; };
    if (profile.launches.empty() || !std::ranges::all_of(profile.launches, hasShape)) std::abort();
  } catch (const warpsim::Error&) {
  }
  return 0;
}
