# Cycles are those of the core clock, at which the schedulers issue. The programming guide's are of the shader
# clock, which is twice as fast.
title: Fermi (GF100)
documented:
  - source: cuda_occupancy.h of CUDA 7.0, and ports of NVIDIA's occupancy spreadsheet
    architecture: 20
    sm.max_warps: 48
    sm.max_blocks: 8
    block.max_threads: 1024
    sm.registers: 32768
    sm.register_allocation: warp
    sm.register_unit: 64
    sm.double_unit_registers: [21, 22, 29, 30, 37, 38, 45, 46]
    sm.register_partitions: 2
    thread.max_registers: 63
    block.max_registers: 32768
    block.launch_check_warps: 2
    sm.shared_bytes: 48KiB
    sm.shared_carveouts: [16KiB]
    sm.shared_unit: 128
  - source: CUDA C Programming Guide 4.2
    sm.schedulers: 2
    sm.issue_interval: 1
    pipe.fp32.interval: 1
    pipe.integer.interval: 1
    pipe.fp32.latency: 11
    pipe.integer.latency: 11
    sm.barrier_per_warp: 1
  - source: GPGPU-Sim's GTX 480 configuration
    l1.bytes: 64KiB
    l1.shares_carveout: true
    l1.fetches_lines: true
    l1.latency: 35
    l1.pending_lines: 64
    shared.latency: 26
    shared.banks: 32
    l2.latency: 120
  - source: NVIDIA's answer to the reading of 221% (forums.developer.nvidia.com/t/28856)
    counter.definition: visual_profiler
assumed:
  - source: a chip like the GTX 480
    chip.sms: 15
    clock.sm_mhz: 701
    clock.dram_mhz: 1848
    dram.bytes_per_cycle: 96
    dram.channels: 6
    l2.bytes: 768KiB
    chip.sms_per_tpc: 1
    chip.gpcs: 4
    clock.l2_mhz: 701
    l2.slices: 12
    l2.read_bytes_per_cycle: 384
    l2.write_bytes_per_cycle: 384
  - source: commonly quoted for this generation; not checked against a document
    pipe.fp16.interval: 1
    pipe.fp64.interval: 8
    pipe.integer_multiply.interval: 2
    pipe.special.interval: 8
    pipe.conversion.interval: 2
    pipe.uniform.interval: 1
    pipe.branch.interval: 1
    pipe.special_register.interval: 2
  - source: an estimate; no probe has run on this generation
    pipe.fp16.latency: 11
    pipe.fp64.latency: 12
    pipe.integer_multiply.latency: 11
    pipe.special.latency: 20
    pipe.conversion.latency: 11
    pipe.uniform.latency: 11
    pipe.branch.latency: 11
    pipe.special_register.latency: 11
    constant.latency: 23
    lsu.issue_interval: 2
    l1.read_bytes_per_cycle: 32
    l1.store_queue_sectors: 64
    dram.latency_ns: 200
    sm.policy: lrr
    dispatch.blocks_per_cycle: 0.25
    dispatch.latency: 100
    dispatch.kernel_overhead: 1500
  - source: by NVIDIA's account all of an SM's warps can exit with a store waiting, so none may queue behind one
    lsu.sm_queue_depth: 48
  - source: Fermi's profiler counts a load that L1 cannot take as issued again, so loads wait in no queue
    lsu.queue_depth: 1
    lsu.sm_load_depth: 1
  - source: without tensor cores, the FP32 lanes would do their products
    pipe.tensor.interval: 64
    pipe.tensor.latency: 72
