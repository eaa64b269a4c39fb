description: A vendor's filing, as received. It may break any standard.
type: object
additionalProperties: false
required: [id, name, client, year, type, stage, renewal, budget, summary, requested, budget_items, submissions]
properties:
  id: { type: string, pattern: "^P-[0-9]{4}-[0-9]{7}$", description: Given out in order of receipt. }
  name: { type: string }
  client: { type: string }
  year: { type: integer }
  type: { enum: [科创, 普通投资] }
  stage: { enum: [厂家提交, 内部审核, 可研撰写, 校审, 已提交, 已通过] }
  renewal: { type: boolean }
  budget: { type: number, description: In yuan. }
  summary: { type: string, minLength: 20, description: The work in the vendor's words. }
  requested:
    type: object
    required: [vcpu, memory_gb, storage_gb]
    properties:
      vcpu: { type: integer }
      memory_gb: { type: integer }
      storage_gb: { type: integer }
  budget_items:
    type: array
    items:
      type: object
      required: [item, amount]
      properties:
        item: { type: string }
        amount: { type: number }
  submissions:
    type: array
    items:
      type: object
      required: [kind, file, submitted_on]
      properties:
        kind: { enum: [可研报告, 调研表, 报价单, 技术方案] }
        file: { type: string }
        submitted_on: { type: string, format: date }
