title: Ampere (GA10x)
inherits: since_volta
checked: allocation limits equal those in public Nsight Compute reports
documented:
  - source: cuda_occupancy.h of CUDA 13.0, and CCCL's arch_traits.h
    architecture: 86
    sm.max_warps: 48
    sm.max_blocks: 16
    sm.shared_unit: 128
    block.reserved_shared_bytes: 1024
    sm.shared_bytes: 100KiB
    sm.shared_carveouts: [0, 8KiB, 16KiB, 32KiB, 64KiB]
  - source: CUDA C++ Best Practices Guide, throughput of native arithmetic instructions
    pipe.fp32.interval: 1
    pipe.fp16.interval: 2
    pipe.fp64.interval: 64
    pipe.integer_multiply.interval: 2
    pipe.special.interval: 8
  - source: the PTX ISA, on the targets of each form of mma
    tensor.fp8_rate: 0
    tensor.fp4_rate: 0
assumed:
  - source: a chip like the RTX 3070
    chip.sms: 46
    clock.sm_mhz: 1725
    clock.dram_mhz: 7001
    dram.bytes_per_cycle: 64
    dram.channels: 8
    l2.bytes: 4MiB
    chip.sms_per_tpc: 2
    chip.gpcs: 6
    clock.l2_mhz: 1725
    l2.slices: 32
    l2.read_bytes_per_cycle: 1024
    l2.write_bytes_per_cycle: 1024
  - source: commonly quoted for this generation; not checked against a document
    l1.bytes: 128KiB
    pipe.tensor.interval: 16
  - source: an estimate; no probe has run on this generation
    pipe.fp64.latency: 64
    l2.latency: 190
    dram.latency_ns: 140
    dram.access_bytes: 32
