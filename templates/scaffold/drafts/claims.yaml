- id: C-1
  receipt: R-1
  amount: 68.40
  decision: pay
  purpose: Train
