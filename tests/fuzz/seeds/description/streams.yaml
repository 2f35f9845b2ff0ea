grid: 2
block: 64
body: [fp32: 4]
launches:
  - {name: join, stream: last, after: [part, fill], priority: -1}
  - {name: fill, sms: [0-1, 3]}
  - {name: part, for: {s: [1, 2]}, stream: s % 2 + 1, after: fill, sms: 2-3}
