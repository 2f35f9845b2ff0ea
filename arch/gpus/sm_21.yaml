# The model issues one instruction per scheduler and cycle, so it leaves out the dual issue of this chip.
title: Fermi (GF10x)
inherits: sm_20
documented:
  - source: cuda_occupancy.h of CUDA 7.0, and ports of NVIDIA's occupancy spreadsheet
    architecture: 21
assumed:
  - source: a chip like the GTX 460
    chip.sms: 7
    clock.sm_mhz: 675
    clock.dram_mhz: 1800
    dram.bytes_per_cycle: 64
    dram.channels: 4
    l2.bytes: 512KiB
    chip.sms_per_tpc: 1
    chip.gpcs: 2
    clock.l2_mhz: 675
    l2.slices: 8
    l2.read_bytes_per_cycle: 256
    l2.write_bytes_per_cycle: 256
  - source: commonly quoted for this generation; not checked against a document
    pipe.fp64.interval: 8
    pipe.special.interval: 4
