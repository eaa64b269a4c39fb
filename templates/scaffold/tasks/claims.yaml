- id: claim-train
  prompt: Correct the claim for the train ticket, so that it can be paid.
  subjects: { claims: [C-1] }
  start: drafts
  may_change: [/amount, /purpose]
  max_steps: 5
