description: A project approved in an earlier year.
type: object
required: [id, client, year, name, budget]
properties:
  id: { type: string }
  client: { type: string }
  year: { type: integer }
  name: { type: string }
  budget: { type: number, description: In yuan. }
