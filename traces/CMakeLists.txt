warpsim_layer(traces accelsim capture capture/code capture/walk capture/wire description format sass)
target_link_libraries(warpsim_traces PUBLIC warpsim::base
  PRIVATE nlohmann_json::nlohmann_json PkgConfig::YamlCpp PkgConfig::Zstd PkgConfig::Lz4)

if(WARPSIM_CAN_CAPTURE)
  add_subdirectory(capture/inject)
endif()
