roles: { writer: [agent-1] }
stages:
  - { id: plan, role: writer, prompt: Plan., deliverables: { topics: "*" } }
  - id: note
    after: [plan]
    for_each: topics
    role: writer
    prompt: Write.
    max_steps: 100000
    deliverables: { notes: ["{key}"] }
    gate: { rules: [has_note] }
