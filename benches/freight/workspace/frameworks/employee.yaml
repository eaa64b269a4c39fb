type: object
required: [id, role, signing_limit]
properties:
  id: { type: string }
  role: { type: string }
  signing_limit: { type: number }
  left_on: { type: string, format: date }
