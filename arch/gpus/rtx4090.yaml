title: GeForce RTX 4090
inherits: sm_89
documented:
  - source: Wikipedia's list of Nvidia graphics processing units
    chip.sms: 128
    clock.sm_mhz: 2520
    clock.dram_mhz: 10501
    dram.bytes_per_cycle: 96
    l2.bytes: 72MiB
assumed:
  - source: GeForce cards' peaks with sums in FP32, as commonly quoted
    tensor.fp32_accumulate_rate: 0.5
