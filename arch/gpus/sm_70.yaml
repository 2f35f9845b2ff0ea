title: Volta (GV100)
inherits: since_volta
documented:
  - source: cuda_occupancy.h of CUDA 13.0, and CCCL's arch_traits.h
    architecture: 70
    sm.shared_bytes: 96KiB
    sm.shared_carveouts: [0, 8KiB, 16KiB, 32KiB, 64KiB]
  - source: the PTX ISA, on the targets of each form of mma
    tensor.bf16_rate: 0
    tensor.tf32_rate: 0
    tensor.fp8_rate: 0
    tensor.fp4_rate: 0
    tensor.int8_rate: 0
    tensor.int4_rate: 0
    tensor.binary_rate: 0
    tensor.sparse_rate: 0
assumed:
  - source: a chip like the V100
    chip.sms: 80
    clock.sm_mhz: 1455
    clock.dram_mhz: 877
    dram.bytes_per_cycle: 1024
    dram.channels: 32
    l2.bytes: 6MiB
    chip.sms_per_tpc: 2
    chip.gpcs: 6
    clock.l2_mhz: 1455
    l2.slices: 64
    l2.read_bytes_per_cycle: 2048
    l2.write_bytes_per_cycle: 2048
  - source: commonly quoted for this generation; not checked against a document
    l1.bytes: 128KiB
    pipe.fp32.interval: 2
    pipe.fp16.interval: 2
    pipe.fp64.interval: 4
    pipe.tensor.interval: 16
  - source: an estimate; no probe has run on this generation
    l1.latency: 28
    shared.latency: 19
    l2.latency: 165
    dram.latency_ns: 130
