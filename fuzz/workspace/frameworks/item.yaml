required: [id, n, t]
properties:
  id: { type: string, title: 项目编号 }
  n: { type: number, title: 预算（元） }
  t: { type: string, title: 项目名称 }
  day: { type: string, format: date, title: 申报日期 }
  kind: { enum: [small, large, 科创] }
  flag: { type: boolean }
  owner: { type: [string, "null"] }
  tags: { type: array, items: { type: string } }
  size: { type: object, required: [w], properties: { w: { type: number }, h: { type: number } } }
  parts:
    type: array
    items: { required: [qty], properties: { qty: { type: integer, title: 金额 }, name: { type: string } } }
