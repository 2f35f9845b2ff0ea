title: Tesla V100 (SXM2)
inherits: sm_70
documented:
  - source: Wikipedia's list of Nvidia graphics processing units
    chip.sms: 80
    clock.dram_mhz: 877
    dram.bytes_per_cycle: 1024
assumed:
  - source: the boost clock at which it has its quoted 125 TFLOP/s
    clock.sm_mhz: 1530
