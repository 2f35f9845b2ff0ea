# Two halves of a job run side by side, each on half of the SMs, and a third launch joins their results.
gpu: h100
block: 256
launches:
  - name: copy
    stream: left
    sms: 0-65
    grid: 8192
    body:
      - load: in[id]
      - store: copied[id]
  - name: compute
    stream: right
    sms: 66-131
    grid: 528
    body:
      - loop: 32
        body: [{fp32: 16, chains: 4}]
      - store: computed[id]
  - name: join
    after: [copy, compute]
    grid: 528
    body:
      - load: copied[id]
      - load: computed[id]
      - fp32: 1
      - store: out[id]
