warpsim_layer(sim decode dispatch host memory observers policies sm)
target_link_libraries(warpsim_sim PUBLIC warpsim::arch warpsim::traces)
