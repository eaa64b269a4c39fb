format: 1
name: freight-workload
collections:
  invoices: { framework: invoice, from: "outputs/invoices/*/*.jsonl", key: id }
  bookings: { framework: booking, from: materials/bookings.csv, key: id }
  carriers: { framework: carrier, from: materials/carriers.csv, key: id }
  shippers: { framework: shipper, from: materials/shippers.csv, key: id }
  rates: { framework: rate, from: materials/rates.csv }
  places: { framework: place, from: materials/places.csv, key: code }
  staff: { framework: employee, from: materials/staff.csv, key: id }
  embargoes: { framework: embargo, from: materials/embargoes.csv }
  deliveries: { framework: delivery, from: materials/deliveries.jsonl, key: booking }
  payments: { framework: payment, from: materials/payments.jsonl, key: id }
