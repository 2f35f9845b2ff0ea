# find_package(warpsim) gives warpsim::base, ::arch, ::traces, ::sim, ::validation, ::explain and ::calibrate.
# Each links those that it uses.
include(${CMAKE_CURRENT_LIST_DIR}/dependencies.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/warpsim-targets.cmake)
