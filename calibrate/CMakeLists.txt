warpsim_layer(calibrate)
target_link_libraries(warpsim_calibrate PUBLIC warpsim::validation PRIVATE nlohmann_json::nlohmann_json)

if(WARPSIM_NVCC)
  add_subdirectory(probes)
endif()
