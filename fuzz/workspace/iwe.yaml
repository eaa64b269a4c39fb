format: 1
name: fuzz
collections:
  items: { framework: item, from: outputs/items.json, key: id }
  owners: { framework: owner, from: materials/owners.jsonl, key: id }
