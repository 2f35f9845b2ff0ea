title: Pascal (Tegra X2)
inherits: sm_53
documented:
  - source: cuda_occupancy.h of CUDA 13.0, and CCCL's arch_traits.h
    architecture: 62
assumed:
  - source: a chip like the Tegra X2
    chip.sms: 2
    clock.sm_mhz: 1300
    clock.dram_mhz: 1866
    dram.bytes_per_cycle: 32
    dram.channels: 2
    l2.bytes: 512KiB
    chip.sms_per_tpc: 1
    chip.gpcs: 1
    clock.l2_mhz: 1300
    l2.slices: 4
    l2.read_bytes_per_cycle: 128
    l2.write_bytes_per_cycle: 128
