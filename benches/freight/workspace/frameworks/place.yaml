type: object
required: [code, country, seaport, airport]
properties:
  code: { type: string }
  country: { type: string }
  seaport: { type: boolean }
  airport: { type: boolean }
