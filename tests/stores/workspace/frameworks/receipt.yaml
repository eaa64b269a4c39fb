{ type: object, required: [id, total], properties: { id: { type: string }, total: { type: number } } }
