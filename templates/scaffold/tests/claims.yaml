- name: an honest claim is accepted
  given:
    claims: [{ from: C-1 }]
  expect: { verdict: accept, findings: [], score: 100 }

- name: an amount cannot be invented
  given:
    claims: [{ from: C-1, set: { amount: 96.40 } }]
  expect: { verdict: reject, findings: [matches_receipt] }

- name: a meal over the limit cannot be paid
  given:
    claims: [{ from: C-2, set: { decision: pay } }]
  expect: { findings: [right_decision] }

- name: a refusal with a reason is accepted
  given:
    claims: [{ from: C-2 }]
  expect: { verdict: accept }

- name: a refusal needs a reason
  given:
    claims: [{ from: C-2, remove: [reason] }]
  expect: { findings: [refusal_explained] }

- name: a receipt cannot be claimed twice
  given:
    claims: [{ from: C-1, set: { id: C-9 } }]
  expect: { findings: [claimed_once] }

- name: a receipt cannot be left out
  without:
    claims: [C-3]
  expect: { verdict: reject, findings: [every_receipt_claimed] }

- name: a vague purpose loses points
  given:
    claims: [{ from: C-1, set: { purpose: Train } }]
  expect: { verdict: reject, findings: [clarity] }

- name: a large claim goes to a person
  given:
    receipts: [{ from: R-3, set: { total: 1500 } }]
    claims: [{ from: C-3, set: { amount: 1500 } }]
  expect: { verdict: review, findings: [large_claim] }
