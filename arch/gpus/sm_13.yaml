title: Tesla (GT200)
inherits: sm_12
documented:
  - source: cuda_occupancy.h of CUDA 7.0, and ports of NVIDIA's occupancy spreadsheet
    architecture: 13
assumed:
  - source: a chip like the GTX 280
    chip.sms: 30
    clock.sm_mhz: 1296
    clock.dram_mhz: 1107
    dram.bytes_per_cycle: 128
    dram.channels: 8
    l2.bytes: 0
    chip.sms_per_tpc: 3
    chip.gpcs: 10
    clock.l2_mhz: 602
    l2.slices: 8
    l2.read_bytes_per_cycle: 512
    l2.write_bytes_per_cycle: 256
