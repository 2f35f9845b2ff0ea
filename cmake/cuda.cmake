# CUDA is optional. Sets WARPSIM_NVCC where there is a compiler, and WARPSIM_CAN_CAPTURE where the Compute
# Sanitizer API is there too. Nothing links to CUDA at build time, so CMake's CUDA language is not needed.
option(WARPSIM_CUDA "Build the capture library and the CUDA programs, if the CUDA Toolkit is found" ON)
set(WARPSIM_CAN_CAPTURE OFF)
if(NOT WARPSIM_CUDA)
  set(WARPSIM_NVCC "")
  return()
endif()

find_program(WARPSIM_NVCC nvcc HINTS ${CUDAToolkit_ROOT} ENV CUDA_PATH ENV CUDA_HOME
             PATHS /usr/local/cuda /opt/cuda PATH_SUFFIXES bin)
if(NOT WARPSIM_NVCC)
  message(STATUS "No nvcc: this build replays and explains, but cannot capture or calibrate")
  return()
endif()

execute_process(COMMAND ${WARPSIM_NVCC} --version OUTPUT_VARIABLE banner)
string(REGEX MATCH "release ([0-9.]+)" banner "${banner}")
set(cuda_version ${CMAKE_MATCH_1})
# Each nvcc refuses host compilers that are newer than itself, and those before 12.0 refuse C++20.
execute_process(COMMAND ${WARPSIM_NVCC} -std=c++20 -E -x cu /dev/null
                RESULT_VARIABLE refused ERROR_VARIABLE reason OUTPUT_QUIET)
if(refused)
  message(WARNING "This build cannot capture or calibrate, since ${WARPSIM_NVCC} fails on C++20. It must be of "
                  "CUDA 12.0 or later, and support the host compiler, which NVCC_PREPEND_FLAGS=-ccbin=g++-12 "
                  "would change. It says:\n${reason}")
  set(WARPSIM_NVCC "")
  return()
endif()
if(cuda_version VERSION_LESS 12.4)
  message(STATUS "CUDA ${cuda_version}: this build cannot capture, which needs 12.4 or later")
  return()
endif()

file(REAL_PATH ${WARPSIM_NVCC} nvcc)
cmake_path(GET nvcc PARENT_PATH nvcc_folder)
cmake_path(GET nvcc_folder PARENT_PATH WARPSIM_CUDA_ROOT)
file(GLOB target_includes ${WARPSIM_CUDA_ROOT}/targets/*/include)
find_path(WARPSIM_CUDA_INCLUDE cuda.h HINTS ${WARPSIM_CUDA_ROOT}/include ${target_includes})
find_path(WARPSIM_NVTX_INCLUDE nvtx3/nvToolsExt.h HINTS ${WARPSIM_CUDA_INCLUDE})
find_path(WARPSIM_SANITIZER_INCLUDE sanitizer_patching.h HINTS ${WARPSIM_CUDA_ROOT}
          PATH_SUFFIXES compute-sanitizer/include)
if(NOT (WARPSIM_CUDA_INCLUDE AND WARPSIM_NVTX_INCLUDE AND WARPSIM_SANITIZER_INCLUDE))
  message(STATUS "No Compute Sanitizer API or no NVTX headers: this build cannot capture")
  return()
endif()
set(WARPSIM_CAN_CAPTURE ON)

# A cubin runs on the later GPUs of its generation, so the hooks are built for the first of each.
execute_process(COMMAND ${WARPSIM_NVCC} --list-gpu-code OUTPUT_VARIABLE known)
string(REGEX MATCHALL "sm_(75|[89]0|1[0-9]0)" known "${known}")
string(REPLACE "sm_" "" known "${known}")
set(WARPSIM_CAPTURE_ARCHITECTURES "${known}" CACHE STRING "The architectures that can be traced")
