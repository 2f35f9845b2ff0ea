#pragma once

#include <string>

namespace warpsim::cli {

/// A message of the library, with the option named after each remedy that it suggests (base/remedies.hpp):
/// "choose a GPU" becomes "choose a GPU with --gpu".
std::string withOptionHints(std::string message);

}  // namespace warpsim::cli
