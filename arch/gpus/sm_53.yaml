title: Maxwell (Tegra X1)
inherits: sm_50
documented:
  - source: cuda_occupancy.h of CUDA 13.0, and CCCL's arch_traits.h
    architecture: 53
    block.max_registers: 32768
assumed:
  - source: a chip like the Tegra X1
    chip.sms: 2
    clock.sm_mhz: 998
    clock.dram_mhz: 1600
    dram.bytes_per_cycle: 16
    dram.channels: 1
    l2.bytes: 256KiB
    chip.sms_per_tpc: 1
    chip.gpcs: 1
    clock.l2_mhz: 998
    l2.slices: 2
    l2.read_bytes_per_cycle: 64
    l2.write_bytes_per_cycle: 64
