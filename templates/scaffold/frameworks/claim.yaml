type: object
additionalProperties: false
required: [id, receipt, amount, decision, purpose]
properties:
  id: { type: string }
  receipt: { type: string, description: The id of the receipt that is claimed. }
  amount: { type: number }
  decision: { enum: [pay, refuse] }
  purpose: { type: string, description: What the money was spent on. }
  reason: { type: string, description: Why the claim is refused. }
