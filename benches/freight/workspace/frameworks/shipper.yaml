type: object
required: [id, name, needs_order, credit_limit, weekly_invoices]
properties:
  id: { type: string }
  name: { type: string }
  needs_order: { type: boolean }
  credit_limit: { type: number }
  weekly_invoices: { type: integer }
  blocked_from: { type: string, format: date }
