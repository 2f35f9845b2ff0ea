title: GeForce RTX 3070
inherits: sm_86
documented:
  - source: Wikipedia's list of Nvidia graphics processing units
    chip.sms: 46
    clock.sm_mhz: 1725
    clock.dram_mhz: 7001
    dram.bytes_per_cycle: 64
    l2.bytes: 4MiB
assumed:
  - source: GeForce cards' peaks with sums in FP32, as commonly quoted
    tensor.fp32_accumulate_rate: 0.5
