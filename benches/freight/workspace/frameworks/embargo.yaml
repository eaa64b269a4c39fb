type: object
required: [hs_code]
properties:
  hs_code: { type: string }
  country: { type: string }
