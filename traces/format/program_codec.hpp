#pragma once

#include <string>
#include <string_view>

#include <warpsim/traces/program.hpp>

namespace warpsim::traces {

std::string encodeProgram(const Program& program);
Program decodeProgram(std::string_view bytes);

}  // namespace warpsim::traces
