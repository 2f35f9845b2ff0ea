# Written by warpsim calibrate.
title: NVIDIA H100 80GB HBM3
inherits: h100_spec
checked: 110 parameters measured by probes
measured:
  - source: what the driver reports
    chip.sms: 132
    clock.dram_mhz: 2619
    l2.bytes: 52428800
    dram.bytes_per_cycle: 1280
  - source: SMs that share clusters
    chip.gpcs: 8
    chip.gpc_of_sm: [0, 0, 1, 1, 2, 2, 3, 3, 4, 4, 5, 5, 6, 6, 7, 7, 0, 0, 1, 1, 2, 2, 3, 3, 4, 4, 5, 5, 6, 6,
      7, 7, 0, 0, 1, 1, 2, 2, 3, 3, 4, 4, 5, 5, 6, 6, 7, 7, 0, 0, 1, 1, 2, 2, 3, 3, 4, 4, 5, 5, 6, 6, 7, 7, 1,
      1, 2, 2, 3, 3, 4, 4, 5, 5, 6, 6, 7, 7, 1, 1, 2, 2, 3, 3, 4, 4, 5, 5, 6, 6, 7, 7, 1, 1, 2, 2, 3, 3, 4, 4,
      5, 5, 6, 6, 7, 7, 1, 1, 2, 2, 3, 3, 4, 4, 5, 5, 6, 6, 7, 7, 6, 6, 7, 7, 0, 0, 5, 5, 0, 0, 0, 0]
  - source: places and start times of a first wave
    dispatch.order: [128, 129, 130, 131, 124, 125, 126, 127, 2, 3, 18, 19, 34, 35, 50, 51, 64, 65, 78, 79, 92,
      93, 106, 107, 4, 5, 20, 21, 36, 37, 52, 53, 66, 67, 80, 81, 94, 95, 108, 109, 6, 7, 22, 23, 38, 39, 54,
      55, 68, 69, 82, 83, 96, 97, 110, 111, 8, 9, 24, 25, 40, 41, 56, 57, 70, 71, 84, 85, 98, 99, 112, 113,
      10, 11, 26, 27, 42, 43, 58, 59, 72, 73, 86, 87, 100, 101, 114, 115, 12, 13, 28, 29, 44, 45, 60, 61, 74,
      75, 88, 89, 102, 103, 116, 117, 120, 121, 14, 15, 30, 31, 46, 47, 62, 63, 76, 77, 90, 91, 104, 105, 118,
      119, 122, 123, 0, 1, 16, 17, 32, 33, 48, 49]
    dispatch.sm_interval: 22
  - source: elapsed cycles of kernels that do nothing
    dispatch.blocks_per_cycle: 0.8361
    dispatch.kernel_overhead: 4114
  - source: counters of empty blocks that run one at a time on each SM
    dispatch.latency: 237
    dispatch.warp_interval: 1.922
    dispatch.warp_latency: 19
  - source: counters of warps that do nothing, spin, or store once
    sm.exit_latency: 2
    lsu.operand_latency: 11
    fetch.warp_start_latency: 18
    fetch.first_latency: 182
  - source: timelines of blocks whose warps leave early
    dispatch.release: warp
    dispatch.refill: tpc
  - source: warps that race through equal work
    sm.schedulers: 4
    sm.policy: oldest_block
    sm.issue_interval: 1
  - source: a loop, rolled and unrolled
    sm.branch_latency: 5
  - source: barriers and fences, back to back
    sm.barrier_latency: 13
    sm.barrier_per_warp: 2.012
    sm.cluster_barrier_latency: 73
    sm.fence_latency: 631
    sm.fence_interval: 33
    sm.mbarrier_latency: 45
  - source: dependent and independent chains of one instruction
    pipe.fp32.interval: 1
    pipe.fp32.latency: 4
    pipe.fp16.interval: 1
    pipe.fp16.latency: 8
    pipe.fp64.interval: 2
    pipe.fp64.latency: 8
    pipe.integer.interval: 2
    pipe.integer.latency: 4
    pipe.integer_multiply.interval: 2
    pipe.integer_multiply.latency: 4
    pipe.special.interval: 8
    pipe.special.latency: 17
    pipe.conversion.interval: 8
    pipe.conversion.latency: 17
    pipe.tensor.interval: 6
    pipe.tensor.latency: 24
    pipe.special_register.interval: 8
    pipe.special_register.latency: 24
    lsu.control_interval: 2
    constant.latency: 28
    shared.shuffle_latency: 24
  - source: batches of wgmma m64n256k16 and a wait
    pipe.wgmma.products_per_cycle: 512
    pipe.wgmma.latency: 67
  - source: loops of growing size
    fetch.cache_bytes: 32768
  - source: clock readings in code and parameters on their first use
    fetch.preloaded_bytes: 65536
    fetch.miss_latency: 54
    fetch.prefetch_lines: 3
    constant.miss_latency: 65
    constant.operand_miss_latency: 141
    constant.line_bytes: 64
  - source: the SM's clock against the global timer
    clock.sm_mhz: 1980
  - source: cycle counters of L2 and DRAM
    clock.l2_mhz: 1708
    l2.slices: 80
    dram.channels: 40
  - source: one SM's loads, by the distance between lanes
    lsu.issue_interval: 4
    lsu.shared_issue_interval: 2
    lsu.sm_interval: 1
    shared.banks: 32
    shared.bank_cycles: 1
    l1.lines_per_cycle: 4
  - source: chains of dependent loads
    shared.latency: 23
    l1.latency: 32
    l1.bytes: 253952
    l1.shares_carveout: true
    l1.fetches_lines: false
    l2.latency: 217.8
    l2.sm_latency_spread: 9.342
    l2.slice_latency_spread: 26.43
    l2.partitions: 2
    l2.far_latency: 173.9
    dram.refresh_ns: 221
    dram.refresh_interval_ns: 1393
    dram.latency_ns: 135.9
    dram.access_bytes: 64
    l2.usable_share: 0.593
  - source: clock readings between stores
    lsu.queue_depth: 10
    lsu.sm_queue_depth: 20
    l1.store_queue_sectors: 112
  - source: a small bulk copy against a load
    l1.bulk_latency: 0
  - source: one SM's reads and writes at full rate
    l1.read_bytes_per_cycle: 100.9
    l1.write_bytes_per_cycle: 32.06
    l1.requests_per_cycle: 1
    l1.write_requests_per_cycle: 0.5
    l1.pending_lines: 771
  - source: a launch's first loads against later ones
    dram.first_touch_ns: 46
  - source: all SMs' reads and writes at full rate
    l2.read_bytes_per_cycle: 4683
    l2.write_bytes_per_cycle: 2345
    dram.read_efficiency: 0.961
    dram.write_efficiency: 0.979
    dram.mixed_efficiency: 0.9069
    l2.request_bytes: 64
    dram.scattered_efficiency: 0.6101
  - source: the rate of reads against the bytes in flight
    dram.queue_ns: 32.96
  - source: bytes that a long run of stores leaves unwritten in DRAM
    l2.dirty_share: 0.4705
  - source: reads and writes of the other partition's lines alone
    l2.link_bytes_per_cycle: 1220
  - source: an idle SM's loads while all others read at full rate
    l2.queue_cycles: 3287
  - source: SMs that read the same lines at once
    l2.merge_entries: 996
  - source: all SMs' atomic additions at full rate
    l2.atomic_interval: 1.265
    l2.float_atomic_interval: 2.965
    l2.atomic_sectors_per_cycle: 52.76
  - source: additions to one word that are left when the SMs fall idle
    l2.queued_atomics: 19915
