# Compiles each installed header on its own, with nothing but the installed tree.
cmake_minimum_required(VERSION 3.25)
project(installed_headers LANGUAGES CXX)

find_package(warpsim REQUIRED)
file(GLOB_RECURSE headers ${CMAKE_PREFIX_PATH}/include/warpsim/*.hpp)
set_source_files_properties(${headers} PROPERTIES LANGUAGE CXX)
add_library(headers OBJECT ${headers})
target_compile_options(headers PRIVATE -w)  # A header that is compiled alone draws a warning about `#pragma once`.
target_link_libraries(headers PRIVATE warpsim::explain warpsim::calibrate)
