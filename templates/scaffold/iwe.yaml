format: 1
name: claims
description: Turn receipts into expense claims, and refuse those that break the spending rules.
collections:
  # Under outputs/ is the agent's work. Everything else is material, which it may only read.
  claims: { framework: claim, from: outputs/claims.yaml, key: id }
  receipts: { framework: receipt, from: materials/receipts.csv, key: id }
