warpsim_layer(explain)
target_link_libraries(warpsim_explain PUBLIC warpsim::validation)
