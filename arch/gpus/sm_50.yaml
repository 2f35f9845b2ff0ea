# Global loads bypass L1 unless the compiler is told otherwise.
title: Maxwell (GM10x)
inherits: since_kepler
documented:
  - source: cuda_occupancy.h of CUDA 13.0, and CCCL's arch_traits.h
    architecture: 50
    sm.shared_bytes: 64KiB
    block.max_shared_bytes: 48KiB
assumed:
  - source: a chip like the GTX 750 Ti
    chip.sms: 5
    clock.sm_mhz: 1085
    clock.dram_mhz: 2700
    dram.bytes_per_cycle: 32
    dram.channels: 2
    l2.bytes: 2MiB
    chip.sms_per_tpc: 1
    chip.gpcs: 1
    clock.l2_mhz: 1085
    l2.slices: 8
    l2.read_bytes_per_cycle: 256
    l2.write_bytes_per_cycle: 256
  - source: commonly quoted for this generation; not checked against a document
    pipe.fp32.interval: 1
    pipe.fp16.interval: 1
    pipe.fp64.interval: 32
    pipe.integer.interval: 1
    pipe.integer_multiply.interval: 1
    pipe.special.interval: 4
    pipe.conversion.interval: 4
    pipe.uniform.interval: 1
    pipe.special_register.interval: 4
    pipe.fp32.latency: 6
    pipe.integer.latency: 6
    l1.bytes: 0
  - source: an estimate; no probe has run on this generation
    pipe.fp16.latency: 6
    pipe.fp64.latency: 48
    pipe.integer_multiply.latency: 6
    pipe.special.latency: 14
    pipe.conversion.latency: 14
    pipe.uniform.latency: 6
    pipe.branch.latency: 6
    pipe.special_register.latency: 25
    shared.latency: 24
    l1.latency: 82
    l2.latency: 130
    dram.latency_ns: 130
    dram.access_bytes: 32
    l1.pending_lines: 256
    dispatch.blocks_per_cycle: 0.5
    dispatch.kernel_overhead: 2500
    counter.definition: nvprof
  - source: without tensor cores, the FP32 lanes would do their products
    pipe.tensor.interval: 64
    pipe.tensor.latency: 72
