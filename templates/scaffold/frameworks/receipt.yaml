type: object
required: [id, issued_on, category, total]
properties:
  id: { type: string }
  issued_on: { type: string, format: date }
  category: { enum: [meal, travel, equipment] }
  vendor: { type: string }
  total: { type: number }
