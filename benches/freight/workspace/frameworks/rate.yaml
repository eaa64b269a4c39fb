type: object
required: [carrier, mode, valid_from, valid_to, per_kg]
properties:
  carrier: { type: string }
  mode: { enum: [road, rail, sea, air] }
  valid_from: { type: string, format: date }
  valid_to: { type: string, format: date }
  per_kg: { type: number }
