# All that builds and tests warpsim, without root. docs/install.md says what capture needs besides.
name: warpsim
channels:
  - conda-forge
  - nodefaults
dependencies:
  - cxx-compiler
  - cmake>=3.25
  - ninja
  - pkg-config
  - libboost-devel
  - fmt
  - nlohmann_json
  - yaml-cpp
  - zstd
  - lz4-c
  - liblzma-devel
  - re2
  - libiconv
  - xxhash
  - libsqlite
  - catch2
  - graphviz
