title: Blackwell (GB100)
inherits: sm_90
checked: allocation limits equal those in public Nsight Compute reports
documented:
  - source: cuda_occupancy.h of CUDA 13.0, and CCCL's arch_traits.h
    architecture: 100
  - source: the HGX B200's data sheet, with 2,250 TFLOP/s in FP16, 9,000 in FP4 and 37 in FP64, at this file's clock
    pipe.wgmma.products_per_cycle: 967
    tensor.fp4_rate: 4
    tensor.fp64_products_per_cycle: 16
assumed:
  - source: a chip like the B200
    chip.sms: 148
    clock.sm_mhz: 1965
    clock.dram_mhz: 3996
    dram.bytes_per_cycle: 1920
    l2.bytes: 126MiB
    chip.sms_per_tpc: 2
    chip.gpcs: 8
    clock.l2_mhz: 1700
    l2.slices: 184
  - source: an H100's figures, scaled by the slices
    l2.read_bytes_per_cycle: 10771
    l2.write_bytes_per_cycle: 5394
    l2.link_bytes_per_cycle: 2806
    l2.atomic_sectors_per_cycle: 121
    dram.channels: 64
