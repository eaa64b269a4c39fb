type: object
required: [id, carrier, shipper, mode, origin, destination, booked_on, weight_kg, cancelled]
properties:
  id: { type: string }
  carrier: { type: string }
  shipper: { type: string }
  mode: { enum: [road, rail, sea, air] }
  origin: { type: string }
  destination: { type: string }
  booked_on: { type: string, format: date }
  weight_kg: { type: number }
  cancelled: { type: boolean }
  quote: { type: number }
