cmake_minimum_required(VERSION 3.25)
project(warpsim VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "Cycle-approximate simulator of a CUDA GPU's SM scheduler")

option(WARPSIM_TESTS "Build the tests" ON)
option(WARPSIM_WERROR "Treat warnings as errors" OFF)

include(cmake/compiler.cmake)
include(cmake/sanitizers.cmake)
include(cmake/dependencies.cmake)
include(cmake/cuda.cmake)
include(cmake/layer.cmake)
include(cmake/cuda_program.cmake)

# Each layer uses only those before it.
set(WARPSIM_LAYERS base arch traces sim validation explain calibrate report cli)
foreach(layer ${WARPSIM_LAYERS})
  add_subdirectory(${layer})
endforeach()

include(cmake/install.cmake)

if(WARPSIM_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
