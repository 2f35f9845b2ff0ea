warpsim_layer(report explain format scorecard sweep)
target_link_libraries(warpsim_report PUBLIC warpsim::explain nlohmann_json::nlohmann_json)
