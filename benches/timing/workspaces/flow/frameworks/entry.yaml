type: object
required: [id, text]
properties: { id: { type: string }, text: { type: string } }
