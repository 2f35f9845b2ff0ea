#pragma once

#include <array>
#include <csignal>

namespace warpsim {

/// The signals by which a user or a batch system asks a program to end.
inline constexpr std::array kInterruptions{SIGINT, SIGTERM, SIGHUP};

}  // namespace warpsim
