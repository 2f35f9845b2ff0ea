# Global loads bypass L1. The model issues one instruction per scheduler and cycle, so it leaves out dual
# issue and reaches 128 of the 192 FP32 lanes.
title: Kepler (GK104)
inherits: since_kepler
documented:
  - source: cuda_occupancy.h of CUDA 13.0, and CCCL's arch_traits.h
    architecture: 30
    sm.max_blocks: 16
    sm.shared_bytes: 48KiB
    sm.shared_carveouts: [16KiB, 32KiB]
    block.max_shared_bytes: 48KiB
  - source: ports of NVIDIA's occupancy spreadsheet
    thread.max_registers: 63
  - source: CUDA C Programming Guide 4.2
    pipe.fp32.latency: 11
    pipe.integer.latency: 11
    sm.barrier_per_warp: 0.25
  - source: GPGPU-Sim's GTX Titan configuration
    l1.bytes: 0
    l1.latency: 82
    shared.latency: 24
    l2.latency: 120
assumed:
  - source: a chip like the GTX 680
    chip.sms: 8
    clock.sm_mhz: 1058
    clock.dram_mhz: 3004
    dram.bytes_per_cycle: 64
    dram.channels: 4
    l2.bytes: 512KiB
    chip.sms_per_tpc: 1
    chip.gpcs: 4
    clock.l2_mhz: 1058
    l2.slices: 16
    l2.read_bytes_per_cycle: 512
    l2.write_bytes_per_cycle: 512
  - source: commonly quoted for this generation; not checked against a document
    pipe.fp32.interval: 1
    pipe.fp16.interval: 1
    pipe.fp64.interval: 16
    pipe.integer.interval: 1
    pipe.integer_multiply.interval: 4
    pipe.special.interval: 4
    pipe.conversion.interval: 4
    pipe.uniform.interval: 1
    pipe.special_register.interval: 4
    shared.bank_bytes: 4
  - source: an estimate; no probe has run on this generation
    pipe.fp16.latency: 11
    pipe.fp64.latency: 24
    pipe.integer_multiply.latency: 11
    pipe.special.latency: 20
    pipe.conversion.latency: 11
    pipe.uniform.latency: 11
    pipe.branch.latency: 11
    pipe.special_register.latency: 11
    dram.latency_ns: 110
    dram.access_bytes: 32
    l1.pending_lines: 128
    dispatch.blocks_per_cycle: 0.25
    dispatch.latency: 150
    dispatch.kernel_overhead: 2000
    counter.definition: nvprof
  - source: without tensor cores, the FP32 lanes would do their products
    pipe.tensor.interval: 64
    pipe.tensor.latency: 72
