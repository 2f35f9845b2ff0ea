title: Turing
inherits: sm_70
checked: allocation limits equal those in public Nsight Compute reports
documented:
  - source: cuda_occupancy.h of CUDA 13.0, and CCCL's arch_traits.h
    architecture: 75
    sm.max_warps: 32
    sm.max_blocks: 16
    sm.shared_bytes: 64KiB
    sm.shared_carveouts: [32KiB]
  - source: CUDA C++ Best Practices Guide, throughput of native arithmetic instructions
    pipe.fp32.interval: 2
    pipe.fp64.interval: 64
    pipe.integer_multiply.interval: 2
    pipe.special.interval: 8
  - source: the PTX ISA, on the targets of each form of mma
    tensor.int8_rate: 2
    tensor.int4_rate: 4
    tensor.binary_rate: 16
assumed:
  - source: a chip like the T4
    chip.sms: 40
    clock.sm_mhz: 1590
    clock.dram_mhz: 5001
    dram.bytes_per_cycle: 64
    dram.channels: 8
    l2.bytes: 4MiB
    chip.sms_per_tpc: 2
    chip.gpcs: 5
    clock.l2_mhz: 1590
    l2.slices: 32
    l2.read_bytes_per_cycle: 1024
    l2.write_bytes_per_cycle: 1024
  - source: commonly quoted for this generation; not checked against a document
    l1.bytes: 96KiB
    shared.bank_cycles: 2
  - source: an estimate; no probe has run on this generation
    l1.latency: 32
    pipe.fp64.latency: 64
    dram.latency_ns: 150
