use std::sync::Arc;

use serde_json::json;

use super::{splice, write_records};
use crate::diagnostic::{Diagnostics, SourceFile};
use crate::facts::{Key, Record, ShapeId, Shapes, Value};
use crate::framework::{self, Document};
use crate::materials::{Input, Mapping, Target, parse_definition, read_file, read_memory};

const FRAMEWORK: &str = "type: object
properties:
  id: {type: string}
  v: {type: number}
  t: {type: string}
  o: {type: object, properties: {k: {type: string}}}
  l: {type: array, items: {type: string}}
";

struct Fixture(Arc<Shapes>, ShapeId, Mapping);

impl Fixture {
    fn new() -> Self {
        let file = SourceFile { name: "frameworks/a.yaml".into(), text: FRAMEWORK.into() };
        let mut diagnostics = Diagnostics::default();
        let tree = parse_definition(&file, &mut diagnostics).unwrap();
        let (shapes, frameworks) = framework::compile(&[Document { file: &file, tree }], &mut diagnostics);
        Self(Arc::new(shapes), frameworks[0].as_ref().unwrap().shape, Mapping::default())
    }

    fn target(&self) -> Target<'_> {
        Target { shapes: &self.0, shape: self.1, mapping: &self.2, path: None, condense: None }
    }

    fn records(&self, json: &str) -> Vec<Record> {
        read_memory("given".into(), json.into(), self.target()).records
    }

    /// `changes` are parted by spaces: `-a` removes, `a` sets `v` to 1.5, and JSON is itself.
    fn splice(&self, name: &str, old: &[u8], changes: &str) -> Result<Vec<u8>, String> {
        let change = |word: &str| match word.strip_prefix('-') {
            Some(id) => (Key::of(&Value::Text(id)), None),
            None => {
                let json = if word.starts_with('{') {
                    word.into()
                } else {
                    json!({"id": word, "v": 1.5}).to_string()
                };
                let record = self.records(&json).remove(0);
                (key_of(&record).unwrap(), Some(record))
            }
        };
        splice(name, old, self.target(), &key_of, &changes.split(' ').map(change).collect::<Vec<_>>())
    }
}

fn key_of(record: &Record) -> Option<Key> {
    let Value::Object(object) = record.value() else { return None };
    object.get("id").map(|id| Key::of(&id))
}

#[test]
fn splices_in_the_style_of_the_file() {
    const NESTED: &str = r#"{"id":"b","o":{"k":"no"},"l":["x"]}"#;
    #[rustfmt::skip]
    let cases = [
        ("json", r#"[{"id":"a"},{"id":"b"},{"id":"a"}]"#, "a c", r#"[{"id":"a","v":1.5},{"id":"b"},{"id":"c","v":1.5}]"#),
        ("json", "[\n {\"id\": \"a\"},\n {\"id\": \"b\"}\n]\n", "-a c", "[\n {\"id\": \"b\"},\n {\"id\": \"c\", \"v\": 1.5}\n]\n"),
        ("json", "[\n {\"id\": \"a\"},\n {\"id\": \"b\"}\n]\n", "-a -b", "[]\n"),
        ("json", "[\r\n\t{\r\n\t\t\"id\": \"a\"\r\n\t}\r\n]", "a", "[\r\n\t{\r\n\t\t\"id\": \"a\",\r\n\t\t\"v\": 1.5\r\n\t}\r\n]"),
        ("json", "[]\n", "a", "[\n  {\n    \"id\": \"a\",\n    \"v\": 1.5\n  }\n]\n"),
        ("json", "\u{feff}{\"id\":\"a\"}", "a", "\u{feff}{\"id\":\"a\",\"v\":1.5}"),
        ("json", r#"{"id":"a"}"#, "b", r#"[{"id":"a"},{"id":"b","v":1.5}]"#),
        ("json", r#"{"id":"a"}"#, "-a", "[]"),
        ("jsonl", "{\"id\":\"a\"}\n{\"id\":\"b\"}\n{\"id\":\"c\"}", "-a -c", "{\"id\":\"b\"}"),
        ("jsonl", "{\"id\": \"a\"}\r\n", "b", "{\"id\": \"a\"}\r\n{\"id\": \"b\", \"v\": 1.5}\r\n"),
        ("jsonl", "{\"id\":\"a\"}\n", "-a", ""),
        ("jsonl", "", "a", "{\"id\":\"a\",\"v\":1.5}\n"),
        ("yaml", "# é\n- id: a\n  t: |\n    # x\n\n# b\n- id: b\n# end\n", "a c", "# é\n- id: a\n  v: 1.5\n\n# b\n- id: b\n\n- id: c\n  v: 1.5\n# end\n"),
        ("yaml", "  -   id: a\r\n      t:\r\n  -   id: b", "-a c", "  -   id: b\r\n  -   id: c\r\n      v: 1.5"),
        ("yaml", "- id: a\n  o:\n      k: x\n  l:\n  - x\n", NESTED, "- id: a\n  o:\n      k: x\n  l:\n  - x\n- id: b\n  o:\n      k: \"no\"\n  l:\n  - x\n"),
        ("yaml", "- { id: a, t: 'it''s }' } # a\n", "a b", "- { id: a, v: 1.5 } # a\n- { id: b, v: 1.5 }\n"),
        ("yaml", "[{id: a}, {id: b, t: it's}]\n", "-a c", "[{id: b, t: it's}, {id: c, v: 1.5}]\n"),
        ("yaml", "[\n  {id: a},\n  # b, too\n  {id: b},\n]\n", "-a", "[\n  \n  # b, too\n  {id: b},\n]\n"),
        ("yaml", "id: a\n---\nid: b\n---\nid: c\n", "a -b d", "id: a\nv: 1.5\n---\nid: c\n---\nid: d\nv: 1.5\n"),
        ("yaml", "- &x\n  id: a\n- id: b\n", "-a -b", "[]\n"),
        ("yaml", "# none\n[]\n", "a b", "# none\n- id: a\n  v: 1.5\n- id: b\n  v: 1.5\n"),
        ("yaml", "# none\n", "a", "# none\n- id: a\n  v: 1.5\n"),
        ("yaml", "- id: a\n  t: |+\n    x\n\n", "b", "- id: a\n  t: |+\n    x\n\n- id: b\n  v: 1.5\n"),
        ("yaml", "- id: a\n  t: |+\n    x\n\n- id: b\n\n\n- id: c\n", "-b", "- id: a\n  t: |+\n    x\n\n- id: c\n"),
        ("yaml", "- id: a\n  t: |\n    x\n- id: b", "-b", "- id: a\n  t: |\n    x\n"),
        ("yaml", "- id: a # key\n  # net\n  v: 2 # é\n  t: \"x # y\" # gone\n", "a", "- id: a # key # gone\n  # net\n  v: 1.5 # é\n"),
        ("yaml", "- id: b\n  o: # map\n    # name\n    k: |\n      # text\n  l:\n    - y # first\n", NESTED, "- id: b\n  o: # map\n    # name\n    k: \"no\"\n  l:\n    - x # first\n"),
        ("yaml", "- {id: z, v: &x 1}\n- id: a\n  t:\n  # shared\n  v: *x # too\n", "a", "- {id: z, v: &x 1}\n- id: a\n  # shared\n  v: 1.5 # too\n"),
        ("yaml", "- {id: a, # key\n   v: 2}\n", "a", "- { # key\n   id: a, v: 1.5}\n"),
        ("yaml", "[\n {id: 'a', # key\n  v: 2},\n]", "a b", "[\n { # key\n  id: a, v: 1.5},\n {id: b, v: 1.5},\n]"),
        ("yaml", "- id: a\n  t: > # folded\n    x\n  # net\n  v: 'it''s #' # é\n", "a", "- id: a # folded\n  # net\n  v: 1.5 # é\n"),
        ("yaml", "- id: a # its own\n", "-a b", "- id: b\n  v: 1.5\n"),
        ("csv", "id,t\r\nb,x\r\n\r\nid,t\r\nc,\r\n", "a", "id,t,v\r\nb,x,\r\n\r\nid,t,v\r\nc,,\r\na,,1.5\r\n"),
        ("csv", "Title\nid;v;\nb;2\nc;3;", NESTED, "Title\nid;v;;o.k;l\nb;;;no;\"[\"\"x\"\"]\"\nc;3;;;"),
        ("csv", "id,v,t\n\"a\",\"1,200.50\",x\n", r#"{"id":"a","v":1200.5,"t":"y"}"#, "id,v,t\n\"a\",\"1,200.50\",y\n"),
        ("csv", "Title\n\nV;ID;t\r\n2,5;a;\r\n;b;\r\n3;c;\"x\ny\"\r\n", "b -c -z", "Title\n\nV;ID;t\r\n2,5;a;\r\n1,5;b;\r\n"),
        ("csv", "id;v\n", r#"{"id":"a","v":1.234}"#, "id;v\na;1,2340\n"),
        ("csv", "\"id\",\"v\"", "a", "\"id\",\"v\"\n\"a\",\"1.5\""),
        ("csv", "id,v\ra,\rb,2\r", "a c", "id,v\ra,1.5\rb,2\rc,1.5\r"),
        ("tsv", "t\tid\to.k\tl\n\ta\t\t\n", NESTED, "t\tid\to.k\tl\n\ta\t\t\n\tb\tno\t\"[\"\"x\"\"]\"\n"),
    ];
    let fixture = Fixture::new();
    for (extension, old, changes, new) in cases {
        let found = fixture.splice(&format!("a.{extension}"), old.as_bytes(), changes);
        assert_eq!(found.map(|bytes| String::from_utf8(bytes).unwrap()).as_deref(), Ok(new), "{old:?}");
    }
}

#[test]
fn keeps_the_encoding() {
    let encoders: [fn(&str) -> Vec<u8>; 3] = [
        |text| encoding_rs::GB18030.encode(text).0.into_owned(),
        |text| [0xfeff].into_iter().chain(text.encode_utf16()).flat_map(u16::to_le_bytes).collect(),
        |text| [0xfeff].into_iter().chain(text.encode_utf16()).flat_map(u16::to_be_bytes).collect(),
    ];
    let head = "id,v,t\n北京,1,这是一个用于测试的中文文件\n";
    for encode in encoders {
        let found = Fixture::new().splice("a.csv", &encode(&format!("{head}上海,2,数据\n")), "上海 广州𠀀");
        assert_eq!(found, Ok(encode(&format!("{head}上海,1.5,\n广州𠀀,1.5,\n"))));
    }
}

#[test]
fn refuses_what_would_lose_or_alter_a_record() {
    let cases: [(&str, &[u8], &str, &str); 8] = [
        ("a.txt", b"", "a", "cannot be written"),
        ("a.json", b"[{\"id\":", "a", "cannot be read whole"),
        ("a.jsonl", b"{}\n{\n", "a", "cannot be read whole"),
        ("a.csv", b"id,v\na,1,2\n", "a", "cannot be read whole"),
        ("a.csv", b"id,t\n", r#"{"id":"a","t":""}"#, "`t` of the new record 1"),
        ("a.csv", b"id,v\ncaf\xe9 cr\xe8me,1\n", "北京", "lacks a character"),
        ("a.yaml", b"- {id: z, v: &x 1}\n- {id: a, v: &x 2}\n- {id: b, v: *x}\n", "a", "untouched record 3"),
        ("a.yaml", b"- {id: a, v: &x 2}\n- {id: b, v: *x}\n", "-a", "no longer be readable"),
    ];
    for (name, old, changes, why) in cases {
        let error = Fixture::new().splice(name, old, changes).unwrap_err();
        assert!(error.contains(why), "{error}");
    }
}

#[test]
fn writes_records_that_break_their_framework() {
    let fixture = Fixture::new();
    let records = fixture.records(r#"[{"v":"many","o":{"k":"x"},"z":[]},7]"#);
    let write =
        |name, records| String::from_utf8(write_records(name, records, fixture.target()).unwrap()).unwrap();
    assert_eq!(write("a.csv", &records), "id,v,t,o.k,l,z\n,many,,x,,[]\n7,,,,,\n");
    assert_eq!(write("a.yaml", &records), "- v: many\n  o:\n    k: x\n  z: []\n- 7\n");
    assert_eq!(write("a.jsonl", &records[1..]), "7\n");
    assert_eq!([write("a.json", &[]), write("a.yaml", &[])], ["[]\n", "[]\n"]);
}

#[test]
fn awkward_text_survives_writing_and_splicing() {
    let pieces: Vec<_> =
        "a~no~null~1e3~ ~: ~ #~-~- ~---~\"~'~\\~,~;~\t~\n~\r\n~{~]~&~*~é~𠀀~\u{85}~\u{feff}~\0~<<~:"
            .split('~')
            .collect();
    let mut seed = 7_u64;
    let mut random = |below: usize| {
        seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (seed >> 33) as usize % below
    };
    let fixture = Fixture::new();
    for _ in 0..150 {
        let record = |id: usize| {
            let mut text = || (0..=random(4)).map(|_| pieces[random(pieces.len())]).collect::<String>();
            // To CSV, a blank cell is an absent field.
            let t = Some(text()).filter(|text| !text.trim().is_empty()).unwrap_or("x".into());
            let v: serde_json::Value = "12345678901234567890.000000000000000000001".parse().unwrap();
            json!({"id": (id % 5).to_string(), "v": v, "t": t, "o": {"k": t}, "l": [text()]})
        };
        let records = fixture.records(&(0..7).map(record).collect::<serde_json::Value>().to_string());
        let (old, given) = records.split_at(4);
        let mut changes: Vec<_> = given.iter().map(|new| (key_of(new).unwrap(), Some(new.clone()))).collect();
        changes.push((key_of(&old[random(4)]).unwrap(), None));
        for name in ["a.json", "a.jsonl", "a.yaml", "a.csv", "a.tsv"] {
            let bytes = write_records(name, old, fixture.target()).unwrap();
            let back = read_file(&Input::Held(Some(bytes.clone().into())), name.into(), 0, fixture.target());
            assert!(back.records.iter().map(Record::value).eq(old.iter().map(Record::value)), "{name}");
            splice(name, &bytes, fixture.target(), &key_of, &changes).unwrap();
        }
        let flow = splice("a.yaml", b"[{id: z}]", fixture.target(), &key_of, &changes).unwrap();
        splice("a.yaml", &flow, fixture.target(), &key_of, &changes).unwrap();
    }
}

#[test]
fn every_mix_of_changes_fits_odd_layouts() {
    let files = [
        (
            "a.yaml",
            "%YAML 1.2\n---\n-\n  id: a\n  l:\n  - x\n- &b\n  id: b\n  t: >\n    x\n\n- !!map {id: c}\n...\n",
        ),
        ("a.yaml", "[ # one\n  &a {id: a}, # two\n  {\"id\":\"b\", l: [x]} ,{id: c,\n   t: \"\\\"}\"},\n]"),
        ("a.yaml", "--- {id: a}\n---\n[{id: b}]\n---\n# c\nid: c\nt:\n---\n"),
        ("a.yaml", "---\r\nid: a\r\n...\r\n---\r\n- id: b\r\n---\r\n[{id: c}]"),
        (
            "a.yaml",
            "- id: a\n  t: |+\n    x\n\n- id: b\n  t: >2+ # kept\n    y\n\n\n- id: c\n  t: |+\n    z\n\n",
        ),
        ("a.yaml", "id: a\r\nt: |+\r\n  x\r\n\r\n---\r\nid: b\r\n\r\n---\r\nid: c\r\nt: |+\r\n  z\r\n\r\n"),
        ("a.csv", "id,t\na,x\n\nb,\"y\nz\"\nc,"),
        ("a.json", " [ {\"id\":\"a\"}\n, {\"id\":\"b\"\n}\n, {\"id\":\"c\"} ] "),
        ("a.jsonl", "\n {\"id\":\"a\"} \r\n\n{\"id\":\"b\"}\n{\"id\":\"c\"}\n\n"),
        ("a.csv", "t|id|v|\r\n | a ||\r\n\r\nt|id|v|\r\n\"x\r\ny\"|b|\r\n|c||"),
    ];
    let fixture = Fixture::new();
    for (name, old) in files {
        for mix in 0..81_usize {
            let change = |(at, id): (u32, &str)| {
                ["-z".into(), id.into(), format!("-{id}")][mix / 3_usize.pow(at) % 3].clone()
            };
            let changes = (0..).zip(["a", "b", "c", "d"]).map(change).collect::<Vec<String>>().join(" ");
            assert_eq!(fixture.splice(name, old.as_bytes(), &changes).err(), None, "{changes} in {old:?}");
        }
    }
}

fn spliced(old: &str, changes: &str) -> Result<String, String> {
    Fixture::new().splice("a.csv", old.as_bytes(), changes).map(|bytes| String::from_utf8(bytes).unwrap())
}

#[test]
fn total_rows_follow_their_records() {
    #[rustfmt::skip]
    let cases = [
        ("id,v\na,1\nb,2\n合计,3\n", "a", "id,v\na,1.5\nb,2\n合计,3.5\n"),
        ("id,v\na,1\nb,2\nTotal,3", "-a c", "id,v\nb,2\nc,1.5\nTotal,3.5"),
        ("id,v\na,1\nb,2\nTotal,3", "-b c", "id,v\na,1\nc,1.5\nTotal,2.5"),
        ("id,v\r\na,1000\r\nb,2\r\n合计,\"1,002\"\r\n", "-b", "id,v\r\na,1000\r\n合计,1000\r\n"),
        ("id;v\na;1,25\nb;2\nTotal;3,25\n", "b", "id;v\na;1,25\nb;1,5\nTotal;2,75\n"),
        ("id,v\na,1\n小计,1.00\nb,2\n小计,2\n合计,3\n", "b", "id,v\na,1\n小计,1.00\nb,1.5\n小计,1.5\n合计,2.5\n"),
        ("id,v\n合计,3\na,1\nb,2\n", "c", "id,v\n合计,4.5\na,1\nb,2\nc,1.5\n"),
        ("id,v\n合计,0\n", "a", "id,v\na,1.5\n合计,1.5\n"),
        ("id,v,t\na,1,4\nb,2,5\n合计,,9\n", "-a", "id,v,t\nb,2,5\n合计,,5\n"),
        ("id,v\na,1\n合计,=SUM(B2:B2)\n", "a", "id,v\na,1.5\n合计,=SUM(B2:B2)\n"),
        ("id,v,t\na,1,\n合计,7,\n", r#"{"id":"a","v":1,"t":"x"}"#, "id,v,t\na,1,x\n合计,7,\n"),
    ];
    for (old, changes, new) in cases {
        assert_eq!(spliced(old, changes).as_deref(), Ok(new), "{old:?}");
    }
    for (total, changes, why) in [("7", "a", "is not the sum"), ("=SUM(B2:B2)", "b", "is a formula")] {
        let refusal = spliced(&format!("id,v\na,1\n合计,{total}\n"), changes).unwrap_err();
        assert!(refusal.contains(&format!("`{total}` in its row `合计` {why}")), "{refusal}");
    }
}

#[test]
fn text_stays_text_in_a_spreadsheet_and_reads_back_the_same() {
    let guarded = ["=1+1", "+A1", "-2+3", "@SUM(A1)", "'=1+1", "＝1"].map(|text| (text, "'"));
    for (text, guard) in guarded.into_iter().chain(["-5", "'a", "a=b"].map(|text| (text, ""))) {
        let (fixture, json) = (Fixture::new(), json!({"id": text, "v": -1.5, "t": text}).to_string());
        let row = format!("{guard}{text},-1.5,{guard}{text}");
        assert_eq!(spliced("id,v,t\n", &json), Ok(format!("id,v,t\n{row}\n")));

        let records = fixture.records(&json);
        let new = write_records("a.csv", &records, fixture.target()).unwrap();
        assert!(String::from_utf8_lossy(&new).contains(&row));
        let back = read_file(&Input::Held(Some(Arc::new(new))), "a.csv".into(), 0, fixture.target());
        assert!(back.records[0].value() == records[0].value(), "{text}");
    }
}
