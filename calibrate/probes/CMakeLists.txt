# The driver compiles the PTX for GPUs other than Hopper.
warpsim_cuda_program(warpsim-probes -gencode=arch=compute_90a,code=sm_90a -gencode=arch=compute_80,code=compute_80)
install(PROGRAMS ${PROJECT_BINARY_DIR}/warpsim-probes DESTINATION lib/warpsim OPTIONAL)
