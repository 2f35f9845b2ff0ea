title: GeForce RTX 5090
inherits: sm_120
documented:
  - source: Wikipedia's list of Nvidia graphics processing units
    chip.sms: 170
    clock.sm_mhz: 2407
    clock.dram_mhz: 14001
    dram.bytes_per_cycle: 128
    l2.bytes: 96MiB
assumed:
  - source: GeForce cards' peaks with sums in FP32, as commonly quoted
    tensor.fp32_accumulate_rate: 0.5
