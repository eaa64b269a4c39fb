- id: C-1
  receipt: R-1
  amount: 86.40
  decision: pay
  purpose: Northline Rail ticket to the site survey
- id: C-2
  receipt: R-2
  amount: 142.00
  decision: refuse
  purpose: Dinner at Harbour Grill after the survey
  reason: The meal is over the limit of 75.
- id: C-3
  receipt: R-3
  amount: 219.99
  decision: pay
  purpose: A monitor from Deskworks for the new desk
