title: Hopper
inherits: since_volta
checked: allocation limits equal those in public Nsight Compute reports
borrows:
  from: h100
  except: [chip., clock., dispatch.order]
documented:
  - source: cuda_occupancy.h of CUDA 13.0, and CCCL's arch_traits.h
    architecture: 90
    sm.barriers: 64
    sm.shared_unit: 128
    block.reserved_shared_bytes: 1024
    sm.shared_bytes: 228KiB
    sm.shared_carveouts: [0, 8KiB, 16KiB, 32KiB, 64KiB, 100KiB, 132KiB, 164KiB, 196KiB]
  - source: CUDA C++ Best Practices Guide, throughput of native arithmetic instructions
    pipe.fp32.interval: 1
    pipe.fp64.interval: 2
    pipe.integer_multiply.interval: 2
    pipe.special.interval: 8
  - source: the PTX ISA, on the targets of each form of mma
    tensor.fp4_rate: 0
assumed:
  - source: multiply-adds with chosen registers, timed on an H100
    sm.register_banks: 2
  - source: many warps that only branch, timed on an H100
    pipe.branch.interval: 4
  - source: a loop of calls, timed on an H100
    sm.return_latency: 28
  - source: the sectors that reach an H100's L2 from stores to the fields of a structure
    l1.combined_lines: 16
  - source: an H100's l1tex__m_l1tex2xbar_req_cycles_active, for stores of whole and partial lines
    l1.write_mask_bytes: 32
  - source: how far the bytes that an H100's channels have written differ at the end of a stream
    dram.write_batch_bytes: 32KiB
  - source: about as many lines as a GPC has in flight; an H100 merges nearly all such reads
    l2.merge_entries: 2048
  - source: a chip like the H100 SXM
    chip.sms: 132
    clock.sm_mhz: 1980
    clock.dram_mhz: 2619
    dram.bytes_per_cycle: 1280
    l2.bytes: 50MiB
    chip.sms_per_tpc: 2
    chip.gpcs: 8
    clock.l2_mhz: 1700
    l2.slices: 80
  - source: commonly quoted for this generation; not checked against a document
    cluster.max_blocks: 16
    l1.bytes: 256KiB
  - source: the carve-outs that an H100's driver chose
    driver.headroom_without_shared: 3.25
    driver.headroom_limit_bytes: 132KiB
  - source: chains of each form of mma and wgmma, timed on an H100, whose compiler emulates INT4
    tensor.int4_rate: 0
    tensor.fp64_products_per_cycle: 32
    tensor.least_rows: 16
