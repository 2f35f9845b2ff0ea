// A description may name a GPU file, change that GPU and ask for counter definitions. Its converted traces
// carry all three in place of a GPU's name, so that they replay alike on any machine and from any folder.
#pragma once

#include <string>

#include <warpsim/validation/input.hpp>

namespace warpsim::validation {

/// Whether the input's GPU is a file or has changes, so that no name tells it.
bool hasCustomGpu(const Input& input);

/// Whether its traces need carriedGpuText to replay as the input does.
bool needsCarriedGpu(const Input& input);

/// For LaunchInfo::gpu: YAML with a description's keys `gpu`, `set` and `definitions`, in which each file's
/// whole content stands for its path.
std::string carriedGpuText(const Input& input);

/// If `input.gpu` is such a text, gives the input the GPU, settings and definitions that it holds.
void unpackCarriedGpu(Input& input);

}  // namespace warpsim::validation
