type: object
required: [id, name, account, active, payment_days, hazmat_licence, insured_until, monthly_cap]
properties:
  id: { type: string }
  name: { type: string }
  account: { type: string }
  active: { type: boolean }
  payment_days: { type: integer }
  hazmat_licence: { type: boolean }
  insured_until: { type: string, format: date }
  monthly_cap: { type: number }
