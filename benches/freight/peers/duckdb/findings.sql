-- Each block scans one level of an invoice once, with a column for each rule that is true where it is broken.
SET preserve_insertion_order = false;
CREATE TYPE transport AS ENUM ('road', 'rail', 'sea', 'air');
CREATE TYPE cash AS DECIMAL(13, 3);
CREATE TYPE charge_code AS ENUM
    ('freight', 'fuel', 'handling', 'customs', 'insurance', 'hazmat', 'cooling', 'toll', 'waiting', 'security', 'other');
CREATE MACRO total_of(amounts) AS coalesce(list_sum(amounts), 0);
CREATE MACRO charged(s, wanted) AS total_of([c.amount FOR c IN s.charges IF c.code = wanted]);
CREATE MACRO is_dangerous(s) AS list_count(flatten([[g.un_number FOR g IN p.goods] FOR p IN s.packages])) > 0;
CREATE MACRO material(name) AS getvariable('dir') || '/materials/' || name;
CREATE MACRO broken(checks) AS TABLE
    SELECT DISTINCT rule, id FROM (FROM query_table(checks) WHERE greatest(*COLUMNS(* EXCLUDE id)))
    UNPIVOT (fails FOR rule IN (COLUMNS(* EXCLUDE id))) WHERE fails;

-- Shaping the lines afterwards is several times faster than having `read_json` do so for each small file.
CREATE TABLE invoices AS SELECT unnest(from_json(json, replace('{
    "id": "VARCHAR", "number": "VARCHAR", "sequence": "INTEGER", "carrier": "VARCHAR", "shipper": "VARCHAR",
    "kind": "VARCHAR", "corrects": "VARCHAR", "status": "VARCHAR", "terms": "VARCHAR", "payer": "VARCHAR",
    "issued_on": "DATE", "received_on": "DATE", "due_on": "DATE", "currency": "VARCHAR",
    "exchange_rate": "DECIMAL(9, 4)", "account": "VARCHAR", "purchase_order": "VARCHAR", "contact": "VARCHAR",
    "narrative": "VARCHAR", "subtotal": "cash", "discount": "cash", "tax": "cash", "total": "cash",
    "storage": "STRUCT(bay INTEGER, first_day DATE, last_day DATE)", "dispute": "STRUCT(reason VARCHAR, amount cash,
    opened_on DATE, note VARCHAR)", "approvals": "STRUCT(employee VARCHAR, role VARCHAR, signed_on DATE)[]",
    "shipments": "STRUCT(booking VARCHAR, mode transport, service VARCHAR, incoterm VARCHAR, origin VARCHAR,
    destination VARCHAR, picked_up_on DATE, delivered_on DATE, weight_kg cash, volume_m3 cash, chargeable_kg cash,
    declared_value cash, waybill VARCHAR, container STRUCT(number VARCHAR, feet INTEGER, seal VARCHAR), cooling
    STRUCT(low INTEGER, high INTEGER), packages STRUCT(kind VARCHAR, pieces INTEGER, weight_kg cash, goods
    STRUCT(hs_code VARCHAR, units INTEGER, un_number VARCHAR)[])[], legs STRUCT(start VARCHAR, stop VARCHAR, mode
    transport, left_on DATE, arrived_on DATE, km INTEGER)[], charges STRUCT(code charge_code, quantity cash, rate
    cash, amount cash, note VARCHAR, taxes STRUCT(kind VARCHAR, percent cash, amount cash)[])[])[]"}', chr(10), '')))
FROM read_ndjson_objects(getvariable('dir') || '/outputs/invoices/*/*.jsonl', hive_partitioning = false);
CREATE VIEW bookings AS FROM read_csv(material('bookings.csv'), header = true, auto_detect = false, columns = {
    id: 'VARCHAR', carrier: 'VARCHAR', shipper: 'VARCHAR', mode: 'transport', origin: 'VARCHAR', destination: 'VARCHAR',
    booked_on: 'DATE', weight_kg: 'cash', cancelled: 'BOOLEAN', quote: 'cash'});
CREATE TABLE carriers AS FROM read_csv(material('carriers.csv'), header = true, auto_detect = false, columns = {
    code: 'VARCHAR', name: 'VARCHAR', on_file: 'VARCHAR', active: 'BOOLEAN', payment_days: 'INTEGER',
    hazmat_licence: 'BOOLEAN', insured_until: 'DATE', monthly_cap: 'DECIMAL(18, 3)'});
CREATE TABLE shippers AS FROM read_csv(material('shippers.csv'), header = true, auto_detect = false, columns = {
    code: 'VARCHAR', name: 'VARCHAR', needs_order: 'BOOLEAN', credit_limit: 'DECIMAL(18, 3)', weekly_invoices: 'INTEGER',
    blocked_from: 'DATE'});
CREATE VIEW rates AS FROM read_csv(material('rates.csv'), header = true, auto_detect = false, columns = {
    carrier: 'VARCHAR', mode: 'transport', valid_from: 'DATE', valid_to: 'DATE', per_kg: 'cash'});
CREATE VIEW places AS FROM read_csv(material('places.csv'), header = true, auto_detect = false, columns = {
    code: 'VARCHAR', country: 'VARCHAR', seaport: 'BOOLEAN', airport: 'BOOLEAN'});
CREATE TABLE staff AS FROM read_csv(material('staff.csv'), header = true, auto_detect = false, columns = {
    id: 'VARCHAR', role: 'VARCHAR', signing_limit: 'cash', left_on: 'DATE'});
CREATE VIEW embargoes AS FROM read_csv(material('embargoes.csv'), header = true, auto_detect = false, columns = {
    hs_code: 'VARCHAR', country: 'VARCHAR'});
CREATE VIEW deliveries AS FROM read_json(material('deliveries.jsonl'), format = 'newline_delimited', columns = {
    booking: 'VARCHAR', delivered_on: 'DATE', pieces: 'INTEGER', damaged: 'BOOLEAN'});
CREATE VIEW payments AS FROM read_json(material('payments.jsonl'), format = 'newline_delimited', columns = {
    id: 'VARCHAR', invoices: 'VARCHAR[]'});
CREATE VIEW shipments AS SELECT id, carrier, shipper, terms, issued_on, dispute, unnest(shipments) AS s FROM invoices;
CREATE VIEW packages AS SELECT id, {mode: s.mode} AS s, unnest(s.packages) AS p FROM shipments;
CREATE VIEW charges AS SELECT id, carrier, s, unnest(s.charges) AS c FROM shipments;
CREATE VIEW approvals AS SELECT id, received_on, due_on, total, unnest(approvals) AS a FROM invoices;
CREATE TABLE findings (rule VARCHAR, id VARCHAR);

INSERT INTO findings WITH checks AS (SELECT id: i.id,
    id_format: NOT (regexp_matches(id, '^INV-[0-9]{7}$')),
    number_format: NOT (regexp_matches(number, '^[A-Z]{3}/20[0-9]{2}/[0-9]+$')),
    number_names_year: NOT contains(number, year(issued_on)::VARCHAR),
    number_ends_in_sequence: NOT ends_with(number, '/' || sequence),
    sequence_positive: NOT (sequence > 0),
    carrier_code_format: NOT (starts_with(carrier, 'CA-')),
    shipper_code_format: NOT (starts_with(shipper, 'SH-')),
    account_format: NOT (regexp_matches(account, '^[A-Z]{2}[0-9]{16,20}$')),
    order_format: purchase_order IS NOT NULL AND NOT (regexp_matches(purchase_order, '^PO-[0-9]{6}$')),
    contact_is_an_address: contact IS NOT NULL AND NOT (regexp_matches(contact, '^[^@ ]+@[^@ ]+\.[a-z]+$')),
    contact_in_lower_case: contact IS NOT NULL AND NOT (lower(contact) = contact),
    narrative_length: NOT (length(narrative) BETWEEN 20 AND 400),
    narrative_trimmed: NOT (trim(narrative) = narrative),
    narrative_is_final: regexp_matches(lower(narrative), 'draft|pro forma|do not pay|tbc'),
    no_card_number: NOT (NOT regexp_matches(narrative, '[0-9]{4}( [0-9]{4}){3}')),
    received_after_issue: NOT (issued_on <= received_on),
    received_promptly: NOT ((received_on - issued_on) <= 30),
    due_after_issue: NOT (due_on > issued_on),
    due_within_a_quarter: NOT ((due_on - issued_on) <= 90),
    in_open_year: NOT (year(issued_on) IN (2025, 2026)),
    third_party_names_payer: terms = 'third_party' AND NOT (payer IS NOT NULL),
    payer_only_for_third_party: payer IS NOT NULL AND NOT (terms = 'third_party'),
    payer_is_not_shipper: payer IS NOT NULL AND NOT (payer <> shipper),
    correction_names_original: kind = 'correction' AND NOT (corrects IS NOT NULL),
    only_corrections_correct: corrects IS NOT NULL AND NOT (kind = 'correction'),
    does_not_correct_itself: corrects IS NOT NULL AND NOT (corrects <> id),
    supplement_has_one_shipment: kind = 'supplementary' AND NOT (length(shipments) = 1),
    has_shipments: NOT (length(shipments) BETWEEN 1 AND 40),
    storage_in_order: storage IS NOT NULL AND NOT (storage.first_day <= storage.last_day),
    storage_billed_afterwards: storage IS NOT NULL AND NOT (storage.last_day <= issued_on),
    storage_at_most_a_month: storage IS NOT NULL AND NOT ((storage.last_day - storage.first_day) <= 31),
    total_positive: NOT (total > 0),
    total_adds_up: total <> subtotal - coalesce(discount, 0) + tax,
    subtotal_adds_up: subtotal <> total_of([total_of([c.amount FOR c IN s.charges]) FOR s IN shipments]),
    tax_adds_up: tax <> total_of([total_of([total_of([t.amount FOR t IN c.taxes]) FOR c IN s.charges]) FOR s IN shipments]),
    total_in_cents: NOT (round(total, 2) = total),
    tax_not_negative: NOT (tax >= 0),
    tax_share: subtotal > 0 AND tax > 0.3 * subtotal,
    discount_positive: discount IS NOT NULL AND NOT (discount > 0),
    discount_at_most_a_tenth: discount IS NOT NULL AND NOT (discount <= 0.1 * subtotal),
    foreign_currency_has_rate: currency <> 'EUR' AND NOT (exchange_rate IS NOT NULL),
    euros_have_no_rate: currency = 'EUR' AND NOT (exchange_rate IS NULL),
    dollar_rate: currency = 'USD' AND exchange_rate IS NOT NULL AND NOT (exchange_rate BETWEEN 0.8 AND 1.05),
    pound_rate: currency = 'GBP' AND exchange_rate IS NOT NULL AND NOT (exchange_rate BETWEEN 1.05 AND 1.3),
    yuan_rate: currency = 'CNY' AND exchange_rate IS NOT NULL AND NOT (exchange_rate BETWEEN 0.11 AND 0.15),
    disputed_has_dispute: status = 'disputed' AND NOT (dispute IS NOT NULL),
    no_payment_in_dispute: dispute IS NOT NULL AND NOT (status NOT IN ('approved', 'paid')),
    dispute_within_total: dispute IS NOT NULL AND NOT (dispute.amount > 0 AND dispute.amount <= total),
    dispute_after_receipt: dispute IS NOT NULL AND NOT (dispute.opened_on >= received_on),
    dispute_in_time: dispute IS NOT NULL AND NOT ((dispute.opened_on - received_on) <= 60),
    other_dispute_explained: dispute.reason = 'other' AND length(coalesce(dispute.note, '')) < 10,
    approved_by_someone: status IN ('approved', 'paid') AND NOT (length(approvals) > 0),
    large_needs_manager: status IN ('approved', 'paid') AND total > 5000 AND NOT list_contains([a.role FOR a IN approvals], 'manager'),
    largest_needs_controller: status IN ('approved', 'paid') AND total > 20000 AND NOT list_contains([a.role FOR a IN approvals], 'controller'),
    four_eyes: list_unique([a.employee FOR a IN approvals]) <> len(approvals),
    clerk_signs_first: approvals[1].role <> 'clerk',
    booking_once_an_invoice: list_unique([s.booking FOR s IN shipments]) <> len(shipments),
    carrier_known: ca.code IS NULL,
    carrier_active: NOT ca.active,
    account_on_file: account <> ca.on_file,
    agreed_payment_days: due_on - issued_on < ca.payment_days,
    shipper_known: sh.code IS NULL,
    order_where_needed: sh.needs_order AND purchase_order IS NULL,
    shipper_not_blocked: issued_on >= sh.blocked_from,
    payer_known: payer NOT IN (SELECT code FROM shippers),
    very_large: total > 100000
FROM invoices i LEFT JOIN carriers ca ON ca.code = carrier LEFT JOIN shippers sh ON sh.code = shipper) FROM broken('checks');

INSERT INTO findings WITH checks AS (SELECT id: i.id,
    signed_after_receipt: NOT (a.signed_on >= received_on),
    signed_before_due: NOT (a.signed_on <= due_on),
    signer_has_role: e.role IS DISTINCT FROM a.role,
    signer_still_employed: a.signed_on > e.left_on
FROM approvals i LEFT JOIN staff e ON e.id = a.employee) FROM broken('checks');

INSERT INTO findings WITH checks AS (SELECT id: i.id,
    booking_format: NOT (regexp_matches(s.booking, '^BK[0-9]{8}$')),
    goes_somewhere: NOT (s.origin <> s.destination),
    picked_up_before_billing: NOT (s.picked_up_on <= issued_on),
    billed_within_half_a_year: NOT ((issued_on - s.picked_up_on) <= 180),
    delivered_after_pick_up: s.delivered_on IS NOT NULL AND NOT (s.delivered_on >= s.picked_up_on),
    collect_needs_delivery: terms = 'collect' AND NOT (s.delivered_on IS NOT NULL),
    express_on_time: s.service = 'express' AND s.delivered_on IS NOT NULL AND NOT ((s.delivered_on - s.picked_up_on) <= 10),
    weight_positive: NOT (s.weight_kg > 0),
    volume_positive: NOT (s.volume_m3 > 0),
    density_plausible: NOT (s.weight_kg <= 2000 * s.volume_m3),
    chargeable_covers_weight: NOT (s.chargeable_kg >= s.weight_kg),
    air_volume_weight: s.mode = 'air' AND NOT (s.chargeable_kg = greatest(s.weight_kg, round(s.volume_m3 * 167))),
    road_volume_weight: s.mode = 'road' AND NOT (s.chargeable_kg = greatest(s.weight_kg, round(s.volume_m3 * 333))),
    bulk_by_weight: s.mode IN ('sea', 'rail') AND NOT (s.chargeable_kg = s.weight_kg),
    truck_payload: s.mode = 'road' AND NOT (s.weight_kg <= 24000),
    aircraft_payload: s.mode = 'air' AND NOT (s.weight_kg <= 10000),
    no_express_by_sea: s.mode = 'sea' AND NOT (s.service <> 'express'),
    no_economy_by_air: s.mode = 'air' AND NOT (s.service <> 'economy'),
    marine_terms_by_sea: s.incoterm IN ('FOB', 'CIF') AND NOT (s.mode = 'sea'),
    air_has_waybill: s.mode = 'air' AND NOT (s.waybill IS NOT NULL),
    waybill_format: s.waybill IS NOT NULL AND NOT (regexp_matches(s.waybill, '^[0-9]{3}-[0-9]{8}$')),
    sea_has_container: s.mode = 'sea' AND NOT (s.container IS NOT NULL),
    no_container_by_air: s.mode = 'air' AND NOT (s.container IS NULL),
    container_format: s.container IS NOT NULL AND NOT (regexp_matches(s.container.number, '^[A-Z]{3}U[0-9]{7}$')),
    container_size: s.container IS NOT NULL AND NOT (s.container.feet IN (20, 40, 45)),
    container_sealed: s.container IS NOT NULL AND NOT (s.container.seal IS NOT NULL),
    small_container_volume: s.container IS NOT NULL AND s.container.feet = 20 AND NOT (s.volume_m3 <= 33),
    cooling_range: s.cooling IS NOT NULL AND NOT (s.cooling.low < s.cooling.high),
    cooling_possible: s.cooling IS NOT NULL AND NOT (s.cooling.low >= -30 AND s.cooling.high <= 25),
    cooled_is_not_economy: s.cooling IS NOT NULL AND NOT (s.service <> 'economy'),
    value_positive: s.declared_value IS NOT NULL AND NOT (s.declared_value > 0),
    cif_declares_value: s.incoterm = 'CIF' AND NOT (s.declared_value IS NOT NULL),
    has_packages: NOT (length(s.packages) > 0),
    packages_weigh_up: abs(total_of([p.weight_kg FOR p IN s.packages]) - s.weight_kg) > 1,
    truck_floor: s.mode = 'road' AND total_of([p.pieces FOR p IN s.packages IF p.kind = 'pallet']) > 66,
    has_legs: NOT (length(s.legs) BETWEEN 1 AND 6),
    route_starts_at_origin: s.legs[1].start IS DISTINCT FROM s.origin,
    route_ends_at_destination: s.legs[-1].stop IS DISTINCT FROM s.destination,
    route_is_joined: NOT list_has_all(list_append([l.start FOR l IN s.legs], s.destination), [l.stop FOR l IN s.legs]),
    route_has_no_loop: list_unique([l.stop FOR l IN s.legs]) <> len(s.legs),
    main_leg_in_mode: NOT list_contains([l.mode FOR l IN s.legs], s.mode),
    road_distance: s.mode = 'road' AND total_of([l.km FOR l IN s.legs]) > 5000,
    one_freight_charge: len([c FOR c IN s.charges IF c.code = 'freight']) <> 1,
    no_charge_twice: list_unique([c.code FOR c IN s.charges]) <> len(s.charges),
    fuel_share: NOT (charged(s, 'fuel') <= 0.25 * charged(s, 'freight')),
    extras_share: total_of([c.amount FOR c IN s.charges IF c.code <> 'freight']) > charged(s, 'freight') + 1500,
    insurance_share: charged(s, 'insurance') > 0.01 * coalesce(s.declared_value, 0),
    cif_is_insured: s.incoterm = 'CIF' AND NOT (charged(s, 'insurance') > 0),
    ddp_clears_customs: s.incoterm = 'DDP' AND NOT (charged(s, 'customs') > 0),
    hazmat_fee_has_cause: charged(s, 'hazmat') > 0 AND NOT (is_dangerous(s)),
    dangerous_goods_pay_fee: is_dangerous(s) AND NOT (charged(s, 'hazmat') > 0),
    carrier_insured: s.picked_up_on > ca.insured_until,
    licensed_for_hazmat: NOT ca.hazmat_licence AND is_dangerous(s),
    booking_known: b.id IS NULL,
    booked_by_these_parties: b.carrier IS DISTINCT FROM i.carrier OR b.shipper <> i.shipper,
    booked_mode: b.mode <> s.mode,
    booking_stands: b.cancelled,
    booked_weight: s.weight_kg > 1.1 * coalesce(b.weight_kg, s.weight_kg),
    within_quote: charged(s, 'freight') > coalesce(b.quote, 1000000),
    delivery_proved: s.delivered_on IS NOT NULL AND d.delivered_on IS DISTINCT FROM s.delivered_on,
    all_pieces_arrived: d.pieces <> total_of([p.pieces FOR p IN s.packages]),
    damage_is_disputed: d.damaged AND i.dispute IS NULL,
    booked_before_pick_up: b.booked_on > s.picked_up_on,
    booked_destination: b.destination <> s.destination
FROM shipments i LEFT JOIN carriers ca ON ca.code = i.carrier LEFT JOIN bookings b ON b.id = s.booking
LEFT JOIN deliveries d ON d.booking = s.booking) FROM broken('checks');

INSERT INTO findings WITH checks AS (SELECT id,
    pieces_positive: NOT (p.pieces > 0),
    pallet_weight: p.kind = 'pallet' AND NOT (p.weight_kg <= 1200 * p.pieces),
    carton_weight: p.kind = 'carton' AND NOT (p.weight_kg <= 32 * p.pieces),
    drum_weight: p.kind = 'drum' AND NOT (p.weight_kg <= 400 * p.pieces),
    crate_weight: p.kind = 'crate' AND NOT (p.weight_kg <= 2000 * p.pieces),
    package_weight_positive: NOT (p.weight_kg > 0),
    contents_listed: NOT (length(p.goods) > 0)
FROM packages) FROM broken('checks');

INSERT INTO findings WITH checks AS (SELECT id,
    hs_code_format: NOT (regexp_matches(g.hs_code, '^[0-9]{4}\.[0-9]{2}$')),
    units_positive: NOT (g.units > 0),
    un_number_format: g.un_number IS NOT NULL AND NOT (regexp_matches(g.un_number, '^UN[0-9]{4}$')),
    no_arms: NOT (NOT starts_with(g.hs_code, '93')),
    batteries_declared: g.hs_code = '8507.60' AND NOT (g.un_number IS NOT NULL),
    dangerous_goods_not_in_cartons: g.un_number IS NOT NULL AND NOT (p.kind <> 'carton'),
    barred_from_aircraft: s.mode = 'air' AND g.un_number IS NOT NULL AND NOT (g.un_number NOT IN ('UN1203', 'UN1005', 'UN1017')),
    no_embargoed_goods: g.hs_code IN (SELECT hs_code FROM embargoes WHERE country IS NULL)
FROM (SELECT id, s, {kind: p.kind} AS p, unnest(p.goods) AS g FROM packages)) FROM broken('checks');

INSERT INTO findings WITH checks AS (SELECT id,
    leg_in_order: NOT (l.left_on <= l.arrived_on),
    leg_after_pick_up: NOT (l.left_on >= s.picked_up_on),
    leg_before_delivery: s.delivered_on IS NOT NULL AND NOT (l.arrived_on <= s.delivered_on),
    leg_has_length: NOT (l.km > 0),
    leg_moves: NOT (l.start <> l.stop),
    driving_hours: l.mode = 'road' AND NOT (l.km <= 900 * ((l.arrived_on - l.left_on) + 1)),
    flight_time: l.mode = 'air' AND NOT ((l.arrived_on - l.left_on) <= 3),
    no_flight_unless_booked: l.mode = 'air' AND NOT (s.mode = 'air'),
    stops_are_known: pl.code IS NULL,
    ships_call_at_ports: l.mode = 'sea' AND pl.seaport IS NOT TRUE
FROM (SELECT id, s, unnest(s.legs) AS l FROM shipments) LEFT JOIN places pl ON pl.code = l.stop) FROM broken('checks');

INSERT INTO findings WITH checks AS (SELECT id,
    amount_is_quantity_by_rate: NOT (abs(c.amount - c.quantity * c.rate) <= 0.01),
    amount_positive: NOT (c.amount > 0),
    amount_in_cents: NOT (round(c.amount, 2) = c.amount),
    quantity_positive: NOT (c.quantity > 0),
    freight_on_chargeable_weight: c.code = 'freight' AND NOT (c.quantity = s.chargeable_kg),
    flat_fees_once: c.code IN ('customs', 'hazmat', 'security', 'insurance') AND c.quantity <> 1,
    handling_rate: c.code = 'handling' AND NOT (c.rate <= 45),
    customs_fee: c.code = 'customs' AND NOT (c.amount BETWEEN 40 AND 150),
    no_customs_ex_works: c.code = 'customs' AND NOT (s.incoterm <> 'EXW'),
    cooling_fee_has_cause: c.code = 'cooling' AND NOT (s.cooling IS NOT NULL),
    tolls_on_roads: c.code = 'toll' AND NOT list_contains([l.mode FOR l IN s.legs], 'road'),
    waiting_hours: c.code = 'waiting' AND NOT (c.quantity <= 8),
    waiting_explained: c.code = 'waiting' AND NOT (c.note IS NOT NULL),
    security_by_air_or_sea: c.code = 'security' AND NOT (s.mode IN ('air', 'sea')),
    other_charge_explained: c.code = 'other' AND length(trim(coalesce(c.note, ''))) < 10,
    other_charge_small: c.code = 'other' AND NOT (c.amount <= 200),
    no_gratuities: c.note IS NOT NULL AND NOT (NOT regexp_matches(lower(c.note), '\b(tip|gift|facilitation)\b')),
    one_tax_of_a_kind: list_unique([t.kind FOR t IN c.taxes]) <> len(c.taxes)
FROM charges) FROM broken('checks');

INSERT INTO findings WITH checks AS (SELECT id,
    tax_is_worked_out: abs(100 * t.amount - c.amount * t.percent) > 1,
    tax_line_not_negative: NOT (t.amount >= 0),
    duty_rate: t.kind = 'duty' AND NOT (0 < t.percent AND t.percent <= 17),
    vat_rate: t.kind = 'vat' AND NOT (t.percent IN (0, 6, 9, 13, 19, 20, 21)),
    duty_on_customs: t.kind = 'duty' AND NOT (c.code = 'customs'),
    levy_rate: t.kind = 'levy' AND NOT (t.percent <= 2),
    no_vat_on_insurance: c.code = 'insurance' AND NOT (t.kind <> 'vat')
FROM (SELECT id, {code: c.code, amount: c.amount} AS c, unnest(c.taxes) AS t FROM charges)) FROM broken('checks');

INSERT INTO findings WITH checks AS (SELECT id: i.id,
    number_used_once: count(*) OVER (PARTITION BY carrier, number) > 1,
    no_same_total_that_week: count(*) OVER (PARTITION BY carrier, shipper, total ORDER BY issued_on
        RANGE BETWEEN 7 PRECEDING AND 7 FOLLOWING) > 1,
    sequence_follows_dates: sequence > min(sequence) OVER (PARTITION BY carrier ORDER BY issued_on DESC
        RANGE BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING),
    order_has_one_shipper: purchase_order IS NOT NULL
        AND min(shipper) OVER (PARTITION BY purchase_order) <> max(shipper) OVER (PARTITION BY purchase_order),
    within_credit: sum(total) OVER (PARTITION BY shipper ORDER BY issued_on) > sh.credit_limit,
    no_burst: count(*) OVER (PARTITION BY shipper ORDER BY issued_on RANGE 6 PRECEDING) > sh.weekly_invoices,
    carrier_month: sum(total) OVER (PARTITION BY carrier, date_trunc('month', issued_on)) > ca.monthly_cap,
    in_line_with_others: total * (count(*) OVER (PARTITION BY carrier) - 1)
        > 30 * (sum(total) OVER (PARTITION BY carrier) - total)
FROM invoices i LEFT JOIN carriers ca ON ca.code = carrier LEFT JOIN shippers sh ON sh.code = shipper)
FROM broken('checks');

INSERT INTO findings
SELECT 'within_signing_limit', id FROM invoices
    ANTI JOIN (SELECT i.id FROM approvals i LEFT JOIN staff e ON e.id = a.employee
               WHERE total <= coalesce(signing_limit, 0)) USING (id)
    WHERE status IN ('approved', 'paid')
UNION ALL SELECT DISTINCT 'booking_billed_once', id FROM (SELECT id, s.booking FROM shipments)
    QUALIFY min(id) OVER (PARTITION BY booking) <> max(id) OVER (PARTITION BY booking)
UNION ALL SELECT 'bay_let_once', id FROM invoices i SEMI JOIN invoices q
    ON q.carrier = i.carrier AND q.storage.bay = i.storage.bay AND q.id <> i.id
    AND q.storage.first_day <= i.storage.last_day AND i.storage.first_day <= q.storage.last_day
UNION ALL SELECT 'correction_follows_original', id FROM invoices i ANTI JOIN invoices q
    ON q.id = i.corrects AND q.carrier = i.carrier AND q.issued_on <= i.issued_on WHERE i.corrects IS NOT NULL
UNION ALL SELECT DISTINCT 'contract_rate', id
    FROM (SELECT id, carrier, s.mode, s.picked_up_on, c.rate FROM charges WHERE c.code = 'freight') i ANTI JOIN rates r
    ON r.carrier = i.carrier AND r.mode = i.mode AND picked_up_on BETWEEN valid_from AND valid_to AND rate <= per_kg
UNION ALL SELECT 'paid_once_if_paid', id FROM invoices
    LEFT JOIN (SELECT id, count(*) AS times FROM (SELECT unnest(list_distinct(invoices)) AS id FROM payments)
               GROUP BY id) USING (id)
    WHERE coalesce(times, 0) <> (status = 'paid')::INTEGER;
