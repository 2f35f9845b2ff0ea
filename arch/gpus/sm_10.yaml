# Cycles are those of the shader clock. Global memory has no cache.
title: Tesla (G80)
documented:
  - source: cuda_occupancy.h of CUDA 7.0, and ports of NVIDIA's occupancy spreadsheet
    architecture: 10
    sm.max_warps: 24
    sm.max_blocks: 8
    block.max_threads: 512
    sm.registers: 8192
    sm.register_allocation: block
    sm.register_unit: 256
    sm.register_partitions: 1
    sm.warp_granularity: 2
    thread.max_registers: 124
    block.max_registers: 8192
    block.launch_check_warps: 2
    sm.shared_bytes: 16KiB
    sm.shared_unit: 512
  - source: CUDA C Programming Guide 4.2
    sm.schedulers: 1
    sm.issue_interval: 4
    pipe.fp32.interval: 4
    pipe.integer.interval: 4
    pipe.fp32.latency: 22
    pipe.integer.latency: 22
    sm.barrier_per_warp: 4
    l1.bytes: 0
assumed:
  - source: a chip like the 8800 GTX
    chip.sms: 16
    clock.sm_mhz: 1350
    clock.dram_mhz: 900
    dram.bytes_per_cycle: 96
    dram.channels: 6
    l2.bytes: 0
    chip.sms_per_tpc: 2
    chip.gpcs: 8
    clock.l2_mhz: 575
    l2.slices: 6
    l2.read_bytes_per_cycle: 384
    l2.write_bytes_per_cycle: 192
  - source: commonly quoted for this generation; not checked against a document
    l1.coalescing: strict_half_warp
    shared.banks: 16
    shared.bank_cycles: 2
    pipe.fp16.interval: 4
    pipe.fp64.interval: 32
    pipe.integer_multiply.interval: 4
    pipe.special.interval: 16
    pipe.conversion.interval: 4
    pipe.uniform.interval: 4
    pipe.branch.interval: 4
    pipe.special_register.interval: 4
  - source: an estimate; no probe has run on this generation
    pipe.fp16.latency: 22
    pipe.fp64.latency: 48
    pipe.integer_multiply.latency: 22
    pipe.special.latency: 28
    pipe.conversion.latency: 22
    pipe.uniform.latency: 22
    pipe.branch.latency: 22
    pipe.special_register.latency: 22
    shared.latency: 38
    constant.latency: 38
    lsu.sm_interval: 4
    l1.latency: 38
    l1.lines_per_cycle: 0.5
    l1.requests_per_cycle: 0.25
    l1.read_bytes_per_cycle: 8
    l1.write_bytes_per_cycle: 8
    l1.pending_lines: 128
    l1.store_queue_sectors: 64
    l2.latency: 100
    dram.latency_ns: 130
    dram.access_bytes: 32
    sm.policy: lrr
    sm.branch_latency: 20
    dispatch.blocks_per_cycle: 0.02
    dispatch.warp_interval: 4
    counter.definition: resident
  - source: without tensor cores, the FP32 lanes would do their products
    pipe.tensor.interval: 256
    pipe.tensor.latency: 280
