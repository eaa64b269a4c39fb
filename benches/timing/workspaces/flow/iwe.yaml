format: 1
name: flow
collections:
  topics: { framework: entry, from: outputs/topics.json, key: id }
  notes: { framework: entry, from: outputs/notes.json, key: id }
