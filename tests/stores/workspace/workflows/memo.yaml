roles: { writer: [], critic: [], editor: [] }
stages:
  - { id: draft, role: writer, prompt: "Note {key}.", for_each: claims, deliverables: { notes: ["{key}"] }, value: 8 }
  - id: sum
    after: [draft]
    challenges: [draft]
    role: critic
    prompt: Sum up.
    deliverables: { notes: [sum] }
    gate: { approval: editor }
    back_to: { stage: draft, rounds: 1 }
    value: 5
