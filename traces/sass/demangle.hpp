#pragma once

#include <string>
#include <string_view>

namespace warpsim::traces {

/// A kernel's name as C++ spells it. A name that is not mangled stays as it is.
std::string demangled(std::string_view name);

}  // namespace warpsim::traces
