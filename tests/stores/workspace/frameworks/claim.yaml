type: object
required: [id, receipt, amount, purpose]
properties: { id: { type: string }, receipt: { type: string }, amount: { type: number }, purpose: { type: string } }
