find_package(Catch2 REQUIRED)
include(Catch)

set(skipped_status 77)
add_library(warpsim_test_main STATIC support/main.cpp support/prerequisites.cpp)
target_link_libraries(warpsim_test_main PUBLIC Catch2::Catch2 PRIVATE warpsim::base)
target_include_directories(warpsim_test_main PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(warpsim_test_main PUBLIC WARPSIM_CATCH_MAJOR=${Catch2_VERSION_MAJOR}
  PRIVATE WARPSIM_SKIPPED_STATUS=${skipped_status})
# The tests spend their time in the libraries; optimising the tests themselves only slows the build.
target_compile_options(warpsim_test_main PUBLIC -O0)

# A name that selects no case is an error, as it is by default in Catch2 3.
if(Catch2_VERSION_MAJOR LESS 3)
  set(refuse_no_match EXTRA_ARGS --warn NoTests)
endif()

# One program per folder, and one CTest test per case. They run in the repository's root, so fixtures have relative paths.
foreach(layer ${WARPSIM_LAYERS})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${layer}/*.cpp)
  add_executable(test_${layer} ${sources})
  target_link_libraries(test_${layer} PRIVATE warpsim::${layer} warpsim_test_main)
  catch_discover_tests(test_${layer} TEST_SPEC "~[corpus]" TEST_PREFIX "${layer}:" ${refuse_no_match}
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} PROPERTIES SKIP_RETURN_CODE ${skipped_status})
endforeach()

# These cases share one replay of the whole corpus, so they run in one process, which starts first.
add_test(NAME "validation:the corpus" COMMAND test_validation "[corpus]" WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
set_tests_properties("validation:the corpus" PROPERTIES COST 100)

add_dependencies(test_cli warpsim)
target_link_libraries(test_validation PRIVATE PkgConfig::Sqlite)
target_link_libraries(test_explain PRIVATE PkgConfig::Sqlite)

# The linker would silently mix two types of one name. With every header in one file, the compiler refuses them.
set(includes "")
foreach(layer ${WARPSIM_LAYERS})
  get_target_property(headers warpsim_${layer} WARPSIM_HEADERS)
  list(TRANSFORM headers REPLACE "(.+)" "#include <warpsim/\\1>\n")
  string(APPEND includes ${headers})
endforeach()
file(CONFIGURE OUTPUT all_headers.cpp CONTENT "${includes}")
add_library(all_headers OBJECT ${CMAKE_CURRENT_BINARY_DIR}/all_headers.cpp)
target_link_libraries(all_headers PRIVATE warpsim::cli)

# Without libFuzzer the entries are only compiled, so that they keep up with the code.
file(GLOB fuzzers CONFIGURE_DEPENDS fuzz/*_fuzzer.cpp)
foreach(source ${fuzzers})
  cmake_path(GET source STEM name)
  if(WARPSIM_FUZZ)
    add_executable(${name} ${source})
    target_link_options(${name} PRIVATE -fsanitize=fuzzer)
  else()
    add_library(${name} OBJECT ${source})
  endif()
  target_link_libraries(${name} PRIVATE warpsim::explain warpsim::calibrate)
endforeach()

# The calculator is held against NVIDIA's, which is one header and needs no GPU.
find_package(CUDAToolkit QUIET)
find_file(WARPSIM_OCCUPANCY_HEADER cuda_occupancy.h HINTS ${CUDAToolkit_INCLUDE_DIRS})
if(WARPSIM_OCCUPANCY_HEADER)
  set_source_files_properties(arch/nvidia_calculator_test.cpp PROPERTIES
    COMPILE_DEFINITIONS WARPSIM_OCCUPANCY_HEADER="${WARPSIM_OCCUPANCY_HEADER}" COMPILE_OPTIONS -w)
endif()
