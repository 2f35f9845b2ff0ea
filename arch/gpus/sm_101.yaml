title: Blackwell (Thor, before CUDA 13)
inherits: sm_100
documented:
  - source: cuda_occupancy.h of CUDA 13.0, and CCCL's arch_traits.h
    architecture: 101
    sm.max_warps: 48
    sm.max_blocks: 24
    sm.barriers: 24
assumed:
  - source: a chip like Thor
    chip.sms: 20
    clock.sm_mhz: 1575
    clock.dram_mhz: 4266
    dram.bytes_per_cycle: 64
    dram.channels: 8
    l2.bytes: 32MiB
    chip.sms_per_tpc: 2
    chip.gpcs: 3
    clock.l2_mhz: 1575
    l2.slices: 16
    l2.read_bytes_per_cycle: 512
    l2.write_bytes_per_cycle: 512
  - source: commonly quoted for this generation; not checked against a document
    cluster.max_blocks: 8
    l2.partitions: 1
    l2.usable_share: 1
    pipe.fp64.interval: 64
    pipe.fp64.latency: 64
  - source: its tensor cores are taken to have no FP64
    tensor.fp64_products_per_cycle: 0
