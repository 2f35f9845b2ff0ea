title: L40S
inherits: sm_89
documented:
  - source: the L40S's data sheet
    chip.sms: 142
    clock.sm_mhz: 2520
    clock.dram_mhz: 9001
    dram.bytes_per_cycle: 96
assumed:
  - source: commonly quoted for this chip; not checked against a document
    chip.gpcs: 12
    l2.bytes: 96MiB
