//! What a template sees, and what it is refused.

use crate::support::{Sample, table};

const ITEMS: &str = r#"[
  {"id": "A", "n": 0.1, "t": "first", "day": "2026-05-08", "owner": "O1", "tags": ["x", "y"], "size": {"w": 2}},
  {"id": "B", "n": 5000001, "预算": 12345678901234567890.25},
  {"id": "C", "n": 0.2}
]"#;

fn shown(template: &str) -> String {
    Sample::new().items(ITEMS).template(template).shown(|_| ())
}

fn printed(expression: &&str) -> String {
    shown(&format!("{{% set a, b, c = items.A, items.B, items.C %}}{{{{ {expression} }}}}"))
}

#[test]
fn arithmetic_is_exact_and_keeps_its_precedence() {
    let rows = [
        ("a.n + c.n", "0.3"),
        ("a.n + c.n == 0.3", "true"),
        ("1.1 * 3", "3.3"),
        ("b.预算 + 0.75", "12345678901234567891"),
        ("b.预算 - 1e-2", "12345678901234567890.24"),
        ("1 + 2 * 3 - 4 / 8", "6.5"),
        ("(1 + 2) * -(3 - 1) ** 2", "12"),
        ("10 - 2 - 3", "5"),
        ("-a.n | abs", "0.1"),
        ("2 - -a.n", "2.1"),
        ("[7.5 // 2, -7 // 2, 7.5 % 2, 2 ** -2] | join(' ')", "3 -4 1.5 0.25"),
        ("a.n > 1", "false"),
        ("b.n > 5000000.5", "true"),
        ("[0 < a.n <= 0.1, 1 < a.n < 3, 0 < 5 < 3] | join(' ')", "true false false"),
        ("not a.n > 1 and c.n + 0.8 in [1]", "true"),
        ("'a' ~ a.n * 2 ~ 'b' + 'c'", "a0.2bc"),
        ("a.n is gt 0.05 and b.n is not lt -1", "true"),
        ("a.n + 1 if a.n < 1 else 0", "1.1"),
        ("{'k': 1 + 1.5}['k']", "2.5"),
        ("([1] + [2] * 2)[1 + 1:] | join ~ '1 + 1 }}'", "21 + 1 }}"),
        ("items | sum(attribute='n')", "5000001.3"),
        ("items | sort(attribute='n') | join(attribute='id')", "ACB"),
        ("items | groupby('n') | map('first') | join(' ')", "0.1 0.2 5000001"),
        ("items | selectattr('n', 'gt', 1) | join(attribute='id')", "B"),
        ("[items | map(attribute='n') | min, [1.5, 2] | max] | join(' ')", "0.1 2"),
        ("[2.675 | round(2), -2.5 | round, -2.7 | int, '1.10' | float] | join(' ')", "2.68 -3 -2 1.1"),
        ("' a-b ' | trim | replace('-', 1.50) | upper", "A1.5B"),
        ("'a\\nb' | indent(2)", "a<br>  b"),
        ("'%03d' | format(7)", "007"),
    ];
    table(&rows, printed);
}

#[test]
fn amounts_and_dates_are_written_as_people_write_them() {
    let rows = [
        ("1234567.005 | money", "1,234,567.01"),
        ("'=' ~ -999.995 | money ~ ' ' ~ -0.001 | money", "\\=-1,000.00 0.00"),
        ("123456.789 | thousands", "123,456.789"),
        ("b.预算 | money(places=0)", "12,345,678,901,234,567,890"),
        ("1245000.5 | wan", "124.50005"),
        ("186000000 | 万元(2)", "18,600.00万元"),
        ("(1 / 3) | percent", "33.3%"),
        ("0 | 大写", "零元整"),
        ("0.05 | daxie", "伍分"),
        ("10 | 大写", "壹拾元整"),
        ("1409.5 | 大写", "壹仟肆佰零玖元伍角"),
        ("6007.14 | 大写", "陆仟零柒元壹角肆分"),
        ("107000.53 | 大写", "壹拾万柒仟元零伍角叁分"),
        ("16409.02 | 大写", "壹万陆仟肆佰零玖元零贰分"),
        ("100001000 | 大写", "壹亿零壹仟元整"),
        ("1000100010 | 大写", "壹拾亿零壹拾万零壹拾元整"),
        ("1000000000001 | 大写", "壹万亿零壹元整"),
        ("-99.999 | 大写", "负壹佰元整"),
        ("a.day | date_zh", "2026年5月8日"),
        ("today | date('%d/%m/%Y')", "01/05/2026"),
        ("a.day > today", "true"),
    ];
    table(&rows, printed);
}

#[test]
fn records_are_found_as_in_policies_and_absence_can_be_tested() {
    let rows = [
        ("owners[a.owner].limit", "10"),
        ("owners[b.owner] is none and owners[0] is none", "true"),
        ("'O1' in owners and 'O9' not in owners", "true"),
        ("b.t | default('none given')", "none given"),
        ("[b.t is defined, a.t is defined, a.size.h is none] | join(' ')", "false true true"),
        ("'x' if b.t else 'y'", "y"),
        ("'x' if b.t", ""),
        ("(items | last).id ~ items | length", "C3"),
        ("(a | result).verdict ~ (a | result).score", "accept100"),
        (
            "items | table(['id', 'n', 'tags'], headers=['Id', 'N', 'Tags'], formats={'n': 'money'})",
            "| Id | N | Tags |\n| --- | ---: | --- |\n| A | 0.10 | x, y |\n| B | 5,000,001.00 |  |\n| C | 0.20 |  |",
        ),
        ("owners | table", "| id | limit | boss |\n| --- | ---: | --- |\n| O1 | 10 |  |\n| O2 | 20 | O1 |"),
    ];
    table(&rows, printed);
}

#[test]
fn a_mistake_is_an_error_with_its_place() {
    let rows = [
        ("---\nas: md\n---\n甲 {{ 1 + 1 }} {{ itmes }}", "undefined itmes: `itmes` is undefined"),
        ("{% for x in items %}{{ 1.5 * x.nn }}{% endfor %}", "undefined x.nn: `x.nn` is undefined"),
        ("{% if typo %}{% endif %}", "undefined typo: `typo` is undefined"),
        ("{{ owners[typo] is none }}", "undefined typo: `typo` is undefined"),
        ("{{ items.B.t }}", "template items.B.t: this value is absent"),
        ("{{ items.B.t | upper }}", "template upper: this value is absent"),
        ("{{ 'a' | replace('a', items.B.t) }}", "template replace('a', items.B.t): this value is absent"),
        ("{{ items | selectattr('nn') | first }}", "template selectattr('nn'): a record has no field `nn`"),
        ("{{ 'a' ~ items.B.t }}", "template ~ items.B.t: this value is absent"),
        ("{{ items.A.tags }}", "template items.A.tags: a list cannot be printed as it is"),
        ("{{ items.A.t > 1 }}", "template > 1: the text `first` cannot be compared with `1`"),
        ("{{ 1 / 0 }}", "template / 0: division by zero"),
        ("{{ '%.2f' | format(0.5) }}", "template format(0.5): `format` cannot keep a decimal exact"),
        ("{{ 1 | mony }}", "template mony: there is no filter `mony`"),
        ("a\n{{ 1 + }}", "template }}: unexpected end of variable block"),
        ("---\neach: itmes\n---\n", "unknown_name itmes: there is no collection `itmes`"),
        ("---\nstyle: x\n---\n", "unknown_name x: there is no style `x`"),
        ("---\nkind: docx\n---\n", "template kind: there is no field `kind` here"),
        ("---\nfile: '{{ nam }}'\n---\n", "undefined '{{ nam }}': `nam` is undefined"),
    ];
    table(&rows, |template| shown(template));
}

#[test]
fn includes_come_only_from_templates_and_their_errors_are_placed_there() {
    let sample = Sample::new()
        .file("templates/_part.md", "{% macro m(x) %}**{{ x + 0.1 }}**{% endmacro %}\n{{ nope }}");
    assert_eq!(
        sample.template("{% include '_part.md' %}").shown(|_| ()),
        "undefined nope: `nope` is undefined"
    );
    for name in ["../iwe.yaml", "materials/owners.csv", "/iwe.yaml"] {
        assert!(shown(&format!("{{% include '{name}' %}}")).contains("non-existing template"), "{name}");
    }
}

#[test]
fn only_a_line_of_nothing_but_tags_is_dropped() {
    let template = "{% for x in items %}  \n  {# note #}\t\n- {{ x.id }}{% if x.t %}!{% endif %}\n{% endfor %}\n\n\
                    {% raw %}{{ 1 + 1 }}{% endraw %} {{- 1 + 1 -}} .";
    assert_eq!(shown("|a|\n|-|\n{% if true %} \n|b|\n{% endif %}"), "| a |\n| --- |\n| b |");
    assert_eq!(shown(template), "- A!\n- B\n- C\n\n{{ 1 + 1 }}2.");
    assert_eq!(
        shown(&format!("\u{feff}---\nas: md\n---\n{template}").replace('\n', "\r\n")),
        shown(template)
    );
}

#[test]
fn work_size_and_nesting_are_bounded() {
    assert!(
        shown("{% set s = 'x' * 1000000 %}{% for i in range(9999) %}{{ (s * 9) | length }}{% endfor %}")
            .contains("steps")
    );
    assert!(
        shown(&format!("{{% for i in range(9999) %}}{}{{% endfor %}}", "x".repeat(9999)))
            .contains("over 32 MiB")
    );
    assert!(shown(&">".repeat(5000)).contains("nested over 32"));
    assert!(shown("{% include 't' %}").contains("recursion"));
}

#[test]
fn a_file_is_as_sound_as_the_records_that_it_shows() {
    let sample = |template: &str| {
        let policy = "validator small for x in items { require (x.n ?? 0) < 9 }
                      hitl ask for x in items { when x.id == \"C\" }";
        Sample::new().items(ITEMS).policy(policy).template(template)
    };
    let of = |template, key: &str| {
        sample(template)
            .shown(|options| (options.template, options.key) = (Some("t".into()), Some(key.into())))
    };
    assert_eq!(of("{{ record.id }} {{ item.n }} {{ t }} {{ owners | length }}", "A"), "A 0.1 first 2");
    assert_eq!(of("{{ id }}", "C"), "> **AWAITING REVIEW: a person has yet to decide**\n\nC");
    assert!(of("{{ items.C.n }}", "A").contains("AWAITING REVIEW"));
    for (template, key) in [("x", "B"), ("{{ items.B.n }}", "A"), ("{{ items | sum('n') }}", "A")] {
        assert!(of(template, key).starts_with("rejected: the records have an error"), "{template}");
    }
    assert!(sample("x").shown(|_| ()).starts_with("rejected"));
    assert_eq!(
        sample("{{ items.B.t }}").shown(|options| options.draft = true),
        "> **DRAFT: not approved**\n\n—"
    );
    let broken = Sample::new().items(r#"[{"id": "A", "n": "lots"}]"#);
    let broken = broken.template("{{ items.A.n | money }} {{ (items | sum('n') / 2) | money }}");
    assert!(broken.shown(|options| options.draft = true).ends_with("\nlots —"));
    let whole = Sample::new().policy("assertion many { require len(items) > 5 }").template("x");
    assert!(
        whole
            .shown(|options| (options.template, options.key) = (Some("t".into()), Some("A".into())))
            .starts_with("rejected")
    );
}

#[test]
fn a_chain_of_any_kind_ends_at_its_limit() {
    let refused = "too_large: this chain has more than the limit of 500 operators or `elif`s";
    let chains = [
        ("{{ 0", " + 1", " }}", "500"),
        ("{{ 1", " | abs", " }}", "1"),
        ("{{ 1", " or 0", " }}", "1"),
        ("{{ ", "0 if false else ", "1 }}", "1"),
        ("{{ ", "not ", "true }}", "true"),
        ("{{ 1", " is defined", " }}", "true"),
        ("{% if false %}", "{% elif false %}", "{% else %}1{% endif %}", "1"),
    ];
    for (start, link, end, value) in chains {
        let chain = |length: &usize| shown(&format!("{start}{}{end}", link.repeat(*length)));
        table(&[(500, value), (501, refused), (50_000, refused)], chain);
    }
    assert_eq!(shown(&format!("{{{{ {}1 }}}}", "-".repeat(50_000))), refused);
    assert_eq!(shown(&format!("{{{{ [{}] | length }}}}", "1, ".repeat(2000))), "2000");
    assert!(shown(&format!("{{{{ (1 }}}}\n{}", "| a ".repeat(2000))).contains("unexpected `}`"));
    let nested = format!("{{% set a = 1 %}}{}", "{% set a = [a] %}".repeat(40));
    assert!(shown(&nested).ends_with("nested deeper than the limit of 32 levels"));
}

#[test]
fn repeating_a_text_is_held_to_the_limit_of_steps() {
    assert!(printed(&r#""a" * 4000000000"#).ends_with("`t` takes over 30000000 steps"));
}
