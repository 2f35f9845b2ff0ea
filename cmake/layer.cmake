# Makes the current folder the library warpsim::NAME, from the files in it and in the folders named after it.
# Its headers are reached as <warpsim/NAME/...> only by targets that link it, so includes point one way.
function(warpsim_layer name)
  set(folders . ${ARGN})
  list(TRANSFORM folders APPEND /*.cpp OUTPUT_VARIABLE source_patterns)
  list(TRANSFORM folders APPEND /*.hpp OUTPUT_VARIABLE header_patterns)
  file(GLOB sources CONFIGURE_DEPENDS ${source_patterns})
  file(GLOB headers CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${header_patterns})
  add_library(warpsim_${name} STATIC ${sources})
  add_library(warpsim::${name} ALIAS warpsim_${name})
  set_target_properties(warpsim_${name} PROPERTIES EXPORT_NAME ${name} WARPSIM_HEADERS "${headers}")

  set(include_root ${PROJECT_BINARY_DIR}/include/${name})
  file(MAKE_DIRECTORY ${include_root}/warpsim)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${include_root}/warpsim/${name} SYMBOLIC)
  target_include_directories(warpsim_${name} PUBLIC $<BUILD_INTERFACE:${include_root}>)
  target_compile_features(warpsim_${name} PUBLIC cxx_std_20)
endfunction()
