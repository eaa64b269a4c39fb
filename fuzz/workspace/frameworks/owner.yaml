required: [id, limit]
properties: { id: { type: string }, limit: { type: number }, boss: { type: string } }
