format: 1
name: stored
description: Synthetic claims, on which the stores beside this folder were made.
collections:
  claims: { framework: claim, from: outputs/claims.yaml, key: id }
  receipts: { framework: receipt, from: materials/receipts.csv, key: id }
  notes: { framework: note, from: outputs/notes.json, key: id, optional: true }
economy: { currency: EUR, opening_balance: 10, prices: { scripted: { input: 2, output: 8 } } }
