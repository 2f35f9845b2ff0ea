title: Kepler (GK110)
inherits: sm_30
documented:
  - source: cuda_occupancy.h of CUDA 13.0, and CCCL's arch_traits.h
    architecture: 35
    thread.max_registers: 255
  - source: GPGPU-Sim's GTX Titan configuration
    pipe.fp64.interval: 2
assumed:
  - source: a chip like the K40
    chip.sms: 15
    clock.sm_mhz: 745
    clock.dram_mhz: 3004
    dram.bytes_per_cycle: 96
    dram.channels: 6
    l2.bytes: 1536KiB
    chip.sms_per_tpc: 1
    chip.gpcs: 5
    clock.l2_mhz: 745
    l2.slices: 24
    l2.read_bytes_per_cycle: 768
    l2.write_bytes_per_cycle: 768
