description: A service-desk (ITSM) ticket.
type: object
required: [id, client, title]
properties:
  id: { type: string }
  client: { type: string }
  title: { type: string }
