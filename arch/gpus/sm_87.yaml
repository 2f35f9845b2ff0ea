title: Ampere (Orin)
inherits: sm_86
documented:
  - source: cuda_occupancy.h of CUDA 13.0, and CCCL's arch_traits.h
    architecture: 87
    sm.shared_bytes: 164KiB
    sm.shared_carveouts: [0, 8KiB, 16KiB, 32KiB, 64KiB, 100KiB, 132KiB]
assumed:
  - source: a chip like the Orin
    chip.sms: 16
    clock.sm_mhz: 1300
    clock.dram_mhz: 3200
    dram.bytes_per_cycle: 64
    dram.channels: 8
    l2.bytes: 4MiB
    chip.sms_per_tpc: 2
    chip.gpcs: 2
    clock.l2_mhz: 1300
    l2.slices: 16
    l2.read_bytes_per_cycle: 512
    l2.write_bytes_per_cycle: 512
  - source: commonly quoted for this generation; not checked against a document
    l1.bytes: 192KiB
    pipe.tensor.interval: 8
