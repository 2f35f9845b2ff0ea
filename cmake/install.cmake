# The layout is fixed, since the program finds its companions in ../lib/warpsim.
include(CMakePackageConfigHelpers)

install(TARGETS warpsim DESTINATION bin)

foreach(layer base arch traces sim validation explain calibrate)
  install(TARGETS warpsim_${layer} EXPORT warpsim-targets DESTINATION lib INCLUDES DESTINATION include)
endforeach()
install(CODE "cmake_policy(VERSION 3.25)
  include([[${PROJECT_SOURCE_DIR}/cmake/public_headers.cmake]])
  warpsim_install_headers([[${PROJECT_SOURCE_DIR}]] \${WARPSIM_PUBLIC_HEADERS})")
install(EXPORT warpsim-targets NAMESPACE warpsim:: DESTINATION lib/cmake/warpsim)
write_basic_package_version_file(warpsim-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/warpsim-config.cmake cmake/dependencies.cmake ${PROJECT_BINARY_DIR}/warpsim-config-version.cmake
        DESTINATION lib/cmake/warpsim)

function(warpsim_install_manual form path)
  set(file ${PROJECT_BINARY_DIR}/manual.${form})
  add_custom_command(OUTPUT ${file} COMMAND warpsim manual ${form} > ${file} DEPENDS warpsim)
  add_custom_target(manual_${form} ALL DEPENDS ${file})
  cmake_path(GET path PARENT_PATH folder)
  cmake_path(GET path FILENAME name)
  install(FILES ${file} DESTINATION ${folder} RENAME ${name})
endfunction()
warpsim_install_manual(man share/man/man1/warpsim.1)
warpsim_install_manual(bash share/bash-completion/completions/warpsim)
warpsim_install_manual(zsh share/zsh/vendor-completions/_warpsim)

install(FILES README.md CHANGELOG.md DESTINATION share/doc/warpsim)
install(DIRECTORY docs examples DESTINATION share/doc/warpsim PATTERN *.py EXCLUDE)
install(DIRECTORY validation/cases validation/corpus DESTINATION share/warpsim)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The warpsim project")
set(CPACK_PACKAGE_DESCRIPTION "Captures and replays CUDA kernels, and explains their occupancy counters.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS graphviz)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS
    "pkgconf, libfmt-dev, nlohmann-json3-dev, libyaml-cpp-dev, libzstd-dev, liblz4-dev, liblzma-dev, libre2-dev, \
libxxhash-dev, libsqlite3-dev, libboost-iostreams-dev")
include(CPack)
