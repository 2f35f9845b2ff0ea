title: Volta (Xavier)
inherits: sm_70
documented:
  - source: cuda_occupancy.h of CUDA 13.0, and CCCL's arch_traits.h
    architecture: 72
  - source: the PTX ISA, on the targets of each form of mma
    tensor.int8_rate: 2
assumed:
  - source: a chip like the Xavier
    chip.sms: 8
    clock.sm_mhz: 1377
    clock.dram_mhz: 2133
    dram.bytes_per_cycle: 64
    dram.channels: 8
    l2.bytes: 512KiB
    chip.sms_per_tpc: 2
    chip.gpcs: 1
    clock.l2_mhz: 1377
    l2.slices: 4
    l2.read_bytes_per_cycle: 128
    l2.write_bytes_per_cycle: 128
  - source: commonly quoted for this generation; not checked against a document
    pipe.fp64.interval: 64
    pipe.fp64.latency: 64
