type: object
required: [booking, delivered_on, pieces, damaged]
properties:
  booking: { type: string }
  delivered_on: { type: string, format: date }
  pieces: { type: integer }
  damaged: { type: boolean }
  signature: { type: string }
