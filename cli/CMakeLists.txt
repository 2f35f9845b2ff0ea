find_package(Boost 1.74 CONFIG REQUIRED COMPONENTS program_options)

warpsim_layer(cli commands manual)
target_link_libraries(warpsim_cli PUBLIC warpsim::report warpsim::calibrate Boost::program_options)

add_executable(warpsim main/main.cpp)
target_link_libraries(warpsim PRIVATE warpsim::cli)
