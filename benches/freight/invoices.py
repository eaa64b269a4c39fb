#!/usr/bin/env python3
"""Generate the freight-audit workload: a copy of workspace/ with synthetic records in it.

Invoices come in date order, about ten to a JSON Lines file. One carrier has two fifths of them,
and one shipper a quarter. Every record fits its framework, and about `--fault-rate` of the
invoices are spoilt after the materials that vouch for them were written.
"""

from __future__ import annotations

import argparse
import csv
import json
import shutil
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from datetime import date, timedelta
from pathlib import Path
from random import Random
from typing import Any, TypeVar

from faults import Record, plant
from narratives import name, narrative

T = TypeVar("T")

DAYS = [str(date(2024, 10, 1) + timedelta(days)) for days in range(1000)]
FIRST_DAY, BILLING_DAYS, QUARTER = 130, 600, 91
PER_KG = {"road": 0.42, "rail": 0.25, "sea": 0.18, "air": 2.9}
MODES = ("road",) * 6 + ("sea", "sea", "air", "rail")
VOLUME_KG = {"road": 333, "air": 167}
PIECE_KG = {"pallet": 300, "carton": 20, "crate": 150, "drum": 180}
EXCHANGE = {"USD": 0.92, "GBP": 1.17, "CNY": 0.128}
SIGNING_LIMITS = {"clerk": 5_000, "manager": 20_000, "controller": 5_000_000}
PLACES = [f"{country}{town}" for country in ("XA", "XB", "XC", "XD") for town in range(100, 130)]
HS_CODES = [
    f"{chapter}{part:02}.{part * 7 % 90:02}" for chapter in (39, 61, 73, 84) for part in range(40)
]
encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


def cents(amount: float) -> float:
    return round(amount, 2)


def account(carrier: int) -> str:
    return f"XA{carrier * 7_919_003 + 10**17}"


class Books:
    """Makes sound invoices, and the materials that vouch for them."""

    def __init__(self, records: int, seed: int) -> None:
        self.random = Random(seed)
        self.records = records
        self.carriers, self.shippers = 8 + records // 200, 12 + records // 50
        self.latest: dict[int, Record] = {}
        self.sequences: Counter[int] = Counter()
        self.bookings: list[tuple[Any, ...]] = []
        self.deliveries: list[str] = []
        self.payments: list[Record] = []
        self.open_payments: dict[int, Record] = {}
        self.by_month: defaultdict[int, Counter[str]] = defaultdict(Counter)
        self.by_day: defaultdict[int, Counter[int]] = defaultdict(Counter)
        self.billed: Counter[int] = Counter()

    def below(self, limit: int) -> int:
        return int(self.random.random() * limit)

    def pick(self, choices: Sequence[T]) -> T:
        return choices[int(self.random.random() * len(choices))]

    def chance(self, share: float) -> bool:
        return self.random.random() < share

    def skewed(self, count: int, largest: float) -> int:
        return 0 if self.chance(largest) else int(count ** self.random.random())

    def package(self, dangerous: bool) -> Record:
        kind = "drum" if dangerous else self.pick(("pallet", "pallet", "carton", "crate", "drum"))
        pieces = 1 + self.below(9)
        goods = [
            {"hs_code": self.pick(HS_CODES), "units": 1 + self.below(500)}
            for _ in range(self.pick((1, 1, 2)))
        ]
        if dangerous:
            goods[0].update(hs_code="8507.60", un_number="UN3480")
        weight = pieces * (PIECE_KG[kind] - self.below(PIECE_KG[kind] // 2))
        return {"kind": kind, "pieces": pieces, "weight_kg": weight, "goods": goods}

    def legs(self, mode: str, day: int) -> list[Record]:
        first, step = self.below(len(PLACES)), 1 + self.below(20)
        stops = [PLACES[(first + leg * step) % len(PLACES)] for leg in range(4)]
        return [
            {
                "start": stops[leg],
                "stop": stops[leg + 1],
                "mode": "road" if leg else mode,
                "left_on": DAYS[day + 2 * leg],
                "arrived_on": DAYS[day + 2 * leg + 1],
                "km": 40 + self.below(1400),
            }
            for leg in range(self.pick((1, 1, 2, 3)))
        ]

    def charges(self, shipment: Record, dangerous: bool) -> list[Record]:
        mode, weight = shipment["mode"], shipment["chargeable_kg"]
        rate = cents(PER_KG[mode] * (1 - self.below(20) / 100))
        lines = [("freight", weight, rate), ("fuel", 1, cents(weight * rate * 0.12))]
        if "declared_value" in shipment:
            lines.append(("insurance", 1, cents(shipment["declared_value"] * 0.004)))
        if shipment["incoterm"] == "DDP":
            lines.append(("customs", 1, 85))
        if dangerous:
            lines.append(("hazmat", 1, 120))
        if "cooling" in shipment:
            lines.append(("cooling", 2, 60))
        if self.chance(0.3):
            usual = {"road": "toll", "rail": "handling"}.get(mode, "security")
            lines.append((self.pick((usual, usual, "handling", "waiting", "other")), 1, 35.5))
        charges, vat = [], self.pick((0, 0, 9, 19, 21))
        for code, quantity, rate in lines:
            amount = cents(quantity * rate)
            charge = {"code": code, "quantity": quantity, "rate": rate, "amount": amount}
            if code in ("waiting", "other"):
                charge["note"] = "Held up at the consignee's gate"
            if vat and code != "insurance":
                taxes = [("vat", vat), ("duty", 4), ("levy", 1)][: 3 if code == "customs" else 1]
                charge["taxes"] = [
                    {"kind": kind, "percent": percent, "amount": cents(amount * percent / 100)}
                    for kind, percent in taxes
                ]
            charges.append(charge)
        return charges

    def shipment(self, invoice: Record, carrier: int, billed: int) -> Record:
        mode, day = self.pick(MODES), billed - 8 - self.below(20)
        dangerous = carrier % 4 != 3 and self.chance(0.06)
        packages = [self.package(dangerous) for _ in range(self.pick((1, 1, 1, 2, 3)))]
        legs = self.legs(mode, day)
        weight = sum(package["weight_kg"] for package in packages)
        tenths = 1 + weight // (28 + self.below(20))
        shipment = {
            "booking": f"BK{len(self.bookings) * 7_919 % 10**8:08}",
            "mode": mode,
            "service": self.pick(("standard", "express" if mode in VOLUME_KG else "economy")),
            "incoterm": self.pick(
                ("FOB", "CIF") if mode == "sea" else ("EXW", "FCA", "DAP", "DDP")
            ),
            "origin": legs[0]["start"],
            "destination": legs[-1]["stop"],
            "picked_up_on": DAYS[day],
            "weight_kg": weight,
            "volume_m3": tenths / 10,
            "chargeable_kg": max(weight, (tenths * VOLUME_KG.get(mode, 0) + 5) // 10),
        }
        if shipment["incoterm"] == "CIF" or self.chance(0.1):
            shipment["declared_value"] = 1_000 + self.below(90_000)
        if mode == "air":
            shipment["waybill"] = f"{self.below(1000):03}-{self.below(10**8):08}"
        if mode == "sea":
            number, seal = f"XABU{self.below(10**7):07}", f"S{self.below(10**6)}"
            shipment["container"] = {"number": number, "feet": self.pick((20, 40)), "seal": seal}
        if shipment["service"] != "economy" and self.chance(0.08):
            shipment["cooling"] = {"low": 2, "high": 8}
        if invoice["terms"] == "collect" or self.chance(0.7):
            shipment["delivered_on"] = legs[-1]["arrived_on"]
            proof = {
                "booking": shipment["booking"],
                "delivered_on": shipment["delivered_on"],
                "pieces": sum(package["pieces"] for package in packages),
                "damaged": self.chance(0.001),
            }
            self.deliveries.append(encode(proof | ({"signature": "on file"} if day % 3 else {})))
        shipment.update(packages=packages, legs=legs, charges=self.charges(shipment, dangerous))
        quote = shipment["charges"][0]["amount"] if self.chance(0.4) else ""
        parties = (shipment["booking"], invoice["carrier"], invoice["shipper"])
        route = (mode, shipment["origin"], shipment["destination"], DAYS[day - 3])
        self.bookings.append((*parties, *route, weight, self.chance(0.001), quote))
        return shipment

    def header(self, position: int, carrier: int, shipper: int, day: int) -> Record:
        self.sequences[carrier] += 1
        invoice: Record = {
            "id": f"INV-{position:07}",
            "number": f"FRT/{DAYS[day][:4]}/{self.sequences[carrier]}",
            "sequence": self.sequences[carrier],
            "carrier": f"CA-{carrier}",
            "shipper": f"SH-{shipper}",
            "kind": "standard",
            "status": self.pick(("received", "approved", "approved", "paid", "paid", "paid")),
            "terms": self.pick(("prepaid", "prepaid", "collect")),
            "issued_on": DAYS[day],
            "received_on": DAYS[day + self.below(5)],
            "due_on": DAYS[day + 30 + 15 * (carrier % 3)],
            "currency": self.pick(("EUR", "EUR", "EUR", "USD", "GBP", "CNY")),
            "account": account(carrier),
            "narrative": narrative(self.random),
        }
        if invoice["currency"] != "EUR":
            invoice["exchange_rate"] = EXCHANGE[invoice["currency"]]
        if shipper % 2 or self.chance(0.3):
            invoice["purchase_order"] = f"PO-{position * 7_919 % 10**6:06}"
        if self.chance(0.6):
            invoice["contact"] = f"billing@carrier{carrier}.example"
        if self.chance(0.05):
            invoice.update(terms="third_party", payer=f"SH-{(shipper + 1) % self.shippers}")
        if carrier in self.latest and self.chance(0.03):
            invoice.update(kind="correction", corrects=self.latest[carrier]["id"])
        if self.chance(0.1):
            invoice["storage"] = {
                "bay": position,
                "first_day": DAYS[day - 9],
                "last_day": DAYS[day],
            }
        return invoice

    def settle(self, invoice: Record, carrier: int, day: int) -> None:
        charges = [charge for shipment in invoice["shipments"] for charge in shipment["charges"]]
        subtotal = cents(sum(charge["amount"] for charge in charges))
        tax = cents(sum(tax["amount"] for charge in charges for tax in charge.get("taxes", ())))
        if self.chance(0.1):
            invoice["discount"] = cents(subtotal * 0.03)
        total = cents(subtotal - invoice.get("discount", 0) + tax)
        invoice.update(subtotal=subtotal, tax=tax, total=total, approvals=[])
        if self.chance(0.05):
            dispute = {"reason": self.pick(("rate", "damage", "other")), "amount": cents(total / 2)}
            dispute |= {"opened_on": DAYS[day + 9], "note": "Does not match the booking"}
            invoice.update(status="disputed", dispute=dispute)
        if invoice["status"] in ("approved", "paid"):
            for role, limit in SIGNING_LIMITS.items():
                signer = {"employee": f"{role}-{self.below(20)}", "role": role}
                invoice["approvals"].append(signer | {"signed_on": DAYS[day + 6]})
                if total <= limit:
                    break
        if invoice["status"] == "paid":
            if carrier not in self.open_payments or self.chance(0.3):
                payment = {"id": f"PAY-{len(self.payments)}", "carrier": invoice["carrier"]}
                payment |= {"paid_on": invoice["due_on"], "account": account(carrier)}
                self.open_payments[carrier] = payment | {"invoices": []}
                self.payments.append(self.open_payments[carrier])
            self.open_payments[carrier]["invoices"].append(invoice["id"])

    def invoice(self, position: int, fault_rate: float) -> Record:
        carrier, shipper = self.skewed(self.carriers, 0.4), self.skewed(self.shippers, 0.25)
        day = FIRST_DAY + position * BILLING_DAYS // self.records
        invoice = self.header(position, carrier, shipper, day)
        count = 6 + self.below(20) if self.chance(0.005) else self.pick((1, 1, 1, 1, 2, 2))
        invoice["shipments"] = [self.shipment(invoice, carrier, day) for _ in range(count)]
        self.settle(invoice, carrier, day)
        if self.chance(fault_rate):
            plant(self.random, invoice, self.latest.get(carrier, invoice))
        self.latest[carrier] = invoice
        self.by_month[carrier][invoice["issued_on"][:7]] += invoice["total"]
        self.by_day[shipper][day] += 1
        self.billed[shipper] += invoice["total"]
        return invoice

    def carrier_row(self, carrier: int) -> Sequence[Any]:
        """A few small carriers have lapsed, or go just over their cap."""
        cap = int(
            max(self.by_month[carrier].values(), default=0) * (0.99 if carrier % 50 == 7 else 2)
        )
        insured = DAYS[FIRST_DAY + BILLING_DAYS - 40 if carrier % 50 == 6 else -1]
        terms = (carrier % 100 != 47, 30 + 15 * (carrier % 3), carrier % 4 != 3, insured, cap)
        return (f"CA-{carrier}", f"{name(self.random)} Freight, Ltd", account(carrier), *terms)

    def shipper_row(self, shipper: int) -> Sequence[Any]:
        days, tight = self.by_day[shipper], shipper % 20 == 5
        busiest = max((sum(days[day - back] for back in range(7)) for day in days), default=0)
        limits = (
            int(self.billed[shipper] * (0.98 if tight else 2)),
            busiest + (-1 if tight else 9),
        )
        blocked = DAYS[FIRST_DAY + BILLING_DAYS - 30] if shipper % 20 == 9 else ""
        return (f"SH-{shipper}", f"{name(self.random)} Trading", shipper % 2 == 1, *limits, blocked)


def write_lines(path: Path, lines: Iterable[str]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")


def write_materials(books: Books, folder: Path) -> None:
    def table(file: str, header: str, rows: Iterable[Sequence[Any]]) -> None:
        with (folder / f"{file}.csv").open("w", encoding="utf-8", newline="") as out:
            csv.writer(out).writerows([header.split(), *rows])

    write_lines(folder / "deliveries.jsonl", books.deliveries)
    header = "id carrier shipper mode origin destination booked_on weight_kg cancelled quote"
    table("bookings", header, sorted(books.bookings))
    header = "id name account active payment_days hazmat_licence insured_until monthly_cap"
    table("carriers", header, map(books.carrier_row, range(books.carriers)))
    header = "id name needs_order credit_limit weekly_invoices blocked_from"
    table("shippers", header, map(books.shipper_row, range(books.shippers)))
    rates = (
        (f"CA-{carrier}", mode, DAYS[day], DAYS[day + QUARTER - 1], per_kg)
        for carrier in range(books.carriers)
        for mode, per_kg in PER_KG.items()
        for day in range(QUARTER, FIRST_DAY + BILLING_DAYS, QUARTER)
    )
    table("rates", "carrier mode valid_from valid_to per_kg", rates)
    places = ((code, code[:2], code != PLACES[0], True) for code in PLACES)
    table("places", "code country seaport airport", places)
    staff = (
        (f"{role}-{n}", role, limit, DAYS[FIRST_DAY + BILLING_DAYS - 20] if n == 3 else "")
        for role, limit in SIGNING_LIMITS.items()
        for n in range(20)
    )
    table("staff", "id role signing_limit left_on", staff)
    table(
        "embargoes",
        "hs_code country",
        ((f"2844.{n}", "XD" if n % 3 == 0 else "") for n in range(10, 60)),
    )
    write_lines(folder / "payments.jsonl", map(encode, books.payments))


def main() -> None:
    parser = argparse.ArgumentParser(description="Generate the freight-audit workload.")
    parser.add_argument("--records", type=int, default=1_000, help="invoices")
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--fault-rate", type=float, default=0.03)
    args = parser.parse_args()
    if (args.out / "outputs").exists():
        parser.error(f"{args.out} already has outputs, which would be read with the new ones")
    shutil.copytree(Path(__file__).with_name("workspace"), args.out, dirs_exist_ok=True)
    books, first = Books(args.records, args.seed), 0
    while first < args.records:
        batch = range(first, min(args.records, first + 1 + books.below(19)))
        invoices = [encode(books.invoice(position, args.fault_rate)) for position in batch]
        write_lines(args.out / f"outputs/invoices/{first // 1000:04}/{first:07}.jsonl", invoices)
        first = batch.stop
    write_materials(books, args.out / "materials")


if __name__ == "__main__":
    main()
