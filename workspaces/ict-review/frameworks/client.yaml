description: A registered client.
type: object
required: [id, name, annual_cap]
properties:
  id: { type: string }
  name: { type: string }
  annual_cap: { type: number, description: In yuan. }
