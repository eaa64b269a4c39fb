type: object
required: [id, carrier, paid_on, account, invoices]
properties:
  id: { type: string }
  carrier: { type: string }
  paid_on: { type: string, format: date }
  account: { type: string }
  invoices: { type: array, items: { type: string } }
