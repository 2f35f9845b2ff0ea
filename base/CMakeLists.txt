warpsim_layer(base)
target_link_libraries(warpsim_base PUBLIC fmt::fmt Threads::Threads
  PRIVATE Boost::iostreams PkgConfig::Lzma PkgConfig::XxHash PkgConfig::YamlCpp)
set_source_files_properties(version.cpp PROPERTIES COMPILE_DEFINITIONS WARPSIM_VERSION="${PROJECT_VERSION}")
