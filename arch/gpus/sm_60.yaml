title: Pascal (GP100)
inherits: sm_50
documented:
  - source: cuda_occupancy.h of CUDA 13.0, and CCCL's arch_traits.h
    architecture: 60
    sm.register_partitions: 2
  - source: CUDA C++ Programming Guide 12
    sm.schedulers: 2
assumed:
  - source: a chip like the P100
    chip.sms: 56
    clock.sm_mhz: 1303
    clock.dram_mhz: 715
    dram.bytes_per_cycle: 1024
    dram.channels: 32
    l2.bytes: 4MiB
    chip.sms_per_tpc: 2
    chip.gpcs: 6
    clock.l2_mhz: 1303
    l2.slices: 32
    l2.read_bytes_per_cycle: 1024
    l2.write_bytes_per_cycle: 1024
  - source: commonly quoted for this generation; not checked against a document
    pipe.fp64.interval: 2
    pipe.fp64.latency: 8
    l1.bytes: 24KiB
  - source: inferred from public nvprof readings of grids smaller than the chip
    counter.definition: nvprof_pascal
