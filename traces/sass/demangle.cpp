#include <warpsim/traces/sass/demangle.hpp>

#include <boost/core/demangle.hpp>

namespace warpsim::traces {

std::string demangled(std::string_view name) {
  // The demangler's stack grows with the name, and it would take "f" for the type float.
  constexpr size_t kLongestName = 1024;
  const std::string text(name);
  return name.starts_with("_Z") && name.size() <= kLongestName ? boost::core::demangle(text.c_str()) : text;
}

}  // namespace warpsim::traces
