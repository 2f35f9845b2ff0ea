title: Blackwell (GB110)
inherits: sm_100
documented:
  - source: cuda_occupancy.h of CUDA 13.0, and CCCL's arch_traits.h
    architecture: 103
  - source: CUDA C++ Best Practices Guide, throughput of native arithmetic instructions
    pipe.fp64.interval: 64
assumed:
  - source: an estimate; no probe has run on this generation
    pipe.fp64.latency: 64
  - source: its tensor cores are taken to have no FP64
    tensor.fp64_products_per_cycle: 0
