#pragma once

#include <cstdint>

#include <warpsim/base/shape.hpp>

namespace warpsim::traces {

/// The coordinates of a linear index, with x fastest.
inline Dim3 coordinatesOf(uint64_t index, const Dim3& size) {
  return {static_cast<uint32_t>(index % size.x), static_cast<uint32_t>(index / size.x % size.y),
          static_cast<uint32_t>(index / size.x / size.y)};
}

/// The blockIdx of the block at `position` of a trace, in which blocks come cluster by cluster.
inline Dim3 blockAt(uint64_t position, const Shape& shape) {
  const Dim3& size = shape.cluster;
  if (size == Dim3{}) return coordinatesOf(position, shape.grid);
  const Dim3 clusters{divideUp(shape.grid.x, size.x), divideUp(shape.grid.y, size.y),
                      divideUp(shape.grid.z, size.z)};
  const Dim3 cluster = coordinatesOf(position / size.count(), clusters);
  const Dim3 within = coordinatesOf(position % size.count(), size);
  return {cluster.x * size.x + within.x, cluster.y * size.y + within.y, cluster.z * size.z + within.z};
}

}  // namespace warpsim::traces
