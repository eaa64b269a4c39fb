use super::{Fault, Number, NumberError};

type Operation = fn(&Number, &Number) -> Result<Number, Fault>;

fn number(text: &str) -> Number {
    text.parse().unwrap()
}

#[test]
fn arithmetic_is_exact_on_both_sides_of_the_machine_range() {
    let cases: [(&str, Operation, &str, &str); 14] = [
        ("0.1", Number::add, "0.2", "0.3"),
        ("9223372036854775807", Number::add, "1", "9223372036854775808"),
        ("9223372036854775808", Number::sub, "1", "9223372036854775807"),
        ("1e27", Number::add, "1e-27", "1000000000000000000000000000.000000000000000000000000001"),
        ("1e-20", Number::mul, "1e-20", "0.0000000000000000000000000000000000000001"),
        ("1", Number::div, "3", "0.3333333333333333333333333333"),
        ("-200", Number::div, "3", "-66.66666666666666666666666667"),
        ("1", Number::div, "1024", "0.0009765625"),
        ("1.0000000000000000000000000005", Number::div, "1", "1"),
        ("-9223372036854775808", Number::div, "-1", "9223372036854775808"),
        ("4.02", Number::rem, "0.01", "0"),
        ("-7", Number::rem, "3", "2"),
        ("7", Number::rem, "-3", "-2"),
        ("-9223372036854775808", Number::rem, "-1", "0"),
    ];
    for (a, operation, b, expected) in cases {
        assert_eq!(operation(&number(a), &number(b)).unwrap().to_string(), expected, "{a} and {b}");
    }
}

#[test]
fn results_out_of_range_are_faults() {
    assert_eq!(number("1e20").mul(&number("1e20")), Err(Fault::Overflow));
    assert_eq!(number("1e-70").mul(&number("1e-70")), Err(Fault::Overflow));
    assert_eq!(number("1").div(&number("0.00")), Err(Fault::DivisionByZero));
    assert_eq!(number("1").rem(&number("-0")), Err(Fault::DivisionByZero));
}

#[test]
fn rounding_goes_half_away_from_zero() {
    for (text, places, expected) in
        [("2.5", 0, "3"), ("-2.5", 0, "-3"), ("0.125", 2, "0.13"), ("-0.04", 1, "0"), ("1250", -2, "1300")]
    {
        assert_eq!(number(text).round(places).unwrap().to_string(), expected);
    }
}

#[test]
fn only_decimals_parse() {
    for text in ["", "-", ".", "1.2.3", "1_0", "0x10", "inf", "NaN", ".-1", "1e", "--1", "1 0"] {
        assert_eq!(text.parse::<Number>(), Err(NumberError::Malformed), "{text}");
    }
    for text in ["1e30", "1e-121", "1e99999999999999999999"] {
        assert_eq!(text.parse::<Number>(), Err(NumberError::OutOfRange), "{text}");
    }
}

#[test]
fn written_numbers_may_group_digits_in_threes_only() {
    for (text, expected) in [("1,200.50", "1200.5"), (" １，２００ ", "1200"), ("-1,000,000", "-1000000")]
    {
        assert_eq!(Number::from_written(text), Ok(number(expected)));
    }
    for text in ["1,20", "0,125", "1200,500", "1.200,5", ",200"] {
        assert_eq!(Number::from_written(text), Err(NumberError::Malformed), "{text}");
    }
}
