# Builds the program NAME in the build folder's root from the current folder's .cu files, with the nvcc options
# that follow. It needs WARPSIM_NVCC.
function(warpsim_cuda_program name)
  set(nvcc ${WARPSIM_NVCC} -std=c++20 -O2 -DNDEBUG ${ARGN})
  file(GLOB sources CONFIGURE_DEPENDS *.cu)
  file(GLOB headers CONFIGURE_DEPENDS *.cuh)
  set(objects)
  foreach(source ${sources})
    cmake_path(GET source STEM stem)
    add_custom_command(OUTPUT ${stem}.o DEPENDS ${source} ${headers} COMMAND ${nvcc} -c ${source} -o ${stem}.o VERBATIM)
    list(APPEND objects ${stem}.o)
  endforeach()

  set(program ${PROJECT_BINARY_DIR}/${name})
  add_custom_command(OUTPUT ${program} DEPENDS ${objects} COMMAND ${nvcc} ${objects} -o ${program} VERBATIM)
  string(REPLACE - _ target ${name})
  add_custom_target(${target} ALL DEPENDS ${program})
endfunction()
