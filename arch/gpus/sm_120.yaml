title: Blackwell (GB20x)
inherits: sm_89
checked: allocation limits equal those in public Nsight Compute reports
documented:
  - source: cuda_occupancy.h of CUDA 13.0, and CCCL's arch_traits.h
    architecture: 120
    sm.barriers: 24
  - source: the PTX ISA, on the targets of each form of mma
    tensor.fp4_rate: 4
assumed:
  - source: a chip like the RTX 5090
    chip.sms: 170
    clock.sm_mhz: 2407
    clock.dram_mhz: 14001
    dram.bytes_per_cycle: 128
    dram.channels: 16
    l2.bytes: 96MiB
    chip.sms_per_tpc: 2
    chip.gpcs: 11
    clock.l2_mhz: 2407
    l2.slices: 96
    l2.read_bytes_per_cycle: 3072
    l2.write_bytes_per_cycle: 3072
  - source: commonly quoted for this generation; not checked against a document
    cluster.max_blocks: 8
  - source: an estimate; no probe has run on this generation
    l2.latency: 320
  - source: as on Hopper
    tensor.int4_rate: 0
