# The library's public headers. These are installed, with the headers that they include and no others.
set(WARPSIM_PUBLIC_HEADERS
  base/error.hpp base/remedies.hpp base/version.hpp
  arch/allocation.hpp arch/counter_definition.hpp arch/counter_reading.hpp arch/gpu.hpp
  traces/trace.hpp traces/format/trace_reader.hpp traces/format/trace_writer.hpp
  sim/device.hpp sim/observer.hpp sim/replay.hpp sim/result.hpp sim/scheduler.hpp sim/observers/ledger.hpp sim/observers/timeline.hpp
    sim/dispatch/dispatch_policy.hpp sim/memory/cache_policy.hpp
  validation/input.hpp validation/program_replay.hpp validation/replayed.hpp validation/scenario.hpp
  validation/profiles/metrics.hpp validation/profiles/profile.hpp
  validation/sweep/plan.hpp validation/sweep/runner.hpp validation/sweep/summary.hpp
  explain/explain.hpp
  calibrate/calibration.hpp)

# Installs the headers and all that they include. It runs at installation, so it sees the sources as they are then.
function(warpsim_install_headers root)
  set(waiting ${ARGN})
  set(installed "")
  while(waiting)
    list(POP_FRONT waiting header)
    if(NOT header IN_LIST installed)
      list(APPEND installed ${header})
      cmake_path(GET header PARENT_PATH folder)
      file(INSTALL ${root}/${header} DESTINATION "${CMAKE_INSTALL_PREFIX}/include/warpsim/${folder}")
      file(STRINGS ${root}/${header} includes REGEX "^#include <warpsim/")
      list(TRANSFORM includes REPLACE "^#include <warpsim/([^>]+)>.*" "\\1")
      list(APPEND waiting ${includes})
    endif()
  endwhile()
  set(CMAKE_INSTALL_MANIFEST_FILES ${CMAKE_INSTALL_MANIFEST_FILES} PARENT_SCOPE)
endfunction()
