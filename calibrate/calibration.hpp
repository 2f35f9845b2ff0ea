// From the probes' measurements to a GPU file.
#pragma once

#include <optional>
#include <string>

#include <warpsim/calibrate/probed_values.hpp>

namespace warpsim::calibrate {

struct Calibration {
  std::string device;    ///< As the driver names it.
  std::string inherits;  ///< The GPU that supplies what was not measured.
  ProbedValues findings;
};

/// By default it inherits the documented figures of the device's product, or else of its generation.
Calibration calibrationOf(const Measurements& measurements, const std::optional<std::string>& inherits = {});

/// A file that loadGpu reads. Its comments list the probes that gave no clear answer.
std::string calibrationFileText(const Calibration& calibration);

}  // namespace warpsim::calibrate
