warpsim_layer(validation profiles explain sweep probes)
target_link_libraries(warpsim_validation PUBLIC warpsim::sim
  PRIVATE nlohmann_json::nlohmann_json PkgConfig::Zlib PkgConfig::Sqlite Iconv::Iconv)

if(WARPSIM_NVCC)
  add_subdirectory(workloads)
  add_subdirectory(probes/cuda)
endif()
