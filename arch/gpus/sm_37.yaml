title: Kepler (GK210)
inherits: sm_35
documented:
  - source: cuda_occupancy.h of CUDA 13.0, and CCCL's arch_traits.h
    architecture: 37
    sm.registers: 131072
    sm.shared_bytes: 112KiB
    sm.shared_carveouts: [80KiB, 96KiB]
assumed:
  - source: a chip like half a K80
    chip.sms: 13
    clock.sm_mhz: 875
    clock.dram_mhz: 2505
    dram.bytes_per_cycle: 96
    dram.channels: 6
    l2.bytes: 1536KiB
    chip.sms_per_tpc: 1
    chip.gpcs: 5
    clock.l2_mhz: 875
    l2.slices: 24
    l2.read_bytes_per_cycle: 768
    l2.write_bytes_per_cycle: 768
