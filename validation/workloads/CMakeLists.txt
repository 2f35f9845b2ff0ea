# Only a capture uses the source lines, and ptxas 12.0 crashes on them.
if(WARPSIM_CAN_CAPTURE)
  set(source_lines -lineinfo)
endif()
warpsim_cuda_program(warpsim-workloads ${source_lines} -gencode=arch=compute_90a,code=sm_90a)
