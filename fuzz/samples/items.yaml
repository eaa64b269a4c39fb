- &first
  id: A
  n: 0x10
  t: |
    two 行
  tags: [no, 0123, 'it''s', "\u4e2d"]
  size: &size { w: 1e3, h: .5 }
- <<: *first
  id: !!str B
  ? owner
  : ~
  parts:
    - qty: 1_000 # a comment
---
{ id: C, n: -1, t: "", size: { w: 1 } }
