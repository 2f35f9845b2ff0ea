title: Ada
inherits: sm_86
checked: allocation limits equal those in public Nsight Compute reports
documented:
  - source: cuda_occupancy.h of CUDA 13.0, and CCCL's arch_traits.h
    architecture: 89
    sm.max_blocks: 24
  - source: the PTX ISA, on the targets of each form of mma
    tensor.fp8_rate: 2
assumed:
  - source: a chip like the RTX 4090
    chip.sms: 128
    clock.sm_mhz: 2520
    clock.dram_mhz: 10501
    dram.bytes_per_cycle: 96
    dram.channels: 12
    l2.bytes: 72MiB
    chip.sms_per_tpc: 2
    chip.gpcs: 11
    clock.l2_mhz: 2520
    l2.slices: 72
    l2.read_bytes_per_cycle: 2304
    l2.write_bytes_per_cycle: 2304
  - source: an estimate; no probe has run on this generation
    l2.latency: 250
    dram.latency_ns: 115
