grid: 2
block: 64
shared: 256
body:
  - loop: 4
    body:
      - if: thread < (32 >> i) && lane & 1 | 2
        body:
          - load_shared: s[(lane ^ i) << 1]
