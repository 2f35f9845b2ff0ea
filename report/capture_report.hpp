#pragma once

#include <string>

#include <warpsim/report/format/json.hpp>
#include <warpsim/traces/capture/launch_register.hpp>

namespace warpsim::report {

/// What `capture --list` prints.
std::string kernelListText(const capture::CaptureSummary& summary);

/// One sentence: how many launches and instructions were traced.
std::string captureTotalsText(const capture::CaptureSummary& summary);

Json captureJson(const capture::CaptureSummary& summary);

}  // namespace warpsim::report
