#pragma once

#include <string>

#include <warpsim/sim/observers/timeline.hpp>

namespace warpsim::report {

// Pictures of a launch over time, each as an htmlFigure.
std::string warpsOverTimeFigure(const sim::Timeline& timeline);
std::string smMapFigure(const sim::Timeline& timeline);
std::string blocksOfOneSmFigure(const sim::Timeline& timeline);

}  // namespace warpsim::report
