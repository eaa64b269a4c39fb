//! What to write for a function that Python, SQL or a spreadsheet has.

const DATE_PART: &str = "a date has `.year`, `.month`, `.day` and `.weekday`";
pub const WEEK: &str = "the Monday of a date's week is `add_days(d, 1 - d.weekday)`";

#[rustfmt::skip]
const ADVICE: &[(&str, &str)] = &[
    ("avg average", "write `mean(…)`"),
    ("str string to_string", "write `text(x)`"),
    ("float decimal value to_number", "write `number(t)`"),
    ("int trunc ceiling roundup rounddown", "write `floor(x)`, `ceil(x)` or `round(x)`"),
    ("set unique", "write `distinct(…)`"),
    ("length size", "write `len(x)`"),
    ("strip", "write `trim(t)`"),
    ("contains includes find", "write `part in whole`"),
    ("substr substring left right mid", "write `slice(t, from, until)`"),
    ("first last", "write `list[0]` or `list[-1]`"),
    ("enumerate zip", "go through the positions: `for i in range(len(list))`"),
    ("coalesce ifnull isnull isblank exists", "write `x ?? default`, or `x != null`"),
    ("sumif countif filter", "write a sequence with a condition: `sum(x.n for x in list if …)`"),
    ("year month day weekday dayofweek day_of_week", DATE_PART),
    ("week weeknum week_of", WEEK),
    ("now today", "write `today`, with no brackets"),
    ("datediff datedif days", "write `days_between(a, b)`"),
    ("years_between age", "write `floor(months_between(a, b) / 12)`"),
    ("eomonth last_day days_in_month", "write `end_of_month(d)`; its `.day` is the month's length"),
    ("power", "write `pow(x, n)`"),
    ("sqrt", "there are no roots: compare the squares"),
    ("add_hours add_seconds timedelta dateadd", "write `add_minutes(time, hours * 60)`, or `add_days(d, n)`"),
    ("hours_between duration", "write `minutes_between(a, b) / 60`"),
    ("time hour minute", "a field with `format: time-local` has `.hour` and `.minute`, and is compared with `\"07:30:00\"`"),
];

pub fn advice(function: &str) -> Option<String> {
    let is_named = |names: &str| names.split(' ').any(|name| name.eq_ignore_ascii_case(function));
    ADVICE.iter().find(|(names, _)| is_named(names)).map(|(_, advice)| (*advice).to_owned())
}
