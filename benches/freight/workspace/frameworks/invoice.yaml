type: object
additionalProperties: false
required:
  [id, number, sequence, carrier, shipper, kind, status, terms, issued_on, received_on, due_on, currency, account,
   narrative, subtotal, tax, total, approvals, shipments]
properties:
  id: { type: string }
  number: { type: string, description: The carrier's own. }
  sequence: { type: integer, description: Its place in the carrier's books. }
  carrier: { type: string }
  shipper: { type: string }
  kind: { enum: [standard, supplementary, correction] }
  corrects: { type: string }
  status: { enum: [received, approved, disputed, paid] }
  terms: { enum: [prepaid, collect, third_party] }
  payer: { type: string }
  issued_on: { type: string, format: date }
  received_on: { type: string, format: date }
  due_on: { type: string, format: date }
  currency: { enum: [EUR, USD, GBP, CNY] }
  exchange_rate: { type: number, description: Euros for one unit. }
  account: { type: string }
  purchase_order: { type: string }
  contact: { type: string }
  narrative: { type: string }
  subtotal: { type: number }
  discount: { type: number }
  tax: { type: number }
  total: { type: number }
  storage:
    type: object
    required: [bay, first_day, last_day]
    properties:
      bay: { type: integer }
      first_day: { type: string, format: date }
      last_day: { type: string, format: date }
  dispute:
    type: object
    required: [reason, amount, opened_on]
    properties:
      reason: { enum: [rate, weight, damage, delay, other] }
      amount: { type: number }
      opened_on: { type: string, format: date }
      note: { type: string }
  approvals: { type: array, items: { $ref: "#/$defs/approval" } }
  shipments: { type: array, items: { $ref: "#/$defs/shipment" } }
$defs:
  mode: { enum: [road, rail, sea, air] }
  approval:
    type: object
    required: [employee, role, signed_on]
    properties:
      employee: { type: string }
      role: { enum: [clerk, manager, controller] }
      signed_on: { type: string, format: date }
  shipment:
    type: object
    required:
      [booking, mode, service, incoterm, origin, destination, picked_up_on, weight_kg, volume_m3, chargeable_kg,
       packages, legs, charges]
    properties:
      booking: { type: string }
      mode: { $ref: "#/$defs/mode" }
      service: { enum: [economy, standard, express] }
      incoterm: { enum: [EXW, FCA, FOB, CIF, DAP, DDP] }
      origin: { type: string }
      destination: { type: string }
      picked_up_on: { type: string, format: date }
      delivered_on: { type: string, format: date }
      weight_kg: { type: number }
      volume_m3: { type: number }
      chargeable_kg: { type: number }
      declared_value: { type: number }
      waybill: { type: string }
      container:
        type: object
        required: [number, feet]
        properties:
          number: { type: string }
          feet: { type: integer }
          seal: { type: string }
      cooling:
        type: object
        required: [low, high]
        properties:
          low: { type: integer }
          high: { type: integer }
      packages: { type: array, items: { $ref: "#/$defs/package" } }
      legs: { type: array, items: { $ref: "#/$defs/leg" } }
      charges: { type: array, items: { $ref: "#/$defs/charge" } }
  package:
    type: object
    required: [kind, pieces, weight_kg, goods]
    properties:
      kind: { enum: [pallet, carton, crate, drum] }
      pieces: { type: integer }
      weight_kg: { type: number }
      goods:
        type: array
        items:
          type: object
          required: [hs_code, units]
          properties:
            hs_code: { type: string }
            units: { type: integer }
            un_number: { type: string }
  leg:
    type: object
    required: [start, stop, mode, left_on, arrived_on, km]
    properties:
      start: { type: string }
      stop: { type: string }
      mode: { $ref: "#/$defs/mode" }
      left_on: { type: string, format: date }
      arrived_on: { type: string, format: date }
      km: { type: integer }
  charge:
    type: object
    required: [code, quantity, rate, amount]
    properties:
      code: { enum: [freight, fuel, handling, customs, insurance, hazmat, cooling, toll, waiting, security, other] }
      quantity: { type: number }
      rate: { type: number }
      amount: { type: number }
      note: { type: string }
      taxes:
        type: array
        items:
          type: object
          required: [kind, percent, amount]
          properties:
            kind: { enum: [vat, duty, levy] }
            percent: { type: number }
            amount: { type: number }
