find_package(Boost 1.74 CONFIG REQUIRED COMPONENTS program_options)

warpsim_layer(cli commands views views/explain views/format views/manual views/scorecard views/sweep)
target_link_libraries(warpsim_cli PUBLIC warpsim::validation Boost::program_options nlohmann_json::nlohmann_json)

add_executable(warpsim main/main.cpp)
target_link_libraries(warpsim PRIVATE warpsim::cli)
