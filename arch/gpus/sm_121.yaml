title: Blackwell (GB10)
inherits: sm_120
documented:
  - source: cuda_occupancy.h of CUDA 13.0, and CCCL's arch_traits.h
    architecture: 121
assumed:
  - source: a chip like the GB10
    chip.sms: 48
    clock.sm_mhz: 2418
    clock.dram_mhz: 4266
    dram.bytes_per_cycle: 64
    dram.channels: 8
    l2.bytes: 24MiB
    chip.sms_per_tpc: 2
    chip.gpcs: 4
    clock.l2_mhz: 2418
    l2.slices: 24
    l2.read_bytes_per_cycle: 768
    l2.write_bytes_per_cycle: 768
