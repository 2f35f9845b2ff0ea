#pragma once

#include <string>
#include <vector>

namespace warpsim::report {

/// Each name as shortName gives it. Where that would make different names alike, they show the part in which
/// they differ instead, however long it is: "entry...Forward<128, false>..." and "entry...Backward<64,
/// true>...".
std::vector<std::string> distinctShortNames(const std::vector<std::string>& names, size_t columns);

}  // namespace warpsim::report
