# The library that is loaded into a traced program, with the device's hooks inside it.
set(patches ${CMAKE_CURRENT_BINARY_DIR}/patches.fatbin)
foreach(architecture ${WARPSIM_CAPTURE_ARCHITECTURES})
  list(APPEND targets -gencode=arch=compute_${architecture},code=sm_${architecture})
endforeach()
add_custom_command(OUTPUT ${patches}
  COMMAND ${WARPSIM_NVCC} -std=c++17 --expt-relaxed-constexpr --fatbin --compile-as-tools-patch ${targets}
          -I${WARPSIM_SANITIZER_INCLUDE} -o ${patches} ${CMAKE_CURRENT_SOURCE_DIR}/patches.cu
  DEPENDS patches.cu ../wire/record.hpp VERBATIM)
set_source_files_properties(patcher.cpp PROPERTIES
  OBJECT_DEPENDS ${patches} COMPILE_DEFINITIONS WARPSIM_PATCHES="${patches}")

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(warpsim_inject MODULE ${sources} ${patches})
set_target_properties(warpsim_inject PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_include_directories(warpsim_inject SYSTEM PRIVATE ${WARPSIM_SANITIZER_INCLUDE} ${WARPSIM_CUDA_INCLUDE} ${WARPSIM_NVTX_INCLUDE})
target_link_libraries(warpsim_inject PRIVATE warpsim::traces ${CMAKE_DL_LIBS})
target_link_options(warpsim_inject PRIVATE LINKER:--exclude-libs,ALL LINKER:--as-needed LINKER:--no-undefined)
# The traced program may bring an older libstdc++ of its own, as a conda Python does.
target_link_options(warpsim_inject PRIVATE -static-libstdc++)
install(TARGETS warpsim_inject DESTINATION lib/warpsim)
