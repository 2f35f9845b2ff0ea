# The generations from Volta on are taken to share the mechanisms that were measured on Hopper.
inherits: since_kepler
borrows:
  from: h100
  keys: [dispatch., sm., fetch., constant., lsu., l1., l2.dirty_share, l2.atomic_interval]
  except: [dispatch.order, sm.schedulers, l1.bytes, l1.read_bytes_per_cycle]
documented:
  - source: cuda_occupancy.h of CUDA 13.0, and CCCL's arch_traits.h
    driver.fits_carveout: true
  - source: CUDA C++ Programming Guide 12
    pipe.fp32.latency: 4
    pipe.integer.latency: 4
  - source: Nsight Compute's Profiling Guide, on the pipelines fma, fmaheavy and fmalite
    pipe.fp32.shares_multiplier: true
assumed:
  - source: the carve-outs that an H100's driver chose
    driver.carveout_headroom: 2
  - source: the carve-outs in public Nsight Compute reports
    driver.headroom_without_shared: 2.5
    driver.headroom_limit_bytes: 64KiB
  - source: commonly quoted for this generation; not checked against a document
    l1.shares_carveout: true
    counter.definition: ncu
