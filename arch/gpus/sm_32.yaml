title: Kepler (Tegra K1)
inherits: sm_30
documented:
  - source: cuda_occupancy.h of CUDA 13.0, and CCCL's arch_traits.h
    architecture: 32
    thread.max_registers: 255
    block.max_registers: 32768
assumed:
  - source: a chip like the Tegra K1
    chip.sms: 1
    clock.sm_mhz: 852
    clock.dram_mhz: 924
    dram.bytes_per_cycle: 16
    dram.channels: 1
    l2.bytes: 128KiB
    chip.sms_per_tpc: 1
    chip.gpcs: 1
    clock.l2_mhz: 852
    l2.slices: 1
    l2.read_bytes_per_cycle: 32
    l2.write_bytes_per_cycle: 32
