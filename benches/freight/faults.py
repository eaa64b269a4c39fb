"""Spoils an invoice, and keeps it within its framework. The twin says which rules that breaks."""

from __future__ import annotations

import copy
import re
from collections.abc import Iterator
from datetime import date, timedelta
from random import Random
from typing import Any

from narratives import retold

Record = dict[str, Any]

ENUMS = (
    "standard supplementary correction",
    "received approved disputed paid",
    "prepaid collect third_party",
    "EUR USD GBP CNY",
    "rate weight damage delay other",
    "road rail sea air",
    "clerk manager controller",
    "economy standard express",
    "EXW FCA FOB CIF DAP DDP",
    "pallet carton crate drum",
    "freight fuel handling customs insurance hazmat cooling toll waiting security other",
    "vat duty levy",
)
ENUM_FIELDS = {"kind", "status", "terms", "currency", "reason", "mode", "role", "service"}
ENUM_FIELDS |= {"incoterm", "code"}
OPTIONAL = {"corrects", "payer", "exchange_rate", "purchase_order", "dispute", "delivered_on"}
OPTIONAL |= {"declared_value", "waybill", "container", "seal", "cooling", "un_number", "note"}
INTEGERS = {"sequence", "bay", "feet", "low", "high", "pieces", "units", "km"}
WRONG_TEXTS = {
    "narrative": (" DRAFT", " card 4000 0000 0000 0002", " ", " and so on" * 40),
    "note": (" and a tip",),
}
WRONG_CODES = {"hs_code": ("9301.10", "2844.10", "8507.60"), "un_number": ("UN1203",)}
DATE = re.compile(r"\d{4}-\d\d-\d\d")


def fields(record: Record, path: str = "") -> Iterator[tuple[str, Record, str]]:
    for name, value in record.items():
        yield f"{path}/{name}", record, name
        for inner in value if isinstance(value, list) else [value]:
            if isinstance(inner, dict):
                yield from fields(inner, f"{path}/{name}")


def spoilt(random: Random, path: str, value: object) -> object:
    name = path.rpartition("/")[2]
    if isinstance(value, list):
        return random.choice(([], value + copy.deepcopy(value[:1]), value[::-1], value[1:]))
    if isinstance(value, int) and name in INTEGERS:
        # A sequence that is far too low would fault every earlier invoice of its carrier.
        return (
            value + 50 if name == "sequence" else random.choice((0, -value, value * 40, value + 1))
        )
    if isinstance(value, int | float):
        return round(random.choice((0, -value, value * 40, value / 40, value * 1.2 + 0.005)), 3)
    if not isinstance(value, str):
        return value
    if name in ENUM_FIELDS:
        holding = [values.split() for values in ENUMS if value in values.split()]
        return random.choice(holding[0 if name in ("kind", "reason") else -1])
    if DATE.fullmatch(value):
        days = (-400, -45, -9) if name == "issued_on" else (-400, -45, -9, 9, 45, 120)
        return str(date.fromisoformat(value) + timedelta(random.choice(days)))
    if name in WRONG_TEXTS:
        return value + random.choice(WRONG_TEXTS[name])
    wrong = (f"X {value}", value[:-1] + "7", *WRONG_CODES.get(name, (value.upper(),)))
    return f"X{value}" if name == "id" else random.choice(wrong)


def slip(random: Random, invoice: Record) -> None:
    """Changes or drops one field, at any depth. Rare fields are as likely as common ones."""
    by_path = {path: (owner, name) for path, owner, name in fields(invoice)}
    path = random.choice(list(by_path))
    owner, name = by_path[path]
    if name in OPTIONAL and random.random() < 0.4:
        del owner[name]
    else:
        owner[name] = spoilt(random, path, owner[name])


def plant(random: Random, invoice: Record, earlier: Record) -> None:
    """`earlier` is an invoice of the same carrier."""
    kind = random.randrange(40)
    if kind < 4:
        invoice["narrative"] = retold(random, earlier["narrative"])
    elif kind == 4 and earlier["shipments"]:
        invoice["shipments"][0]["booking"] = earlier["shipments"][0]["booking"]
    elif kind == 5:
        invoice["number"] = earlier["number"]
    elif kind == 6:
        invoice.update(total=earlier["total"], shipper=earlier["shipper"])
    elif kind == 7:
        invoice["purchase_order"] = earlier.get("purchase_order", "none")
    elif kind == 8:
        stay = {"bay": 1, "first_day": invoice["issued_on"], "last_day": invoice["issued_on"]}
        invoice["storage"] = earlier.get("storage", stay)
    elif kind == 9:
        invoice.update(payer=invoice["shipper"], corrects=invoice["id"])
    else:
        for _ in range(random.randrange(1, 4)):
            slip(random, invoice)
