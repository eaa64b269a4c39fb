description: The review of one filing.
type: object
additionalProperties: false
required:
  [id, name, client, year, type, stage, renewal, budget, resources, budget_items, submissions,
   decision, reasons, description]
properties:
  id: { type: string, description: The filing's id. }
  name: { type: string }
  client: { type: string, description: The client's id. }
  year: { type: integer }
  type: { enum: [科创, 普通投资], description: Research or ordinary investment. }
  stage: { enum: [厂家提交, 内部审核, 可研撰写, 校审, 已提交, 已通过] }
  renewal: { type: boolean }
  budget: { type: number, description: In yuan. }
  resources:
    type: object
    additionalProperties: false
    required: [vcpu, memory_gb, storage_gb]
    properties:
      vcpu: { type: integer }
      memory_gb: { type: integer }
      storage_gb: { type: integer }
  budget_items:
    type: array
    items:
      type: object
      additionalProperties: false
      required: [item, amount]
      properties:
        item: { type: string }
        amount: { type: number }
  submissions:
    type: array
    items:
      type: object
      additionalProperties: false
      required: [kind, file, submitted_on]
      properties:
        kind: { enum: [可研报告, 调研表, 报价单, 技术方案] }
        file: { type: string }
        submitted_on: { type: string, format: date }
  decision: { enum: [forward, return], description: Forward it for approval or return it to the vendor. }
  reasons:
    description: One code for each standard that the filing breaks, in any order.
    type: array
    uniqueItems: true
    items:
      enum:
        - vcpu_out_of_range
        - memory_over_ratio
        - budget_not_positive
        - budget_mismatch
        - bad_name_length
        - outside_window
        - no_feasibility_report
        - no_survey
        - unknown_client
        - over_client_cap
        - duplicate_filing
        - repeats_earlier_project
        - routine_operations
        - itsm_ticket
  description: { type: string, maxLength: 1000, description: "The review note, in Chinese." }
