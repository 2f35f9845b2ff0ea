warpsim_layer(validation profiles sweep)
target_link_libraries(warpsim_validation PUBLIC warpsim::sim
  PRIVATE nlohmann_json::nlohmann_json PkgConfig::Re2 PkgConfig::Sqlite Iconv::Iconv)

if(WARPSIM_NVCC)
  add_subdirectory(workloads)
endif()
