title: Ampere (GA100)
inherits: since_volta
checked: allocation limits equal those in public Nsight Compute reports
documented:
  - source: cuda_occupancy.h of CUDA 13.0, and CCCL's arch_traits.h
    architecture: 80
    sm.shared_unit: 128
    block.reserved_shared_bytes: 1024
    sm.shared_bytes: 164KiB
    sm.shared_carveouts: [0, 8KiB, 16KiB, 32KiB, 64KiB, 100KiB, 132KiB]
  - source: CUDA C++ Best Practices Guide, throughput of native arithmetic instructions
    pipe.fp32.interval: 2
    pipe.fp16.interval: 1
    pipe.fp64.interval: 4
    pipe.integer_multiply.interval: 2
    pipe.special.interval: 8
  - source: the PTX ISA, on the targets of each form of mma
    tensor.fp8_rate: 0
    tensor.fp4_rate: 0
assumed:
  - source: a chip like the A100
    chip.sms: 108
    clock.sm_mhz: 1410
    clock.dram_mhz: 1215
    dram.bytes_per_cycle: 1280
    dram.channels: 40
    l2.bytes: 40MiB
    chip.sms_per_tpc: 2
    chip.gpcs: 7
    clock.l2_mhz: 1410
    l2.slices: 80
    l2.read_bytes_per_cycle: 5120
    l2.write_bytes_per_cycle: 2560
  - source: commonly quoted for this generation; not checked against a document
    l1.bytes: 192KiB
    l2.partitions: 2
    pipe.tensor.interval: 8
  - source: an estimate; no probe has run on this generation
    l2.usable_share: 0.65
    l2.latency: 170
    l2.far_latency: 170
    dram.latency_ns: 180
  - source: the A100's peak of 19.5 TFLOP/s, as commonly quoted
    tensor.fp64_products_per_cycle: 16
