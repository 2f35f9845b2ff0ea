title: Maxwell (GM20x)
inherits: sm_50
documented:
  - source: cuda_occupancy.h of CUDA 13.0, and CCCL's arch_traits.h
    architecture: 52
    sm.shared_bytes: 96KiB
assumed:
  - source: a chip like the GTX 980
    chip.sms: 16
    clock.sm_mhz: 1216
    clock.dram_mhz: 3505
    dram.bytes_per_cycle: 64
    dram.channels: 4
    l2.bytes: 2MiB
    chip.sms_per_tpc: 1
    chip.gpcs: 4
    clock.l2_mhz: 1216
    l2.slices: 16
    l2.read_bytes_per_cycle: 512
    l2.write_bytes_per_cycle: 512
