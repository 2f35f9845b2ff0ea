title: Pascal (GP10x)
inherits: sm_52
checked: allocation limits equal those in public Nsight Compute reports
documented:
  - source: cuda_occupancy.h of CUDA 13.0, and CCCL's arch_traits.h
    architecture: 61
assumed:
  - source: a chip like the GTX 1080
    chip.sms: 20
    clock.sm_mhz: 1733
    clock.dram_mhz: 5005
    dram.bytes_per_cycle: 64
    dram.channels: 4
    l2.bytes: 2MiB
    chip.sms_per_tpc: 1
    chip.gpcs: 4
    clock.l2_mhz: 1733
    l2.slices: 16
    l2.read_bytes_per_cycle: 512
    l2.write_bytes_per_cycle: 512
  - source: commonly quoted for this generation; not checked against a document
    pipe.fp16.interval: 64
