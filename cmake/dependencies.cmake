# What the libraries need. The installed package includes this file too.
find_package(Threads REQUIRED)
find_package(Boost 1.74 CONFIG REQUIRED COMPONENTS iostreams)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(Iconv REQUIRED)
find_package(PkgConfig REQUIRED)

block()
  # A prefix that is given for CUDA's tools brings copies of these libraries, which the program must not pick up.
  set(PKG_CONFIG_USE_CMAKE_PREFIX_PATH OFF)
  pkg_check_modules(YamlCpp REQUIRED IMPORTED_TARGET yaml-cpp)
  pkg_check_modules(Zstd REQUIRED IMPORTED_TARGET libzstd)
  pkg_check_modules(Lzma REQUIRED IMPORTED_TARGET liblzma)
  pkg_check_modules(Re2 REQUIRED IMPORTED_TARGET re2)
  pkg_check_modules(XxHash REQUIRED IMPORTED_TARGET libxxhash)
  pkg_check_modules(Lz4 REQUIRED IMPORTED_TARGET liblz4)
  pkg_check_modules(Sqlite REQUIRED IMPORTED_TARGET sqlite3)
endblock()
